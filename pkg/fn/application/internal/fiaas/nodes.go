package fiaas

import (
	"maps"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// setUnlessEmpty sets key to a list or a mapping, unless that is empty.
func setUnlessEmpty(n *yaml.Node, key string, value *yaml.Node) {
	if len(value.Content) > 0 {
		node.Set(n, value, key)
	}
}

func appendItems(list *yaml.Node, items ...*yaml.Node) { list.Content = append(list.Content, items...) }

func listOf[T any](values []T, build func(T) *yaml.Node) *yaml.Node {
	list := node.Seq()
	for _, value := range values {
		appendItems(list, build(value))
	}
	return list
}

func textList(values []string) *yaml.Node { return listOf(values, node.String) }

func nameList(values []string) *yaml.Node {
	return listOf(values, func(name string) *yaml.Node { return node.Map("name", name) })
}

func textMap(table map[string]string) *yaml.Node {
	n := node.Map()
	for _, key := range sortedKeys(table) {
		node.Set(n, node.String(table[key]), key)
	}
	return n
}

func namedValue(name, value string) *yaml.Node { return node.Map("name", name, "value", value) }

func namedValues(table map[string]string) *yaml.Node {
	return listOf(sortedKeys(table), func(name string) *yaml.Node { return namedValue(name, table[name]) })
}

func sortedKeys[T any](table map[string]T) []string { return slices.Sorted(maps.Keys(table)) }

// merged returns the union of the tables. A later table overrides an earlier one.
func merged(tables ...map[string]string) map[string]string {
	all := map[string]string{}
	for _, table := range tables {
		maps.Copy(all, table)
	}
	return all
}

func object(apiVersion, kind string, metadata *yaml.Node, fields ...any) *yaml.Node {
	return node.Map(append([]any{"apiVersion", apiVersion, "kind", kind, "metadata", metadata}, fields...)...)
}
