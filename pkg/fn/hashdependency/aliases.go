package hashdependency

import (
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// keepAliases returns an object that means what edited does, with the aliases
// and merge keys of written. It gives them up if an anchor's value was edited,
// so that they would now mean something else.
func keepAliases(written, edited *yaml.Node) (*yaml.Node, error) {
	kept := restore(written, node.Copy(edited))
	text, err := node.Encode(kept)
	if err != nil {
		return nil, err
	}
	if reread, err := node.Parse(text); err == nil && len(reread) == 1 && means(reread[0], edited) {
		return kept, nil
	}
	return edited, nil
}

// restore puts back into edited each part of written that has not changed.
func restore(written, edited *yaml.Node) *yaml.Node {
	if written == nil {
		return edited
	}
	if means(written, edited) {
		return written
	}
	for key, value := range node.Fields(edited) {
		node.Set(edited, restore(node.Get(written, key.Value), value), key.Value)
	}
	if items := node.Items(written); len(items) == len(node.Items(edited)) {
		for i, item := range items {
			edited.Content[i] = restore(item, edited.Content[i])
		}
	}
	return edited
}

func means(written, expanded *yaml.Node) bool {
	n, err := node.Expand(written)
	return err == nil && node.Hash(n) == node.Hash(expanded)
}
