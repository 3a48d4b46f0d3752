package api

import (
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// IdentityUses reports whether the resource configures the function identity with the named credential.
// The configuration is that of a k8s/identity@v1, or of a document for that function among Manifests.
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
