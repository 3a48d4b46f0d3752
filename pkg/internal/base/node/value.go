package node

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// Value returns what Kubernetes reads from a node: nil, a bool, int, float64 or
// string, a []any, or a map[string]any.
func Value(n *yaml.Node) any {
	switch {
	case n == nil:
		return nil
	case IsMap(n):
		m := make(map[string]any, len(n.Content)/2)
		for key, value := range Fields(n) {
			m[keyText(key)] = Value(value)
		}
		return m
	case IsSeq(n):
		list := make([]any, len(n.Content))
		for i, item := range n.Content {
			list[i] = Value(item)
		}
		return list
	}
	tag, text := Scalar(n)
	if i, err := strconv.Atoi(text); tag == yaml.NodeTagInt && err == nil {
		return i
	}
	if f, err := strconv.ParseFloat(text, 64); (tag == yaml.NodeTagInt || tag == yaml.NodeTagFloat) && err == nil {
		return f
	}
	switch tag {
	case yaml.NodeTagNull:
		return nil
	case yaml.NodeTagBool:
		return text == "true"
	}
	return text
}

// From is the reverse of Value, and sorts a map's keys. It also takes an int64, and a node,
// which it returns unchanged. Any other value becomes a string, as fmt prints it.
func From(value any) *yaml.Node {
	plain := func(tag, text string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Tag: tag, Value: text} }
	switch v := value.(type) {
	case *yaml.Node:
		return v
	case nil:
		return plain(yaml.NodeTagNull, "null")
	case string:
		return String(v)
	case bool:
		return plain(yaml.NodeTagBool, strconv.FormatBool(v))
	case int, int64:
		return plain(yaml.NodeTagInt, fmt.Sprint(v))
	case float64:
		if !math.IsInf(v, 0) && !math.IsNaN(v) {
			return plain(yaml.NodeTagFloat, formatFloat(v))
		}
	case []any:
		return Seq(v...)
	case map[string]any:
		n := Map()
		for _, key := range slices.Sorted(maps.Keys(v)) {
			n.Content = append(n.Content, String(key), From(v[key]))
		}
		return n
	}
	return String(fmt.Sprint(value))
}

// Merge combines mappings into a new one that shares no nodes with them. Nested mappings merge
// too. For any other value the last layer wins, even with false, an empty value or null.
func Merge(layers ...*yaml.Node) *yaml.Node {
	merged := Map()
	for _, layer := range layers {
		for key, value := range Fields(layer) {
			if earlier := Get(merged, key.Value); IsMap(earlier) && IsMap(value) {
				Set(merged, Merge(earlier, value), key.Value)
			} else {
				Set(merged, Copy(value), key.Value)
			}
		}
	}
	return merged
}

// WalkScalars calls visit for every key and scalar value in n, with its path of keys and list
// indexes. The path's memory is reused, so visit must copy a path that it keeps.
func WalkScalars(n *yaml.Node, visit func(path []string, scalar *yaml.Node, isKey bool)) {
	var walk func(path []string, n *yaml.Node)
	walk = func(path []string, n *yaml.Node) {
		if n != nil && n.Kind == yaml.ScalarNode {
			visit(path, n, false)
			return
		}
		for key, value := range Fields(n) {
			visit(append(path, key.Value), key, true)
			walk(append(path, key.Value), value)
		}
		for i, item := range Items(n) {
			walk(append(path, strconv.Itoa(i)), item)
		}
	}
	walk(nil, n)
}
