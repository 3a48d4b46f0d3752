package secret

import (
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// StandIns returns an empty source of each kind, for an object that is withheld. The guards need
// only the object's kind and name, and the previous output may have a Secret or an ExternalSecret.
func StandIns() []Source {
	return []Source{{Sealed: &api.SealedCredential{Data: node.Map(), Sops: node.Map()}}, {External: &api.ExternalSecret{}}}
}

// Object returns a Secret that sops has sealed, or an ExternalSecret. secretType may be "".
func (s Source) Object(metadata *yaml.Node, secretType string) *yaml.Node {
	metadata = node.Copy(metadata)
	if s.Sealed == nil {
		return s.externalSecret(metadata, secretType)
	}
	secret := node.Map("apiVersion", "v1", "kind", "Secret", "metadata", metadata)
	if secretType != "" {
		node.Set(secret, node.String(secretType), "type")
	}
	node.Set(secret, node.Copy(s.Sealed.Data), "data")
	node.Set(secret, node.Copy(s.Sealed.Sops), "sops")
	return secret
}

func (s Source) externalSecret(metadata *yaml.Node, secretType string) *yaml.Node {
	template := node.Map()
	if secretType != "" {
		node.Set(template, node.String(secretType), "type")
	}
	for _, field := range []string{"labels", "annotations"} {
		if value := node.Get(metadata, field); value != nil {
			node.Set(template, node.Copy(value), "metadata", field)
		}
	}
	return node.Map(
		"apiVersion", "external-secrets.io/v1",
		"kind", "ExternalSecret",
		"metadata", metadata,
		"spec", node.Map(
			"refreshInterval", "1h",
			"secretStoreRef", node.Map("kind", s.External.StoreKind, "name", s.External.Store),
			"target", node.Map("name", node.Text(metadata, "name"), "template", template),
			"dataFrom", node.Seq(node.Map("extract", node.Map("key", s.External.Key)))))
}
