package validate

import (
	"slices"
	"strconv"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// The rules beyond the schemas name a field by its node, whose path is looked up
// only for a finding. They pass over a value of the wrong type, which is the schema's to report.

// refuse is errorf for a key or a value of the object.
func (c *check) refuse(rule api.Rule, n *yaml.Node, format string, args ...any) {
	if !c.isPlaceholder(n) {
		c.fail(rule, pathTo(c.object.Node, n), format, args)
	}
}

// require reports a field that is absent or empty, unless it may be there misspelt.
func (c *check) require(parent *yaml.Node, key, advice string) {
	if node.IsMap(parent) && !c.malformed && isEmpty(node.Get(parent, key)) {
		c.errorf(api.RuleRequired, append(pathTo(c.object.Node, parent), key), "this is required; %s", advice)
	}
}

// exclusive reports the second of the keys that a mapping has.
func (c *check) exclusive(n *yaml.Node, keys ...string) {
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

// unique reports the entries of a list that repeat the value of a key.
func (c *check) unique(list []*yaml.Node, key string) {
	for i, item := range list {
		value := node.Text(item, key)
		if value != "" && slices.ContainsFunc(list[:i], func(earlier *yaml.Node) bool { return node.Text(earlier, key) == value }) {
			c.refuse(api.RuleDuplicate, node.Get(item, key), "an earlier entry has the %s %q too; change or remove one", key, value)
		}
	}
}

// oneOf reports text that is not among the choices. Empty text stands for the default.
func (c *check) oneOf(n *yaml.Node, choices ...string) {
	if s := text(n); s != "" && !slices.Contains(choices, s) {
		c.refuse(api.RuleValue, n, "%q is not allowed here; %s", s, names.Choices(s, choices))
	}
}

func (c *check) atLeast(n *yaml.Node, least int) {
	if i, ok := integer(n); ok && i < least {
		c.refuse(api.RuleValue, n, "%d is too small; the least is %d", i, least)
	}
}

func pathTo(root, n *yaml.Node) []string {
	for i, child := range root.Content {
		var below []string
		if child != n {
			if below = pathTo(child, n); below == nil {
				continue
			}
		}
		if node.IsMap(root) {
			return slices.Insert(below, 0, root.Content[i&^1].Value)
		}
		return slices.Insert(below, 0, strconv.Itoa(i))
	}
	return nil
}

func isEmpty(n *yaml.Node) bool { return node.IsNull(n) || n.Value == "" && len(n.Content) == 0 }

// text returns the string at a path of keys, and "" for a value of any other type.
func text(n *yaml.Node, path ...string) string {
	if n = node.Get(n, path...); n != nil && n.Kind == yaml.ScalarNode {
		if tag, value := node.Scalar(n); tag == yaml.NodeTagString {
			return value
		}
	}
	return ""
}

func integer(n *yaml.Node) (int, bool) {
	if n != nil && n.Kind == yaml.ScalarNode {
		if tag, value := node.Scalar(n); tag == yaml.NodeTagInt {
			i, err := strconv.Atoi(value)
			return i, err == nil
		}
	}
	return 0, false
}

func isTrue(n *yaml.Node) bool { return n != nil && node.Value(n) == true }
