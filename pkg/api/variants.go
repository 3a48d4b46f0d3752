package api

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/keelson-fn/keelson/pkg/internal/base/names"
)

// variant is one row of a table of types, such as that of constraints: the name
// that a config writes, and how a value of that type is parsed.
type variant[Rules any] struct {
	name  string
	rules Rules
}

func namesOf[Rules any](table []variant[Rules]) []string {
	list := make([]string, len(table))
	for i, row := range table {
		list[i] = row.name
	}
	return list
}

// lookUp returns the rules of a type. It reports false only for a type that the decoder has refused.
func lookUp[Rules any](table []variant[Rules], name string) (rules Rules, known bool) {
	for _, row := range table {
		if row.name == name {
			return row.rules, true
		}
	}
	return rules, false
}

// variants is a struct with a field tagged is:"variant".
type variants interface{ variants() variantSet }

// variantSet holds the values of such a field.
type variantSet struct {
	what    string
	known   []string
	refused map[string]string // Keel's other values, each with the way out
}

// refuse says why the variant is not accepted, or returns "".
func (s variantSet) refuse(variant string) string {
	return cmp.Or(s.refused[variant], refuseUnless(s.what, variant, s.known...))
}

// refuseUnless words the refusal of a variant that is not among the known ones.
func refuseUnless(what, variant string, known ...string) string {
	switch {
	case slices.Contains(known, variant):
		return ""
	case variant == "":
		return "the " + what + " is required; choose from: " + strings.Join(known, ", ")
	}
	return "unknown " + what + " " + strconv.Quote(variant) + "; " + names.Suggest(variant, known)
}
