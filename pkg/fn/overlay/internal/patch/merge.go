package patch

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

const directive = "$patch"

// checkDirectives refuses what would otherwise be copied into the object as data.
func checkDirectives(patch *yaml.Node) (err error) {
	node.Walk(patch, func(key string, value *yaml.Node) {
		name, _, _ := strings.Cut(key, "/")
		switch {
		case key == directive && !slices.Contains([]string{"delete", "replace", "merge"}, value.Value):
			err = fmt.Errorf("$patch must be delete, replace or merge, not %q", value.Value)
		case name == "$retainKeys" || name == "$setElementOrder" || name == "$deleteFromPrimitiveList":
			err = fmt.Errorf("%s is known only to kubectl; use $patch: replace, or a JSON 6902 patch", name)
		}
	})
	return err
}

// mergeObject keeps the object's identity: under a target, the patch's own is a placeholder.
func mergeObject(object, patch *yaml.Node) (*yaml.Node, error) {
	if node.Text(patch, directive) == "delete" {
		return nil, nil
	}
	patch = node.Copy(patch)
	for _, path := range [][]string{{"apiVersion"}, {"kind"}, {"metadata", "name"}, {"metadata", "namespace"}} {
		if value := node.Get(object, path...); value != nil {
			node.Set(patch, node.Copy(value), path...)
		} else {
			node.Delete(patch, path...)
		}
	}
	if node.Text(patch, "metadata", directive) == "delete" {
		return nil, errors.New("an object needs its metadata; to delete the object, put $patch: delete beside kind")
	}
	return merger{kube.Identify(object)}.merge(object, patch, nil)
}

type merger struct{ id kube.ID }

// merge returns the new value, or nil to remove it. old may be nil. It uses up both nodes.
func (m merger) merge(old, patch *yaml.Node, path []string) (*yaml.Node, error) {
	strategy := node.Text(patch, directive)
	switch {
	case node.IsNull(patch) || strategy == "delete":
		return nil, nil
	case node.IsNull(old) || strategy == "replace":
		old = nil
	case old.Kind != patch.Kind:
		return nil, fmt.Errorf("%s is %s, but the patch has %s there; correct the patch, or use a JSON 6902 replace", strings.Join(path, "."), shape(old), shape(patch))
	}
	switch {
	case node.IsMap(patch):
		return m.mergeMap(old, patch, path)
	case node.IsSeq(patch):
		return m.mergeList(old, patch, path)
	}
	return keepComments(old, patch), nil
}

func shape(n *yaml.Node) string {
	switch {
	case node.IsMap(n):
		return "a mapping"
	case node.IsSeq(n):
		return "a list"
	}
	return "a single value"
}

func (m merger) mergeMap(result, patch *yaml.Node, path []string) (*yaml.Node, error) {
	if result == nil {
		result = node.Map()
		result.HeadComment = patch.HeadComment
	}
	for key, value := range node.Fields(patch) {
		if key.Value == directive {
			continue
		}
		old := node.Get(result, key.Value)
		merged, err := m.merge(old, value, append(slices.Clip(path), key.Value))
		switch {
		case err != nil:
			return nil, err
		case merged == nil:
			node.Delete(result, key.Value)
		case old == nil:
			result.Content = append(result.Content, key, merged)
		default:
			node.Set(result, merged, key.Value)
		}
	}
	return result, nil
}

func (m merger) mergeList(old, patch *yaml.Node, path []string) (*yaml.Node, error) {
	existing := node.Items(old)
	var entries []*yaml.Node
	for _, entry := range patch.Content {
		// An entry that is only a directive speaks for the whole list.
		switch strategy := node.Text(entry, directive); {
		case strategy == "" || len(entry.Content) > 2:
			entries = append(entries, entry)
		case strategy == "delete":
			return nil, nil
		case strategy == "replace":
			existing = nil
		}
	}
	var err error
	if key, merged := mergeKeyOf(m.id, path); merged {
		patch.Content, err = m.mergeEntries(existing, entries, key, path)
		return patch, err
	}
	patch.Content = entries
	node.Walk(patch, func(key string, _ *yaml.Node) {
		if key == directive {
			err = fmt.Errorf("%s of a %s has no merge key, so $patch cannot pick an entry; give the whole list, or use a JSON 6902 patch", strings.Join(path, "."), m.id.Kind)
		}
	})
	return patch, err
}

// mergeEntries orders as kustomize does: the patch's entries come first, except
// that one with two keys stays in its place.
func (m merger) mergeEntries(rest, entries []*yaml.Node, key mergeKey, path []string) ([]*yaml.Node, error) {
	var first []*yaml.Node
	for _, entry := range entries {
		if id := key.of(entry); node.IsNull(id) || id.Kind != yaml.ScalarNode {
			return nil, fmt.Errorf("%s is merged by %s, which an entry of the patch lacks", strings.Join(path, "."), cmp.Or(key.field, "plain value"))
		}
		matches := key.find(rest, entry)
		if len(matches) == 0 {
			if key.field != "" && node.Text(entry, directive) != "delete" && slices.ContainsFunc(first, func(e *yaml.Node) bool { return key.same(e, entry) }) {
				return nil, fmt.Errorf("the patch has %s %s twice in %s; keep one", key.field, key.of(entry).Value, strings.Join(path, "."))
			}
			matches = []*yaml.Node{nil}
		}
		// Kubernetes lets some lists repeat a key, and a copy left unpatched might win.
		for _, old := range matches {
			merged, err := m.merge(old, node.Copy(entry), path)
			if err != nil {
				return nil, err
			}
			if i := slices.Index(rest, old); i >= 0 && key.second != "" && node.Get(merged, key.second) != nil {
				rest[i] = merged
				continue
			}
			rest = slices.DeleteFunc(rest, func(e *yaml.Node) bool { return e == old })
			if merged != nil {
				first = append(first, merged)
			}
		}
	}
	return append(first, rest...), nil
}

func (k mergeKey) of(entry *yaml.Node) *yaml.Node {
	if k.field == "" {
		return entry
	}
	return node.Get(entry, k.field)
}

func (k mergeKey) same(a, b *yaml.Node) bool {
	second := func(entry *yaml.Node) string { return cmp.Or(node.Text(entry, k.second), k.secondDefault) }
	return node.Text(k.of(a)) == node.Text(k.of(b)) && (k.second == "" || second(a) == second(b))
}

// find returns the entries of list that an entry of a patch stands for. It may
// leave out the second key, as Kubernetes merges by the first alone.
func (k mergeKey) find(list []*yaml.Node, entry *yaml.Node) []*yaml.Node {
	found := slices.DeleteFunc(slices.Clone(list), func(e *yaml.Node) bool { return !k.same(e, entry) })
	if len(found) == 0 && k.second != "" && node.Get(entry, k.second) == nil {
		return mergeKey{field: k.field}.find(list, entry)
	}
	return found
}
