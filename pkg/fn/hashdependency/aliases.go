package hashdependency

import (
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// keepAliases returns the edited object with the aliases and merge keys of the
// written one put back. If an edit changed an anchor's value, the aliases would
// mean something else, so it returns edited without them.
func keepAliases(written, edited *yaml.Node) (*yaml.Node, error) {
	kept := restore(written, node.Copy(edited))
	text, err := node.Encode(kept)
	if err != nil {
		return nil, err
	}
	if reread, err := node.Parse(text); err == nil && len(reread) == 1 && expandsTo(reread[0], edited) {
		return kept, nil
	}
	return edited, nil
}

// restore puts back into edited each part of written that has not changed.
func restore(written, edited *yaml.Node) *yaml.Node {
	if written == nil {
		return edited
	}
	if expandsTo(written, edited) {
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

// expandsTo reports whether written means the same as expanded, once its aliases are replaced.
func expandsTo(written, expanded *yaml.Node) bool {
	n, err := node.Expand(written)
	return err == nil && node.Hash(n) == node.Hash(expanded)
}
