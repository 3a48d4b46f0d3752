package api

import (
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// DecodeInherited is Decode for another tool's format, in which an unknown field
// is a warning. The value is what stands at o, once its templates are rendered.
func (o Origin) DecodeInherited(value *yaml.Node, target any, findings *Findings) {
	if o.node == nil {
		value = node.WithoutLines(value) // it has passed between processes, or was never in a file
	}
	o.node = value
	decoder{Findings: findings, inherited: true}.decode(o, target)
}

// IdentityUses reports whether the resource has an identity's settings that name a credential.
func (r *Resource) IdentityUses(credential string) bool {
	var configs []*yaml.Node
	if r.Kind == ResourceIdentity {
		configs = append(configs, r.Spec.Config)
	}
	for _, m := range r.Manifests {
		if kube.FunctionFor(m.Node) == owners[ResourceIdentity] {
			configs = append(configs, node.Get(m.Node, "spec"))
		}
	}
	found := false
	for _, config := range configs {
		node.Walk(config, func(key string, value *yaml.Node) {
			found = found || key == "credential" && node.Text(value) == credential
		})
	}
	return found
}
