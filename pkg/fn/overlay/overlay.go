// Package overlay gives an environment's objects their namespace, labels,
// patches and mirror, whichever function made them.
package overlay

import (
	"context"
	"maps"
	"slices"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// Run changes the unit's objects in place.
func Run(_ context.Context, u *krm.Unit) error {
	scopes := definedScopes(u.Objects)
	unfinished := map[krm.Place]bool{}
	for _, o := range u.Objects {
		if o.Request != nil {
			unfinished[o.Place] = unfinished[o.Place] || o.Request.Function != "overlay" && o.Request.Function != "emit"
		} else if environment := u.Config.Environment(o.Place.Environment); environment != nil {
			if environment.PreviewOf != nil && kube.Identify(o.Node).Namespace == environment.Namespace {
				node.Delete(o.Node, "metadata", "namespace")
			}
			setNamespace(u, o, home(environment), scopes)
			setLabels(o)
		}
	}
	// An object that had an error is missing too.
	complete := !u.Has(api.Error) && !slices.Contains(slices.Collect(maps.Values(unfinished)), true)
	for _, environment := range u.Config.Environments {
		applyPatches(u, environment, complete && environment.PreviewOf == nil && hasAllJobs(u, environment))
	}
	for _, environment := range u.Config.Environments {
		if environment.PreviewOf != nil {
			isolate(u, environment)
		}
	}
	for _, o := range u.Objects {
		if environment := u.Config.Environment(o.Place.Environment); environment != nil && o.Request == nil {
			applyMirror(u, o, environment)
		}
	}
	u.Answer("overlay", func(request *krm.Object, _ *api.Environment) []*krm.Object {
		// Objects that are still to come would miss this step; emit reports that.
		if !unfinished[request.Place] {
			request.Request = &krm.Request{Function: "emit"}
		}
		return []*krm.Object{request}
	})
	return nil
}

// definedScopes returns, for the custom kinds that the unit defines, whether
// they are namespaced. The keys have only a group and a kind.
func definedScopes(objects []*krm.Object) map[kube.ID]bool {
	scopes := map[kube.ID]bool{}
	for _, o := range objects {
		if node.Text(o.Node, "kind") == "CustomResourceDefinition" {
			spec := node.Get(o.Node, "spec")
			scopes[kube.ID{Group: node.Text(spec, "group"), Kind: node.Text(spec, "names", "kind")}] = node.Text(spec, "scope") != "Cluster"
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
	case kube.Frozen(o.Node):
		if namespaced && id.Namespace == "" {
			u.Errorf(o.Origin.At("metadata", "namespace"), "Flux needs a namespace, and adding one would break sops' integrity check; add it with sops edit")
		}
	case !namespaced:
		// Kubernetes ignores it, so it must not make one object look like two.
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
