// Package node reads, edits and prints YAML nodes so that every value keeps the meaning that
// Kubernetes gives it.
//
// A document goes through Parse, Expand (which resolves aliases and merge keys) and Canonical
// (which gives each value one spelling). The accessors expect nodes without aliases, and take
// nil as a node that is absent.
//
// Every render parses, copies and prints each of its objects, so the package has three
// shortcuts for speed. The scanner (scan.go) and the printer (print.go) handle the simplest
// YAML themselves and leave the rest to the YAML library. The arena (arena.go) allocates nodes
// in blocks. None of them changes a result.
package node

import (
	"iter"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// IsMap reports whether n is a mapping.
func IsMap(n *yaml.Node) bool { return n != nil && n.Kind == yaml.MappingNode }

// IsSeq reports whether n is a list.
func IsSeq(n *yaml.Node) bool { return n != nil && n.Kind == yaml.SequenceNode }

// IsNull reports whether n is absent or null.
func IsNull(n *yaml.Node) bool {
	return n == nil || n.Kind == yaml.ScalarNode && n.ShortTag() == yaml.NodeTagNull
}

// Fields yields the keys and values of a mapping, and nothing for any other node.
func Fields(n *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		if !IsMap(n) {
			return
		}
		for i := 0; i+1 < len(n.Content); i += 2 {
			if !yield(n.Content[i], n.Content[i+1]) {
				return
			}
		}
	}
}

// Items returns the entries of a list, and nil for any other node.
func Items(n *yaml.Node) []*yaml.Node {
	if !IsSeq(n) {
		return nil
	}
	return n.Content
}

// indexOf returns the position of a key in n.Content, or -1. Its value comes next.
func indexOf(n *yaml.Node, key string) int {
	if IsMap(n) {
		for i := 0; i+1 < len(n.Content); i += 2 {
			if n.Content[i].Value == key {
				return i
			}
		}
	}
	return -1
}

// Get returns the value at a path of keys, or nil.
func Get(n *yaml.Node, path ...string) *yaml.Node {
	for _, key := range path {
		i := indexOf(n, key)
		if i < 0 {
			return nil
		}
		n = n.Content[i+1]
	}
	return n
}

// Text returns the scalar at a path as written, or "" if there is none.
func Text(n *yaml.Node, path ...string) string {
	n = Get(n, path...)
	if IsNull(n) || n.Kind != yaml.ScalarNode {
		return ""
	}
	return n.Value
}

// Set puts value at a path in the mapping n. A field along the path that is missing, or is not
// a mapping, is replaced by a mapping.
func Set(n, value *yaml.Node, path ...string) {
	key, rest := path[0], path[1:]
	i := indexOf(n, key)
	if i < 0 {
		i = len(n.Content)
		n.Content = append(n.Content, String(key), nil)
	}
	if len(rest) == 0 {
		n.Content[i+1] = value
		return
	}
	if !IsMap(n.Content[i+1]) {
		n.Content[i+1] = Map()
	}
	Set(n.Content[i+1], value, rest...)
}

// SetDefault sets a string at a path, unless the path already has a value other than null.
func SetDefault(n *yaml.Node, value string, path ...string) {
	if IsNull(Get(n, path...)) {
		Set(n, String(value), path...)
	}
}

// Delete removes the field at a path and returns its value, or nil.
func Delete(n *yaml.Node, path ...string) *yaml.Node {
	parent := Get(n, path[:len(path)-1]...)
	i := indexOf(parent, path[len(path)-1])
	if i < 0 {
		return nil
	}
	value := parent.Content[i+1]
	parent.Content = slices.Delete(parent.Content, i, i+2)
	return value
}

// Walk calls visit for every field of every mapping in n, parents first.
func Walk(n *yaml.Node, visit func(key string, value *yaml.Node)) {
	for key, value := range Fields(n) {
		visit(key.Value, value)
		Walk(value, visit)
	}
	for _, item := range Items(n) {
		Walk(item, visit)
	}
}

// Copy returns a deep copy.
func Copy(n *yaml.Node) *yaml.Node { return arenaFor(n).copy(n) }

func (a *arena) copy(n *yaml.Node) *yaml.Node {
	if n == nil {
		return nil
	}
	c := a.node()
	*c = *n
	if n.Content != nil {
		c.Content = a.list(len(n.Content))
		for i, child := range n.Content {
			c.Content[i] = a.copy(child)
		}
	}
	return c
}

// WithoutLines returns a deep copy with every line number set to 0. It is for a document that
// was not parsed from a user's file, so that findings do not point at wrong lines.
func WithoutLines(n *yaml.Node) *yaml.Node {
	seen := map[*yaml.Node]bool{}
	var clearLines func(*yaml.Node)
	clearLines = func(n *yaml.Node) {
		n.Line = 0
		if n.Alias != nil && !seen[n.Alias] {
			seen[n.Alias] = true
			clearLines(n.Alias)
		}
		for _, child := range n.Content {
			clearLines(child)
		}
	}
	c := Copy(n)
	clearLines(c)
	return c
}

// String returns a scalar that every YAML reader takes as the string s.
func String(s string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: yaml.NodeTagString, Value: s, Style: stringStyle(s)}
}

// Seq returns a list of the values, each converted by From.
func Seq(values ...any) *yaml.Node {
	n := &yaml.Node{Kind: yaml.SequenceNode, Tag: yaml.NodeTagSeq}
	n.Content = slices.Grow(n.Content, len(values))
	for _, value := range values {
		n.Content = append(n.Content, From(value))
	}
	return n
}

// Map returns a mapping of alternating keys and values, each converted by From.
func Map(pairs ...any) *yaml.Node {
	n := Seq(pairs...)
	n.Kind, n.Tag = yaml.MappingNode, yaml.NodeTagMap
	return n
}
