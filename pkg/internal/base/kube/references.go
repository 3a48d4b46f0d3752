package kube

import (
	"cmp"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// Reference names an object in the namespace of whatever refers to it.
type Reference struct{ Kind, Name string }

// String returns Kind/name.
func (r Reference) String() string { return r.Kind + "/" + r.Name }

// referringFields maps each field that refers to an object to that object's kind, and to the
// key that holds its name. A kind written in the reference itself takes precedence.
var referringFields = map[string]struct{ kind, nameKey string }{
	"configMapRef": {"ConfigMap", "name"}, "configMapKeyRef": {"ConfigMap", "name"}, "configMap": {"ConfigMap", "name"},
	"secretRef": {"Secret", "name"}, "secretKeyRef": {"Secret", "name"}, "secret": {"Secret", "secretName"},
	"imagePullSecrets": {"Secret", "name"}, "nodePublishSecretRef": {"Secret", "name"}, "azureFile": {"Secret", "secretName"},
	"persistentVolumeClaim": {"PersistentVolumeClaim", "claimName"},
	"roleRef":               {"", "name"}, "secretStoreRef": {"SecretStore", "name"},
}

// References returns the objects that the fields anywhere in n refer to, in order and with duplicates.
func References(n *yaml.Node) []Reference {
	var references []Reference
	node.Walk(n, func(key string, value *yaml.Node) {
		field, ok := referringFields[key]
		if !ok {
			return
		}
		for _, target := range append([]*yaml.Node{value}, node.Items(value)...) {
			if name := cmp.Or(node.Text(target, field.nameKey), node.Text(target, "name")); name != "" {
				references = append(references, Reference{cmp.Or(node.Text(target, "kind"), field.kind), name})
			}
		}
	})
	return references
}

// ProducedSecret returns the Secret that a controller creates from an ExternalSecret or a SealedSecret.
func ProducedSecret(object *yaml.Node) (Reference, bool) {
	id := Identify(object)
	if id.Kind != "ExternalSecret" && id.Kind != "SealedSecret" {
		return Reference{}, false
	}
	return Reference{"Secret", cmp.Or(node.Text(object, "spec", "target", "name"), id.Name)}, true
}
