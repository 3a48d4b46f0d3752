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

// Fault is something in an object that the server refuses. Its message quotes no
// value but an enum's, a quantity or a list's key, and so no secret.
type Fault struct {
	Rule api.Rule
	// Path is keys and list indexes. That of a missing field ends in its name.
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

// walker builds a fault's path backwards, on its way out, so that a valid
// object costs no allocation.
type walker struct {
	faults    []Fault
	depth     int
	encrypted bool
}

func (w *walker) faultf(rule api.Rule, format string, args ...any) {
	w.faults = append(w.faults, Fault{Rule: rule, Message: fmt.Sprintf(format, args...)})
}

// under puts the faults from an index on below a step.
func (w *walker) under(from int, step string) {
	for i := from; i < len(w.faults); i++ {
		w.faults[i].Path = append(w.faults[i].Path, step)
	}
}

func (w *walker) check(s *Schema, n *yaml.Node) {
	s = s.resolved()
	if n.Tag == yaml.NodeTagNull {
		if s.custom && !s.ignored && !s.Nullable && (s.Type != "" || s.IntOrString) {
			w.faultf(api.RuleType, "must be %s, not null; give it a value or remove it", s.wanted())
		}
		return
	}
	if w.encrypted && strings.HasPrefix(n.Value, "ENC[") {
		return
	}
	if !s.fits(n) {
		w.faultf(api.RuleType, "must be %s, not %s%s", s.wanted(), found(n), s.hint(n))
		return
	}
	before := len(w.faults)
	switch {
	case n.Kind == yaml.MappingNode:
		w.mapping(s, n)
	case n.Kind == yaml.SequenceNode:
		w.list(s, n)
	case !s.ignored:
		w.scalar(s, n)
	}
	if len(w.faults) == before && !s.ignored {
		w.branches(s, n)
	}
}

func (w *walker) mapping(s *Schema, n *yaml.Node) {
	var meant []string // by misspelt keys, which one fault covers
	w.depth++
	for i := 0; i+1 < len(n.Content); i += 2 {
		key, before := n.Content[i].Value, len(w.faults)
		switch field := s.Properties[key]; {
		case w.encrypted && w.depth == 1 && key == "sops":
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
		w.under(before, key)
	}
	w.depth--
	if s.ignored {
		return
	}
	for _, name := range s.Required {
		if value := node.Get(n, name); (value == nil || !s.custom && value.Tag == yaml.NodeTagNull) && !slices.Contains(meant, name) {
			w.faultf(api.RuleRequired, "is required")
			w.under(len(w.faults)-1, name)
		}
	}
	if w.depth > 0 {
		w.count(len(n.Content)/2, s.MinProperties, s.MaxProperties, "fields")
	}
}

func (w *walker) list(s *Schema, n *yaml.Node) {
	if s.Items != nil {
		for i, item := range n.Content {
			before := len(w.faults)
			if w.check(s.Items, item); len(w.faults) == before {
				w.identity(s, n.Content, i)
			}
			if len(w.faults) > before {
				w.under(before, strconv.Itoa(i))
			}
		}
	}
	if !s.ignored {
		w.count(len(n.Content), s.MinItems, s.MaxItems, "entries")
	}
}

// identity checks that an apply can tell an entry of a set or a keyed list from those before it.
func (w *walker) identity(s *Schema, items []*yaml.Node, i int) {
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
		if !slices.ContainsFunc(s.ListKeys, func(key string) bool { return entry.key(item, key) != noKey }) {
			w.faultf(api.RuleRequired, "is required")
			w.under(len(w.faults)-1, s.ListKeys[0])
			return
		}
		for j, other := range items[:i] {
			if !slices.ContainsFunc(s.ListKeys, func(key string) bool { return entry.key(item, key) != entry.key(other, key) }) {
				w.faultf(api.RuleValue, "has the same %s as entry %d (%q); change or remove one", strings.Join(s.ListKeys, " and "), j, entry.key(item, s.ListKeys[0]))
				w.under(len(w.faults)-1, s.ListKeys[0])
				return
			}
		}
	}
}

// noKey is unlike any value, even the empty one.
const noKey = "\x00"

// key returns a key field of a list's entry, or its default.
func (s *Schema) key(entry *yaml.Node, name string) string {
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
