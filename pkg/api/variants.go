package api

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/keelson-fn/keelson/pkg/internal/base/names"
)

// variant is one row of a table of types, such as constraintTypes. It has the type's name as a config
// writes it, and the rules by which a value of that type is validated.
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

// lookUp returns the rules of a type. An unknown type needs no error from the caller: the decoder has added one.
func lookUp[Rules any](table []variant[Rules], name string) (rules Rules, known bool) {
	for _, row := range table {
		if row.name == name {
			return row.rules, true
		}
	}
	return rules, false
}

// hasVariants must be implemented by every struct that has a field tagged is:"variant".
type hasVariants interface{ variants() variantSet }

// variantSet has the values that a field tagged is:"variant" may take.
type variantSet struct {
	noun    string // what messages call the field, such as "artifact type"
	known   []string
	refused map[string]string // values that Keel had and Keelson lacks, each with its error message
}

// whyRefused returns the error message for a variant, or "" if the variant is accepted.
func (s variantSet) whyRefused(variant string) string {
	return cmp.Or(s.refused[variant], invalidChoice(s.noun, variant, s.known...))
}

// invalidChoice returns the error message for a value that is not among the known ones, or "" if it is.
func invalidChoice(noun, value string, known ...string) string {
	switch {
	case slices.Contains(known, value):
		return ""
	case value == "":
		return "the " + noun + " is required; choose from: " + strings.Join(known, ", ")
	}
	return "unknown " + noun + " " + strconv.Quote(value) + "; " + names.Suggest(value, known)
}
