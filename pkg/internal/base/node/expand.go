package node

import (
	"fmt"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// Expand returns a copy of n with aliases and merge keys replaced by what they
// stand for. Anchors stay on the nodes that define them. The error is an *Error.
func Expand(n *yaml.Node) (*yaml.Node, error) {
	view, err := ExpandShared(n)
	return Copy(view), err
}

// ExpandShared is like Expand, but copies only what expanding changes. The result shares its other
// nodes with n, so the caller must not modify it.
func ExpandShared(n *yaml.Node) (*yaml.Node, error) {
	e := expander{}
	c := e.expand(n, 0, false)
	if e.err != nil {
		return nil, e.err
	}
	return c, nil
}

type expander struct {
	aliasedNodes int    // how many nodes have been reached through an alias
	err          *Error // the first error, which ends the expansion
}

func (e *expander) fail(n *yaml.Node, format string, args ...any) {
	if e.err == nil {
		e.err = &Error{Line: n.Line, Message: fmt.Sprintf(format, args...), QuotesInput: true}
	}
}

// expand returns n itself if nothing in it needs expanding, and otherwise a shallow copy.
func (e *expander) expand(n *yaml.Node, depth int, inAlias bool) *yaml.Node {
	if inAlias {
		e.aliasedNodes++
	}
	switch {
	case e.err != nil:
	case e.aliasedNodes > maxAliased:
		e.err = tooManyAliases(n.Line)
	case depth > maxDepth:
		e.err = tooDeep(n.Line)
	case n.Style&yaml.TaggedStyle != 0 && !standardTags[n.ShortTag()]:
		e.fail(n, "the YAML tag %s means nothing here; remove it, or quote the value", n.Tag)
	}
	if e.err != nil {
		return Map()
	}
	if n.Kind == yaml.AliasNode {
		return e.expand(n.Alias, depth+1, true)
	}
	content := n.Content
	changed := false
	for i, child := range n.Content {
		if expanded := e.expand(child, depth+1, inAlias); expanded != child {
			if !changed {
				content = slices.Clone(content)
				changed = true
			}
			content[i] = expanded
		}
	}
	hasMergeKey := IsMap(n) && e.err == nil && e.checkKeys(content)
	if !changed && !hasMergeKey && (!inAlias || n.Anchor == "") {
		return n
	}
	c := *n
	c.Content = content
	if hasMergeKey {
		c.Content = e.merge(&c)
	}
	if inAlias {
		c.Anchor = "" // only the original defines the anchor
	}
	return &c
}

var standardTags = map[string]bool{
	yaml.NodeTagString: true, yaml.NodeTagBool: true, yaml.NodeTagInt: true, yaml.NodeTagFloat: true,
	yaml.NodeTagNull: true, yaml.NodeTagMap: true, yaml.NodeTagSeq: true, yaml.MergeTag: true,
	"!!binary": true, "!!timestamp": true,
}

func isMergeKey(key *yaml.Node) bool { return key.Value == "<<" && key.ShortTag() == yaml.MergeTag }

// checkKeys refuses keys that are repeated or not scalars, and reports whether there is a merge key.
func (e *expander) checkKeys(content []*yaml.Node) (hasMergeKey bool) {
	lines := map[string]int{}
	for i := 0; i < len(content); i += 2 {
		key := content[i]
		if isMergeKey(key) {
			hasMergeKey = true
			continue
		}
		if key.Kind != yaml.ScalarNode {
			e.fail(key, "a key must be plain text; quote a value that starts with { or [")
		}
		text := keyText(key)
		if line, repeated := lines[text]; repeated {
			e.fail(key, "the key %q is repeated (first on line %d); keep one", text, line)
		}
		lines[text] = key.Line
	}
	return hasMergeKey
}

// merge returns the content of a mapping with its merge keys applied. A key written in the
// mapping itself wins over a merged one, and an earlier source wins over a later one.
func (e *expander) merge(n *yaml.Node) []*yaml.Node {
	present := map[string]bool{}
	for key := range Fields(n) {
		present[keyText(key)] = present[keyText(key)] || !isMergeKey(key)
	}
	var content []*yaml.Node
	for key, value := range Fields(n) {
		if !isMergeKey(key) {
			content = append(content, key, value)
			continue
		}
		sources := []*yaml.Node{value}
		if IsSeq(value) {
			sources = value.Content
		}
		for _, source := range sources {
			if !IsMap(source) {
				e.fail(key, "<< merges a mapping or a list of mappings")
			}
			for k, v := range Fields(source) {
				if !present[keyText(k)] {
					present[keyText(k)] = true
					content = append(content, k, v)
				}
			}
		}
	}
	return content
}
