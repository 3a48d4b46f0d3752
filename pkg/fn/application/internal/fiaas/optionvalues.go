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

// unquoted reads "5" as 5 and "true" as true: to FIAAS an option is a flag, and so text.
func (f field) unquoted() field {
	text := node.Text(f.node)
	if n, err := strconv.Atoi(text); err == nil {
		f.node = node.From(n)
	} else if on := strings.EqualFold(text, "true"); on || strings.EqualFold(text, "false") {
		f.node = node.From(on)
	}
	return f
}

func (f field) toggle() bool { return f.unquoted().flag(false) }

// share is a number of pods, or a percentage of them.
func (f field) share(fallback any, mostPercent int) any {
	if !f.given() {
		return fallback
	}
	digits, percent := strings.CutSuffix(node.Text(f.node), "%")
	n, err := strconv.ParseUint(digits, 10, 31)
	switch {
	case err != nil || percent && int(n) > mostPercent:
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

// repeated takes a lone value for a list of one.
func (f field) repeated() []field {
	if f.given() && f.node.Kind == yaml.ScalarNode {
		return []field{f}
	}
	return f.items()
}

// list returns a repeatable option's values, each once.
func (f field) list(what string, rule func(string) []string) []string {
	var values []string
	for _, item := range f.repeated() {
		if value := item.word(); item.check(what, value, rule) && !slices.Contains(values, value) {
			values = append(values, value)
		}
	}
	return values
}

type pair struct {
	key, value string
	source     field
}

// pairs reads a mapping, or a list of key=value.
func (f field) pairs() []pair {
	var pairs []pair
	if node.IsMap(f.node) {
		for _, entry := range f.entries() {
			if entry.given() {
				pairs = append(pairs, pair{entry.name, entry.word(), entry})
			}
		}
		return pairs
	}
	for _, item := range f.repeated() {
		text := node.Text(item.node)
		if key, value, _ := strings.Cut(text, "="); key != "" && strings.Count(text, "=") == 1 {
			pairs = append(pairs, pair{key, value, item})
		} else {
			item.errorf("%s must be key=value, with exactly one '='; for a value that holds '=', write %s as a mapping", item.name, f.name)
		}
	}
	return pairs
}

func byKey(pairs []pair) map[string]string {
	table := map[string]string{}
	for _, p := range pairs {
		table[p.key] = p.value
	}
	return table
}
