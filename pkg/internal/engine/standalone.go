package engine

import (
	"path"
	"slices"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/output"
	"github.com/keelson-fn/keelson/pkg/internal/output/layout"
	"github.com/keelson-fn/keelson/pkg/internal/source"
	"github.com/keelson-fn/keelson/pkg/krm"
)

func copyStandalone(s source.Standalone) *krm.Unit {
	u := &krm.Unit{Shared: s.Unit.Shared, Findings: slices.Clone(s.Unit.Findings)}
	for _, o := range s.Unit.Objects {
		u.Objects = append(u.Objects, o.With(node.Copy(o.Node)))
	}
	return u
}

func isUnexpanded(o *krm.Object) bool { return kube.FunctionFor(o.Node) != "" }

// placeStandalone does for objects that belong to no environment what emit does for the others.
func placeStandalone(s source.Standalone) {
	for _, o := range s.Unit.Objects {
		if o.Path == "" && !isUnexpanded(o) {
			o.Path = path.Join(layout.StandaloneFolder(s.Function), layout.FileName(kube.Identify(o.Node)))
			kube.SetAnnotation(o.Node, kube.AnnotationGeneratedBy, s.Unit.Shared.Platform.Name)
		}
	}
}

func collectStandalone(tree *source.Tree, s source.Standalone) (*output.Rendered, error) {
	placeStandalone(s)
	s.Unit.Config, s.Unit.Objects = &api.DeliveryConfig{Origin: api.Origin{File: s.File}}, slices.DeleteFunc(s.Unit.Objects, isUnexpanded)
	return output.Collect(s.Unit, tree.Selects("", s.File))
}
