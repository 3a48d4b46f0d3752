package source

import (
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// Document is a YAML document in one of our formats.
type Document struct {
	File string
	Root *yaml.Node

	// In place of Root, for a file that could not be parsed.
	fault         *node.Error
	faultIsShared bool
}

func (d Document) kind() string { return node.Text(d.Root, "kind") }

// shared reports whether every config depends on the document.
func (d Document) shared() bool {
	return d.faultIsShared || d.kind() == api.KindPlatform || d.kind() == api.KindSealedCredential
}

// isBareConfig tells a Keel config, even one with a slip in a key, from other
// YAML such as Helm values.
func isBareConfig(file string, root *yaml.Node, expected bool) bool {
	if !node.IsMap(root) || node.Get(root, "kind") != nil {
		return false
	}
	some := func(list string, match func(entry *yaml.Node) bool) bool {
		return slices.ContainsFunc(node.Items(node.Get(root, list)), match)
	}
	hasAny := node.Get(root, "application") != nil || node.Get(root, "environments") != nil || node.Get(root, "artifacts") != nil
	stem := strings.ToLower(strings.TrimSuffix(path.Base(file), path.Ext(file)))
	if hasAny && (expected || stem == "delivery" || stem == "spinnaker") {
		return true
	}
	hasKeelEnvironment := some("environments", func(e *yaml.Node) bool {
		return node.IsMap(node.Get(e, "locations")) || node.IsSeq(node.Get(e, "constraints")) || node.IsSeq(node.Get(e, "verifyWith")) ||
			slices.ContainsFunc(node.Items(node.Get(e, "resources")), func(r *yaml.Node) bool { return strings.Contains(node.Text(r, "kind"), "@v") })
	})
	return hasKeelEnvironment ||
		some("artifacts", func(a *yaml.Node) bool { return node.Get(a, "tagVersionStrategy") != nil }) ||
		node.Text(root, "application") != "" && some("environments", func(e *yaml.Node) bool { return e.Kind != yaml.ScalarNode })
}
