package fiaas

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// unquoted reads "5" as 5 and "true" as true. FIAAS takes its options as
// command-line flags, so existing configurations write them as text.
func (f field) unquoted() field {
	text := node.Text(f.node)
	if n, err := strconv.Atoi(text); err == nil {
		f.node = node.From(n)
	} else if isTrue := strings.EqualFold(text, "true"); isTrue || strings.EqualFold(text, "false") {
		f.node = node.From(isTrue)
	}
	return f
}

// looseBoolean reads a boolean that may be in quotes. The default is false.
func (f field) looseBoolean() bool { return f.unquoted().boolean(false) }

// countOrPercent returns a number of pods as an int, or a percentage as a string.
func (f field) countOrPercent(fallback any, maxPercent int) any {
	if !f.given() {
		return fallback
	}
	digits, percent := strings.CutSuffix(node.Text(f.node), "%")
	n, err := strconv.ParseUint(digits, 10, 31)
	switch {
	case err != nil || percent && int(n) > maxPercent:
		f.errorf("%s must be a whole number or a percentage of the pods, such as 1 or 25%%", f.name)
		return fallback
	case percent:
		return fmt.Sprintf("%d%%", n)
	}
	return int(n)
}

func (f field) objectName() string {
	name := f.text("")
	if name != "" {
		f.check("name", name, validation.IsDNS1123Subdomain)
	}
	return name
}

// repeated is like items, but reads a single value as a list of one.
func (f field) repeated() []field {
	if f.given() && f.node.Kind == yaml.ScalarNode {
		return []field{f}
	}
	return f.items()
}

// list returns the valid values of a repeatable option, without duplicates.
func (f field) list(what string, rule func(string) []string) []string {
	var values []string
	for _, item := range f.repeated() {
		if value := item.looseText(); item.check(what, value, rule) && !slices.Contains(values, value) {
			values = append(values, value)
		}
	}
	return values
}

type keyValue struct {
	key, value string
	source     field
}

// pairs reads a mapping, or a list of key=value.
func (f field) pairs() []keyValue {
	var pairs []keyValue
	if node.IsMap(f.node) {
		for _, entry := range f.entries() {
			if entry.given() {
				pairs = append(pairs, keyValue{entry.name, entry.looseText(), entry})
			}
		}
		return pairs
	}
	for _, item := range f.repeated() {
		text := node.Text(item.node)
		if key, value, _ := strings.Cut(text, "="); key != "" && strings.Count(text, "=") == 1 {
			pairs = append(pairs, keyValue{key, value, item})
		} else {
			item.errorf("%s must be key=value, with exactly one '='; for a value that holds '=', write %s as a mapping", item.name, f.name)
		}
	}
	return pairs
}

func toMap(pairs []keyValue) map[string]string {
	table := map[string]string{}
	for _, p := range pairs {
		table[p.key] = p.value
	}
	return table
}
