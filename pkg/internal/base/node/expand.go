package node

import (
	"fmt"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// Expand returns a copy of n with aliases and merge keys replaced by what they
// stand for. Anchors stay on the nodes that define them. The error is an *Error.
func Expand(n *yaml.Node) (*yaml.Node, error) {
	view, err := View(n)
	return Copy(view), err
}

// View is Expand for a reader: the result shares nodes with n, and must not be changed.
func View(n *yaml.Node) (*yaml.Node, error) {
	e := expander{}
	c := e.expand(n, 0, false)
	if e.err != nil {
		return nil, e.err
	}
	return c, nil
}

type expander struct {
	aliased int
	err     *Error
}

func (e *expander) fail(n *yaml.Node, format string, args ...any) {
	if e.err == nil {
		e.err = &Error{Line: n.Line, Message: fmt.Sprintf(format, args...), QuotesInput: true}
	}
}

func (e *expander) expand(n *yaml.Node, depth int, aliased bool) *yaml.Node {
	if aliased {
		e.aliased++
	}
	switch {
	case e.err != nil:
	case e.aliased > maxAliased:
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
	content, changed := n.Content, false
	for i, child := range n.Content {
		if expanded := e.expand(child, depth+1, aliased); expanded != child {
			if !changed {
				content, changed = slices.Clone(content), true
			}
			content[i] = expanded
		}
	}
	merges := IsMap(n) && e.err == nil && e.checkKeys(content)
	if !changed && !merges && (!aliased || n.Anchor == "") {
		return n
	}
	c := *n
	if c.Content = content; merges {
		c.Content = e.merge(&c)
	}
	if aliased {
		c.Anchor = ""
	}
	return &c
}

var standardTags = map[string]bool{
	yaml.NodeTagString: true, yaml.NodeTagBool: true, yaml.NodeTagInt: true, yaml.NodeTagFloat: true,
	yaml.NodeTagNull: true, yaml.NodeTagMap: true, yaml.NodeTagSeq: true, yaml.MergeTag: true,
	"!!binary": true, "!!timestamp": true,
}

func isMergeKey(key *yaml.Node) bool { return key.Value == "<<" && key.ShortTag() == yaml.MergeTag }

// checkKeys refuses repeated keys, and reports whether there is a merge key.
func (e *expander) checkKeys(content []*yaml.Node) (merges bool) {
	lines := map[string]int{}
	for i := 0; i < len(content); i += 2 {
		key := content[i]
		if isMergeKey(key) {
			merges = true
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
	return merges
}

// merge applies merge keys: a mapping's own keys win, then the first source.
func (e *expander) merge(n *yaml.Node) []*yaml.Node {
	taken := map[string]bool{}
	for key := range Fields(n) {
		taken[keyText(key)] = taken[keyText(key)] || !isMergeKey(key)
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
				if !taken[keyText(k)] {
					taken[keyText(k)] = true
					content = append(content, k, v)
				}
			}
		}
	}
	return content
}
