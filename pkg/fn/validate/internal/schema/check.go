package schema

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// Fault is something in an object that the server refuses. So that no secret leaks, its message
// quotes only these values: that of an enum, a quantity, and the key of a list entry.
type Fault struct {
	Rule api.Rule
	// Path has the keys and list indexes that lead to the field, which may be a missing one.
	Path    []string
	Message string
	// Accepted is set where the server may accept the object, but misreads it.
	Accepted bool
}

// Check returns the faults of a canonical object.
func (s *Schema) Check(object *yaml.Node) []Fault {
	w := walker{encrypted: kube.Encrypted(object)}
	w.check(s, object)
	for _, f := range w.faults {
		slices.Reverse(f.Path)
	}
	return w.faults
}

// walker checks one object. It builds each fault's path backwards, as the recursion
// returns, so that a valid object costs no allocation.
type walker struct {
	faults    []Fault
	depth     int // the number of mappings that have been entered
	encrypted bool
}

func (w *walker) faultf(rule api.Rule, format string, args ...any) {
	w.faults = append(w.faults, Fault{Rule: rule, Message: fmt.Sprintf(format, args...)})
}

// addParent adds a parent key or list index to the paths of w.faults[from:].
func (w *walker) addParent(from int, step string) {
	for i := from; i < len(w.faults); i++ {
		w.faults[i].Path = append(w.faults[i].Path, step)
	}
}

func (w *walker) check(s *Schema, n *yaml.Node) {
	s = s.resolved()
	if n.Tag == yaml.NodeTagNull {
		if s.custom && !s.ignored && !s.Nullable && (s.Type != "" || s.IntOrString) {
			w.faultf(api.RuleType, "must be %s, not null; give it a value or remove it", s.describeType())
		}
		return
	}
	if w.encrypted && strings.HasPrefix(n.Value, "ENC[") {
		return
	}
	if !s.matchesType(n) {
		w.faultf(api.RuleType, "must be %s, not %s%s", s.describeType(), describeNode(n), s.quotingHint(n))
		return
	}
	before := len(w.faults)
	switch {
	case n.Kind == yaml.MappingNode:
		w.checkMapping(s, n)
	case n.Kind == yaml.SequenceNode:
		w.checkList(s, n)
	case !s.ignored:
		w.checkScalar(s, n)
	}
	if len(w.faults) == before && !s.ignored {
		w.checkBranches(s, n)
	}
}

func (w *walker) checkMapping(s *Schema, n *yaml.Node) {
	var meant []string // The fields that misspelt keys stand for are not reported as missing too.
	w.depth++
	for i := 0; i+1 < len(n.Content); i += 2 {
		key := n.Content[i].Value
		before := len(w.faults)
		switch field := s.Properties[key]; {
		case w.encrypted && w.depth == 1 && key == "sops": // Flux removes this when it decrypts the object.
		case field != nil:
			w.check(field, n.Content[i+1])
		case s.Additional != nil:
			w.check(s.Additional, n.Content[i+1])
		case !s.open:
			known := slices.Sorted(maps.Keys(s.Properties))
			if closest := names.Closest(key, known); closest != "" {
				meant = append(meant, closest)
				w.faultf(api.RuleUnknownField, "unknown field; did you mean %q?", closest)
			} else {
				w.faultf(api.RuleUnknownField, "unknown field; check its indentation, or remove it")
			}
		}
		w.addParent(before, key)
	}
	w.depth--
	if s.ignored {
		return
	}
	for _, name := range s.Required {
		value := node.Get(n, name)
		absent := value == nil || !s.custom && value.Tag == yaml.NodeTagNull
		if absent && !slices.Contains(meant, name) {
			w.faultf(api.RuleRequired, "is required")
			w.addParent(len(w.faults)-1, name)
		}
	}
	if w.depth > 0 {
		w.checkCount(len(n.Content)/2, s.MinProperties, s.MaxProperties, "fields")
	}
}

func (w *walker) checkList(s *Schema, n *yaml.Node) {
	if s.Items != nil {
		for i, item := range n.Content {
			before := len(w.faults)
			w.check(s.Items, item)
			if len(w.faults) == before {
				w.checkDistinct(s, n.Content, i)
			}
			if len(w.faults) > before {
				w.addParent(before, strconv.Itoa(i))
			}
		}
	}
	if !s.ignored {
		w.checkCount(len(n.Content), s.MinItems, s.MaxItems, "entries")
	}
}

// checkDistinct checks that server-side apply can tell entry i of a set or a keyed list from the entries before it.
func (w *walker) checkDistinct(s *Schema, items []*yaml.Node, i int) {
	item := items[i]
	switch {
	case s.ListType == "set" && item.Kind == yaml.ScalarNode:
		for j, other := range items[:i] {
			if other.Value == item.Value && other.Tag == item.Tag {
				w.faultf(api.RuleValue, "repeats entry %d; remove one", j)
				return
			}
		}
	case s.ListType == "map" && len(s.ListKeys) > 0:
		entry := s.Items.resolved()
		if item.Tag == yaml.NodeTagNull {
			w.faultf(api.RuleType, "must be a mapping, not null; fill in the entry or remove it")
			return
		}
		if !slices.ContainsFunc(s.ListKeys, func(key string) bool { return entry.keyValue(item, key) != noKey }) {
			w.faultf(api.RuleRequired, "is required")
			w.addParent(len(w.faults)-1, s.ListKeys[0])
			return
		}
		for j, other := range items[:i] {
			if !slices.ContainsFunc(s.ListKeys, func(key string) bool { return entry.keyValue(item, key) != entry.keyValue(other, key) }) {
				w.faultf(api.RuleValue, "has the same %s as entry %d (%q); change or remove one", strings.Join(s.ListKeys, " and "), j, entry.keyValue(item, s.ListKeys[0]))
				w.addParent(len(w.faults)-1, s.ListKeys[0])
				return
			}
		}
	}
}

// noKey stands for a key field that is absent. It differs from every real value, even the empty string.
const noKey = "\x00"

// keyValue returns the value of a key field in a list entry, or else the field's default, or else noKey.
func (s *Schema) keyValue(entry *yaml.Node, name string) string {
	if value := node.Get(entry, name); value != nil {
		return value.Value
	}
	if field := s.Properties[name]; field != nil && field.Default != nil {
		if text, ok := field.Default.(string); ok {
			return text
		}
		return fmt.Sprint(field.Default)
	}
	return noKey
}
