package fiaas

import (
	"fmt"
	"math"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// field is a value in the input, which may be absent. Its methods read it as
// some type and report what is wrong with it. After an error they return the
// default and reading goes on, so that one run finds all the mistakes.
type field struct {
	node     *yaml.Node
	name     string // what messages call the field, usually its key
	at       api.Origin
	findings *api.Findings
}

func (f field) errorf(format string, args ...any) { f.findings.Errorf(f.at, format, args...) }
func (f field) warnf(format string, args ...any)  { f.findings.Warnf(f.at, format, args...) }

func (f field) given() bool { return !node.IsNull(f.node) }

// hasEntries reports whether the field is a mapping that is not empty.
func (f field) hasEntries() bool { return node.IsMap(f.node) && len(f.node.Content) > 0 }

func (f field) get(key string) field {
	return field{node.Get(f.node, key), key, f.at.At(key), f.findings}
}

// entries returns the fields of a mapping, in the order written.
func (f field) entries() []field {
	if f.given() && !node.IsMap(f.node) {
		value := node.Value(f.node)
		isEmpty := value == 0 || value == false || value == "" || node.IsSeq(f.node) && len(f.node.Content) == 0
		if isEmpty {
			f.warnf("%s takes a mapping, so this value is ignored and the defaults apply; set the keys that you mean, or remove it", f.name)
		} else {
			f.errorf("%s must be a mapping", f.name)
		}
	}
	var entries []field
	for key := range node.Fields(f.node) {
		entries = append(entries, f.get(key.Value))
	}
	return entries
}

// withKeys checks that the field is a mapping of the known keys, and returns the field.
func (f field) withKeys(known ...string) field {
	for _, entry := range f.entries() {
		if !slices.Contains(known, entry.name) {
			entry.reportUnknown(known)
		}
	}
	return f
}

// reportUnknown reports a key that is not among the known keys. A likely typo is
// an error. A key that holds YAML anchors has a purpose, and gets no warning.
func (f field) reportUnknown(known []string) {
	if meant := names.Closest(f.name, known); meant != "" {
		f.errorf("unknown field %q; did you mean %s?", f.name, meant)
	} else if !holdsAnchors(f.node) {
		f.warnf("unknown field %q is ignored; remove it", f.name)
	}
}

func holdsAnchors(n *yaml.Node) bool {
	return n != nil && (n.Anchor != "" || slices.ContainsFunc(n.Content, holdsAnchors))
}

func (f field) items() []field {
	if f.given() && !node.IsSeq(f.node) {
		f.errorf("%s must be a list", f.name)
	}
	var items []field
	for i, item := range node.Items(f.node) {
		items = append(items, field{item, "an entry of " + f.name, f.at.Item(i), f.findings})
	}
	return items
}

// itemsOrDefault is like items, but reads an absent list as one absent entry,
// whose fields all take their defaults.
func (f field) itemsOrDefault() []field {
	if !f.given() {
		return []field{f}
	}
	return f.items()
}

// readAs returns the field's value as a T. want describes T for the error message.
func readAs[T any](f field, fallback T, want string) T {
	if !f.given() {
		return fallback
	}
	value, ok := node.Value(f.node).(T)
	if !ok {
		f.errorf("%s must be %s", f.name, want)
		return fallback
	}
	return value
}

func (f field) text(fallback string) string {
	return readAs(f, fallback, "a string; put a number or a boolean in quotes")
}

func (f field) boolean(fallback bool) bool {
	return readAs(f, fallback, "true or false, without quotes")
}

func (f field) number(fallback, least, most int) int {
	n := readAs(f, fallback, "a whole number, without quotes")
	if f.given() && (n < least || n > most) {
		f.errorf("%s must be from %d to %d", f.name, least, most)
		return fallback
	}
	return n
}

func (f field) count(fallback, least int) int { return f.number(fallback, least, math.MaxInt32) }

// looseText reads text that may also be written as a whole number or a boolean.
// A fraction is refused, because 1.10 would arrive as 1.1.
func (f field) looseText() string {
	if !f.given() {
		return ""
	}
	switch value := node.Value(f.node).(type) {
	case int, bool:
		return fmt.Sprint(value)
	}
	return f.text("")
}

func (f field) looseTexts() []string {
	var texts []string
	for _, item := range f.items() {
		if !item.given() {
			item.errorf("%s is empty; give it a value, or remove it", item.name)
		}
		texts = append(texts, item.looseText())
	}
	return texts
}

// choice returns one of the choices, of which the first is the default.
func (f field) choice(choices ...string) string {
	value := f.text(choices[0])
	if !slices.Contains(choices, value) {
		f.errorf("%s cannot be %q; %s", f.name, value, names.Suggest(value, choices))
		return choices[0]
	}
	return value
}

// quantity returns an amount of CPU or memory as written.
func (f field) quantity(fallback string) string {
	if !f.given() {
		return fallback
	}
	text := node.Text(f.node)
	if q, err := resource.ParseQuantity(text); err != nil || q.Sign() < 0 {
		f.errorf("%s must be a quantity, such as 500m, 2 or 512Mi", f.name)
		return fallback
	}
	return text
}

// check reports an error if a rule in the style of Kubernetes' validation package
// finds problems with the value. It returns whether the value is valid.
func (f field) check(what, value string, rule func(string) []string) bool {
	problems := rule(value)
	if len(problems) > 0 {
		f.errorf("%q is not a valid %s: %s", value, what, problems[0])
	}
	return len(problems) == 0
}

// stringMap reads each value of a mapping with read. It leaves out null values.
func (f field) stringMap(read func(entry field) string) map[string]string {
	table := map[string]string{}
	for _, entry := range f.entries() {
		if entry.given() {
			table[entry.name] = read(entry)
		}
	}
	return table
}
