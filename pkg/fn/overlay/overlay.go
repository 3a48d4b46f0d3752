// Package overlay gives an environment's objects their namespace, labels,
// patches and mirror, whichever function made them.
package overlay

import (
	"context"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// Run changes the unit's objects in place.
func Run(_ context.Context, u *krm.Unit) error {
	scopes := definedScopes(u.Objects)
	unfinished := map[krm.Place]bool{} // the places for which a function has yet to make objects
	for _, o := range u.Objects {
		if o.Request != nil {
			if o.Request.Function != "overlay" && o.Request.Function != "emit" {
				unfinished[o.Place] = true
			}
		} else if environment := u.Config.Environment(o.Place.Environment); environment != nil {
			// A preview's objects start out in its base's namespace; see baseNamespace.
			if environment.PreviewOf != nil && kube.Identify(o.Node).Namespace == environment.Namespace {
				node.Delete(o.Node, "metadata", "namespace")
			}
			setNamespace(u, o, baseNamespace(environment), scopes)
			setLabels(o)
		}
	}
	// After an error, the object that had it may be missing from the unit.
	complete := !u.Has(api.Error) && len(unfinished) == 0
	for _, environment := range u.Config.Environments {
		applyPatches(u, environment, complete && environment.PreviewOf == nil && hasAllJobs(u, environment))
	}
	for _, environment := range u.Config.Environments {
		if environment.PreviewOf != nil {
			isolatePreview(u, environment)
		}
	}
	for _, o := range u.Objects {
		if environment := u.Config.Environment(o.Place.Environment); environment != nil && o.Request == nil {
			applyMirror(u, o, environment)
		}
	}
	u.Answer("overlay", func(request *krm.Object, _ *api.Environment) []*krm.Object {
		// Objects that are still to be made would miss this function. The request
		// then stays unanswered, which emit reports.
		if !unfinished[request.Place] {
			request.Request = &krm.Request{Function: "emit"}
		}
		return []*krm.Object{request}
	})
	return nil
}

// definedScopes says, for each custom kind that the unit has a definition of,
// whether it is namespaced. The keys have only a group and a kind.
func definedScopes(objects []*krm.Object) map[kube.ID]bool {
	scopes := map[kube.ID]bool{}
	for _, o := range objects {
		if node.Text(o.Node, "kind") == "CustomResourceDefinition" {
			spec := node.Get(o.Node, "spec")
			kind := kube.ID{Group: node.Text(spec, "group"), Kind: node.Text(spec, "names", "kind")}
			scopes[kind] = node.Text(spec, "scope") != "Cluster"
		}
	}
	return scopes
}

func setNamespace(u *krm.Unit, o *krm.Object, namespace string, scopes map[kube.ID]bool) {
	id := kube.Identify(o.Node)
	namespaced, defined := scopes[kube.ID{Group: id.Group, Kind: id.Kind}]
	if !defined {
		namespaced = id.Namespaced()
	}
	switch {
	case kube.FullyCoveredByMAC(o.Node):
		if namespaced && id.Namespace == "" {
			u.Errorf(o.Origin.At("metadata", "namespace"), "Flux needs a namespace, and adding one would break sops' integrity check; add it with sops edit")
		}
	case !namespaced:
		// Kubernetes ignores the namespace of a cluster-wide object. Left in, it
		// could make one object look like two.
		node.Delete(o.Node, "metadata", "namespace")
	case id.Namespace == "":
		node.Set(o.Node, node.String(namespace), "metadata", "namespace")
	}
}

func setLabels(o *krm.Object) {
	if o.Verbatim {
		return
	}
	kube.SetLabel(o.Node, kube.LabelPlugin, "k8s")
	node.SetDefault(o.Node, o.Application, "metadata", "labels", kube.LabelName)

	// The pods of a check get no labels: a Service that selects the application
	// by name would send them its traffic.
	template := kube.PodTemplate(o.Node)
	if template == nil || kube.Label(o.Node, kube.LabelVerifyEnvironment) != "" {
		return
	}
	// A custom kind's schema may have no room for metadata.
	if kube.BuiltIn(kube.Identify(o.Node).Group) || node.Get(template, "metadata") != nil {
		kube.SetLabel(template, kube.LabelPlugin, "k8s")
		node.SetDefault(template, o.Application, "metadata", "labels", kube.LabelName)
	}
}
