package engine

import (
	"path"
	"slices"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/output"
	"github.com/keelson-fn/keelson/pkg/internal/output/layout"
	"github.com/keelson-fn/keelson/pkg/internal/source"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// isUnexpanded reports whether an object is the input of a function that has not run on it.
func isUnexpanded(o *krm.Object) bool { return kube.FunctionFor(o.Node) != "" }

// placeStandalone gives standalone objects their paths and their mark, as emit does for a config's objects.
func placeStandalone(s source.Standalone) {
	for _, o := range s.Unit.Objects {
		if o.Path == "" && !isUnexpanded(o) {
			o.Path = path.Join(layout.StandaloneFolder(s.Function), layout.FileName(kube.Identify(o.Node)))
			kube.SetAnnotation(o.Node, kube.AnnotationGeneratedBy, s.Unit.Shared.Platform.Name)
		}
	}
}

// collectStandalone prints a standalone unit. It gets a config without a name, which says what file it comes from.
func collectStandalone(s source.Standalone) (*output.Rendered, error) {
	s.Unit.Config = &api.DeliveryConfig{Origin: api.Origin{File: s.File}}
	s.Unit.Objects = slices.DeleteFunc(s.Unit.Objects, isUnexpanded)
	return output.Collect(s.Unit, nil)
}
