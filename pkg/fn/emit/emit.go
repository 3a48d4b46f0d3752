// Package emit gives every object its file, gives Jobs their final names, and
// adds the Flux Kustomizations that apply it all. The guards are not part of it,
// because they need every unit and the previous output: the caller runs them afterwards.
package emit

import (
	"context"
	"path"
	"slices"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/output/layout"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// Run leaves the unit with no requests, and every object with a Path.
func Run(_ context.Context, u *krm.Unit) error {
	checkPipeline(u)
	u.Objects = append(u.Objects, copiesForPrepare(u.Objects)...)
	written := map[krm.Place][]*krm.Object{}
	for _, o := range u.Objects {
		if o.Request != nil {
			continue
		}
		if o.Place.Stage != krm.Deploy && kube.Label(o.Node, kube.LabelVerifyEnvironment) != "" {
			node.Set(o.Node, node.String(kube.FinalJobName(o.Node)), "metadata", "name")
		}
		o.Path = path.Join(layout.Folder(o.Place), layout.FileName(kube.Identify(o.Node)))
		if o.Withheld == "" {
			written[o.Place] = append(written[o.Place], o)
		}
	}
	u.Answer("emit", func(request *krm.Object, environment *api.Environment) []*krm.Object {
		kustomization := request.With(fluxKustomization(u, environment, request.Place, written[request.Place]))
		kustomization.Path = layout.ClusterFile(request.Place)
		kustomization.Exclusive = "rename one of them; Keelson's own is named after its config and environment"
		objects := []*krm.Object{kustomization}
		if len(written[request.Place]) == 0 {
			objects = append(objects, placeholder(request))
		}
		return objects
	})
	u.Objects = slices.DeleteFunc(u.Objects, func(o *krm.Object) bool { return o.Request != nil })
	for _, o := range u.Objects {
		if !o.Verbatim {
			kube.SetAnnotation(o.Node, kube.AnnotationGeneratedBy, u.Shared.Platform.Name)
		}
	}
	return nil
}

const missingFunction = "this needs the function %s, which has not run; put it in the pipeline, between expand and overlay"

// checkPipeline refuses output that lacks what a skipped function would have added.
func checkPipeline(u *krm.Unit) {
	checkHashes(u)
	expanded := false
	for _, o := range u.Objects {
		if function := kube.FunctionFor(o.Node); function != "" && !u.Has(api.Error) {
			u.Errorf(o.Origin, missingFunction, function)
		}
		if o.Request == nil {
			continue
		}
		expanded = true
		switch function := o.Request.Function; function {
		case "emit":
		case "overlay":
			u.Errorf(u.Config.Origin, "the function overlay has not run on all objects; put it in the pipeline, after those that make objects and before emit")
		default:
			u.Errorf(o.Origin, missingFunction, function)
		}
	}
	hasPlaces := slices.ContainsFunc(u.Config.Environments, func(e *api.Environment) bool {
		return len(e.Accounts) > 0 || len(e.Jobs()) > 0
	})
	if hasPlaces && !expanded && !u.Has(api.Error) {
		u.Errorf(u.Config.Origin, "the function expand has not run on this config; put it first in the pipeline")
	}
}

// placeholder returns the layout.Placeholder file for a place that has no objects.
func placeholder(request *krm.Object) *krm.Object {
	o := request.With(node.Map(
		"apiVersion", "kustomize.config.k8s.io/v1beta1",
		"kind", "Kustomization",
		"metadata", node.Map("name", layout.KustomizationName(request.Place), "annotations", node.Map(api.AnnotationLocalConfig, "true")),
		"resources", node.Seq()))
	o.Path = path.Join(layout.Folder(request.Place), layout.Placeholder)
	return o
}
