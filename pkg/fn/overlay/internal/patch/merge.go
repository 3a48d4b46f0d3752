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

// checkDirectives refuses the directives that are not supported, which would
// otherwise be copied into the object as data.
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

// mergeObject applies a strategic merge patch. The object keeps its apiVersion, kind,
// name and namespace, because in a patch with a target these are only placeholders.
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

// merge returns the patched value, or nil to remove the value. old may be nil.
// Both nodes may be modified, and may become part of the result.
func (m merger) merge(old, patch *yaml.Node, path []string) (*yaml.Node, error) {
	strategy := node.Text(patch, directive)
	switch {
	case node.IsNull(patch) || strategy == "delete":
		return nil, nil
	case node.IsNull(old) || strategy == "replace":
		old = nil
	case old.Kind != patch.Kind:
		return nil, fmt.Errorf("%s is %s, but the patch has %s there; correct the patch, or use a JSON 6902 replace", strings.Join(path, "."), describeKind(old), describeKind(patch))
	}
	switch {
	case node.IsMap(patch):
		return m.mergeMap(old, patch, path)
	case node.IsSeq(patch):
		return m.mergeList(old, patch, path)
	}
	return keepComments(old, patch), nil
}

func describeKind(n *yaml.Node) string {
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
		// An entry that holds only a directive applies to the whole list.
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

// mergeEntries merges a patch's entries into the existing entries of a list. The
// order is kustomize's: the patched and new entries come first, and then the
// untouched ones. A patched entry that has the key's second field stays in place.
func (m merger) mergeEntries(existing, entries []*yaml.Node, key mergeKey, path []string) ([]*yaml.Node, error) {
	var front []*yaml.Node
	for _, entry := range entries {
		if id := key.valueIn(entry); node.IsNull(id) || id.Kind != yaml.ScalarNode {
			return nil, fmt.Errorf("%s is merged by %s, which an entry of the patch lacks", strings.Join(path, "."), cmp.Or(key.field, "plain value"))
		}
		matches := key.find(existing, entry)
		if len(matches) == 0 {
			addsMapping := key.field != "" && node.Text(entry, directive) != "delete"
			if addsMapping && slices.ContainsFunc(front, func(e *yaml.Node) bool { return key.sameEntry(e, entry) }) {
				return nil, fmt.Errorf("the patch has %s %s twice in %s; keep one", key.field, key.valueIn(entry).Value, strings.Join(path, "."))
			}
			matches = []*yaml.Node{nil} // a new entry is merged into nothing
		}
		// Kubernetes lets some lists repeat a key. Patch every repeat, since an unpatched one might win.
		for _, old := range matches {
			merged, err := m.merge(old, node.Copy(entry), path)
			if err != nil {
				return nil, err
			}
			if i := slices.Index(existing, old); i >= 0 && key.second != "" && node.Get(merged, key.second) != nil {
				existing[i] = merged
				continue
			}
			existing = slices.DeleteFunc(existing, func(e *yaml.Node) bool { return e == old })
			if merged != nil {
				front = append(front, merged)
			}
		}
	}
	return append(front, existing...), nil
}

// valueIn returns the value that identifies an entry.
func (key mergeKey) valueIn(entry *yaml.Node) *yaml.Node {
	if key.field == "" {
		return entry
	}
	return node.Get(entry, key.field)
}

func (key mergeKey) sameEntry(a, b *yaml.Node) bool {
	second := func(entry *yaml.Node) string { return cmp.Or(node.Text(entry, key.second), key.secondDefault) }
	return node.Text(key.valueIn(a)) == node.Text(key.valueIn(b)) && (key.second == "" || second(a) == second(b))
}

// find returns the entries of list that a patch's entry refers to. The patch may
// leave out the key's second field, as Kubernetes merges by the first alone.
func (key mergeKey) find(list []*yaml.Node, entry *yaml.Node) []*yaml.Node {
	found := slices.DeleteFunc(slices.Clone(list), func(e *yaml.Node) bool { return !key.sameEntry(e, entry) })
	if len(found) == 0 && key.second != "" && node.Get(entry, key.second) == nil {
		return mergeKey{field: key.field}.find(list, entry)
	}
	return found
}
