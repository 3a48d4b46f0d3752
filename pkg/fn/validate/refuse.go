package validate

import (
	"slices"
	"strconv"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// These are the building blocks of the rules that go beyond the schemas. They take a field as a node, and look up its
// path only when there is a finding. They skip a value of the wrong type, because the schema check reports that.

// refuse is like errorf, but takes the key or value node in place of its path.
func (c *checker) refuse(rule api.Rule, n *yaml.Node, format string, args ...any) {
	if !c.isPlaceholder(n) {
		c.addError(rule, pathTo(c.object.Node, n), format, args)
	}
}

// require reports a field that is absent or empty. It keeps quiet after a schema error, as the field may only be misspelt.
func (c *checker) require(parent *yaml.Node, key, advice string) {
	if node.IsMap(parent) && !c.malformed && isEmpty(node.Get(parent, key)) {
		c.errorf(api.RuleRequired, append(pathTo(c.object.Node, parent), key), "this is required; %s", advice)
	}
}

// checkExclusive allows a mapping at most one of the keys, and reports the second that it finds.
func (c *checker) checkExclusive(n *yaml.Node, keys ...string) {
	first := ""
	for key, value := range node.Fields(n) {
		if node.IsNull(value) || !slices.Contains(keys, key.Value) {
			continue
		}
		if first != "" {
			c.refuse(api.RuleConflict, key, "this cannot stand beside %s; keep one", first)
			return
		}
		first = key.Value
	}
}

// checkUnique reports the entries of a list that repeat the value of a key.
func (c *checker) checkUnique(list []*yaml.Node, key string) {
	for i, item := range list {
		value := node.Text(item, key)
		if value != "" && slices.ContainsFunc(list[:i], func(earlier *yaml.Node) bool { return node.Text(earlier, key) == value }) {
			c.refuse(api.RuleDuplicate, node.Get(item, key), "an earlier entry has the %s %q too; change or remove one", key, value)
		}
	}
}

// checkOneOf reports text that is not among the choices. Empty text stands for the default.
func (c *checker) checkOneOf(n *yaml.Node, choices ...string) {
	if s := stringAt(n); s != "" && !slices.Contains(choices, s) {
		c.refuse(api.RuleValue, n, "%q is not allowed here; %s", s, names.Suggest(s, choices))
	}
}

func (c *checker) checkAtLeast(n *yaml.Node, least int) {
	if i, ok := intValue(n); ok && i < least {
		c.refuse(api.RuleValue, n, "%d is too small; the least is %d", i, least)
	}
}

// pathTo returns the keys and list indexes that lead from root to the key or value n, or nil if n is not below root.
func pathTo(root, n *yaml.Node) []string {
	for i, child := range root.Content {
		var below []string
		if child != n {
			if below = pathTo(child, n); below == nil {
				continue
			}
		}
		if node.IsMap(root) {
			return slices.Insert(below, 0, root.Content[i-i%2].Value) // Keys are at the even positions.
		}
		return slices.Insert(below, 0, strconv.Itoa(i))
	}
	return nil
}

func isEmpty(n *yaml.Node) bool { return node.IsNull(n) || n.Value == "" && len(n.Content) == 0 }

// stringAt returns the string at a path of keys, and "" for a value of any other type.
func stringAt(n *yaml.Node, path ...string) string {
	if n = node.Get(n, path...); n != nil && n.Kind == yaml.ScalarNode {
		if tag, value := node.Scalar(n); tag == yaml.NodeTagString {
			return value
		}
	}
	return ""
}

func intValue(n *yaml.Node) (int, bool) {
	if n != nil && n.Kind == yaml.ScalarNode {
		if tag, value := node.Scalar(n); tag == yaml.NodeTagInt {
			i, err := strconv.Atoi(value)
			return i, err == nil
		}
	}
	return 0, false
}

func isTrue(n *yaml.Node) bool { return n != nil && node.Value(n) == true }
