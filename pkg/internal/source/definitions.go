package source

import (
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

const kindCRD = "CustomResourceDefinition"

// IsDefinition reports whether an object is a CustomResourceDefinition.
func IsDefinition(n *yaml.Node) bool {
	return node.Text(n, "kind") == kindCRD && node.Text(n, "apiVersion") == "apiextensions.k8s.io/v1"
}

// definitions returns the CRDs that a document is, or that a config has inline.
// A CRD that cannot be read is left out; the config that deploys it reports the fault.
func definitions(d Document) []*yaml.Node {
	var found []*yaml.Node
	add := func(n *yaml.Node) {
		if !IsDefinition(n) {
			return
		}
		if m, ok := api.ParseManifest(d.File, n, new(api.Findings)); ok {
			found = append(found, m.Node)
		}
	}
	add(d.Root)
	config := d.Root
	if d.kind() == api.KindConfig {
		config = node.Get(d.Root, "spec")
	}
	for _, holder := range append([]*yaml.Node{config}, node.Items(node.Get(config, "environments"))...) {
		for _, resource := range node.Items(node.Get(holder, "resources")) {
			add(node.Get(resource, "spec", "template"))
		}
	}
	return found
}
