package api

import (
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// anchorKey matches the keys under which people usually keep YAML anchors. The decoder looks for the
// anchors themselves, but a schema cannot see those.
const anchorKey = `^(x-|[._])`

// describeUnknownKeys adds to a struct's schema how keys that are not its fields are treated. To stay
// in step with the decoder, it tries the likely keys on reportUnknownKey: an error refuses the key,
// and a warning becomes a deprecationMessage, which editors show as a warning.
func (b schemaBuilder) describeUnknownKeys(s schema, t reflect.Type, valid []field, isRoot bool) {
	properties := s["properties"].(schema)
	likelyKeys := slices.Concat(slices.Collect(maps.Keys(whereFieldsBelong)), slices.Collect(maps.Keys(ignoredKeelFields[t])))
	for _, f := range fieldsOf(t) {
		likelyKeys = append(likelyKeys, f.name)
	}
	if spec, ok := t.FieldByName("Spec"); ok && isRoot {
		for _, f := range fieldsOf(spec.Type) {
			likelyKeys = append(likelyKeys, f.name) // a field of the spec that is indented too little
		}
	}
	var refused []string
	for _, key := range names.SortedUnique(likelyKeys) {
		if properties[key] != nil {
			continue
		}
		b.Findings = &Findings{}
		b.reportUnknownKey(Origin{node: node.Map(key, "a value")}, key, t, valid)
		if b.Has(Error) {
			refused = append(refused, key)
		} else if b.Has(Warning) {
			properties[key] = schema{"deprecationMessage": (*b.Findings)[0].Message, "doNotSuggest": true}
		}
	}

	s["patternProperties"] = schema{anchorKey: schema{}}
	topLevel := isRoot || t == reflect.TypeFor[DeliveryConfig]()
	switch {
	case b.tolerant && topLevel: // any key may hold anchors, so it gets no warning
	case b.tolerant:
		s["additionalProperties"] = schema{"deprecationMessage": "this unknown field is ignored; remove it"}
	case topLevel: // a mapping or a list may hold anchors
		s["additionalProperties"] = schema{"type": []string{"object", "array"}, "errorMessage": "unknown field"}
	default:
		s["additionalProperties"] = false
		return
	}
	wrong := []schema{{"enum": refused}}
	for _, f := range valid {
		wrong = append(wrong, b.define("slip."+f.name, func() schema { return schema{"pattern": typoPattern(f.name)} }))
	}
	s["propertyNames"] = schema{
		"anyOf":        []schema{{"enum": slices.Sorted(maps.Keys(properties))}, {"pattern": anchorKey}, {"not": schema{"anyOf": wrong}}},
		"errorMessage": "this field is misspelt, or does not belong here",
	}
}

// typoPattern returns a pattern for the keys that differ from a name by one added, dropped, changed or
// swapped letter. The decoder's names.Closest takes all of these for misspellings, and some more.
func typoPattern(name string) string {
	const anyLetter = "\x00"
	var typos []string
	for i := range len(name) + 1 {
		before, rest := name[:i], name[i:]
		typos = append(typos, before+anyLetter+rest)
		if len(rest) > 0 {
			typos = append(typos, before+rest[1:], before+anyLetter+rest[1:])
		}
		if len(rest) > 1 {
			typos = append(typos, before+rest[1:2]+rest[:1]+rest[2:])
		}
	}
	for i, typo := range typos {
		typos[i] = strings.ReplaceAll(regexp.QuoteMeta(typo), anyLetter, ".")
	}
	return "^(" + strings.Join(typos, "|") + ")$"
}
