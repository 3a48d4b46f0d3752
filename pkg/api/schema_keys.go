package api

import (
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// anchorKey matches the keys under which people keep YAML anchors. The decoder
// goes by the anchors themselves, which a schema cannot see.
const anchorKey = `^(x-|[._])`

// otherKeys adds to a struct's schema what decoder.unknown makes of the keys
// that are not its fields. Editors show a deprecationMessage as a warning.
func (d describer) otherKeys(s schema, t reflect.Type, valid []field, isRoot bool) {
	properties := s["properties"].(schema)
	suspects := slices.Concat(slices.Collect(maps.Keys(homes)), slices.Collect(maps.Keys(meaningless[t])))
	for _, f := range fieldsOf(t) {
		suspects = append(suspects, f.name)
	}
	if spec, ok := t.FieldByName("Spec"); ok && isRoot {
		for _, f := range fieldsOf(spec.Type) {
			suspects = append(suspects, f.name) // a slip of indentation
		}
	}
	slices.Sort(suspects)
	var refused []string
	for _, key := range slices.Compact(suspects) {
		if properties[key] != nil {
			continue
		}
		d.Findings = &Findings{}
		d.unknown(Origin{node: node.Map(key, "a value")}, key, t, valid)
		if d.Has(Error) {
			refused = append(refused, key)
		} else if d.Has(Warning) {
			properties[key] = schema{"deprecationMessage": (*d.Findings)[0].Message, "doNotSuggest": true}
		}
	}

	s["patternProperties"] = schema{anchorKey: schema{}}
	switch atTop := isRoot || t == reflect.TypeFor[DeliveryConfig](); {
	case d.inherited && atTop:
	case d.inherited:
		s["additionalProperties"] = schema{"deprecationMessage": "this unknown field is ignored; remove it"}
	case atTop:
		s["additionalProperties"] = schema{"type": []string{"object", "array"}, "errorMessage": "unknown field"}
	default:
		s["additionalProperties"] = false
		return
	}
	wrong := []schema{{"enum": refused}}
	for _, f := range valid {
		wrong = append(wrong, d.define("slip."+f.name, func() schema { return schema{"pattern": slipsOf(f.name)} }))
	}
	s["propertyNames"] = schema{
		"anyOf":        []schema{{"enum": slices.Sorted(maps.Keys(properties))}, {"pattern": anchorKey}, {"not": schema{"anyOf": wrong}}},
		"errorMessage": "this field is misspelt, or does not belong here",
	}
}

// slipsOf returns a pattern of the keys that one slip of a finger makes of a
// name. names.Closest takes all of them for that name, and some more.
func slipsOf(name string) string {
	const anyLetter = "\x00"
	var slips []string
	for i := range len(name) + 1 {
		before, rest := name[:i], name[i:]
		slips = append(slips, before+anyLetter+rest)
		if len(rest) > 0 {
			slips = append(slips, before+rest[1:], before+anyLetter+rest[1:])
		}
		if len(rest) > 1 {
			slips = append(slips, before+rest[1:2]+rest[:1]+rest[2:])
		}
	}
	for i, slip := range slips {
		slips[i] = strings.ReplaceAll(regexp.QuoteMeta(slip), anyLetter, ".")
	}
	return "^(" + strings.Join(slips, "|") + ")$"
}
