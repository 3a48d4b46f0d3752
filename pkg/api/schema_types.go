package api

import (
	"encoding"
	"reflect"
	"slices"
	"strings"
	"time"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/base/tags"
)

// patterned is a type that is written as text, and whose syntax a regular expression describes. The
// expression must mean the same in Go and in JavaScript.
type patterned interface{ pattern() string }

// value returns the schema of what decoder.value accepts for a type. Null is allowed, since it reads
// as a value that is left out.
func (b schemaBuilder) value(t reflect.Type) schema {
	switch target := reflect.New(t).Interface().(type) {
	case **yaml.Node:
		return schema{}
	case *Variables:
		value := schema{"anyOf": []schema{b.value(reflect.TypeFor[string]()), b.value(reflect.TypeFor[[]string]())}}
		return schema{"type": []string{"array", "object", "null"}, "items": b.entry(t.Elem()), "additionalProperties": value}
	case *time.Time:
		return textMatching(`^\d{4}-\d\d-\d\dT\d\d?:\d\d:\d\d([.,]\d+)?(Z|[-+]\d\d:\d\d)$`)
	case patterned:
		return textMatching(target.pattern())
	case encoding.TextUnmarshaler:
		return b.value(reflect.TypeFor[string]())
	}
	switch t.Kind() {
	case reflect.Pointer:
		return b.value(t.Elem())
	case reflect.Struct:
		return b.structure(t)
	case reflect.Map:
		return schema{"type": []string{"object", "null"}, "additionalProperties": b.entry(t.Elem())}
	case reflect.Slice:
		return schema{"type": []string{"array", "null"}, "items": b.entry(t.Elem())}
	case reflect.Bool:
		return textMatching(`^([yYnN]|[yY]es|YES|[nN]o|NO|true|True|TRUE|false|False|FALSE|[oO]n|ON|[oO]ff|OFF)$`, "boolean")
	case reflect.Int:
		return textMatching(`^[-+]?\d+$`, "integer")
	}
	// Text is read as it was typed, so 1.10 and true need no quotes.
	return schema{"type": []string{"string", "number", "boolean", "null"}}
}

func (b schemaBuilder) entry(t reflect.Type) schema {
	if needsValue(t) {
		return nonEmpty(b.value(t))
	}
	return b.value(t)
}

// structure returns the schema of a struct. If the struct has variants, the schema has a case for each.
func (b schemaBuilder) structure(t reflect.Type) schema {
	fields := fieldsOf(t)
	i := slices.IndexFunc(fields, func(f field) bool { return f.is == "variant" })
	if i < 0 {
		return b.structRef(t)
	}
	known := reflect.New(t).Interface().(hasVariants).variants().known
	b.variant = ""
	return b.define(b.definitionName(t), func() schema {
		return switchOn(fields[i].name, known, func(variant string) schema {
			b.variant = variant
			return b.structRef(t)
		})
	})
}

// structRef returns a $ref to the schema of a struct in the current variant. A struct without a name
// is described in place.
func (b schemaBuilder) structRef(t reflect.Type) schema {
	if t.Name() == "" {
		return b.object(t, false)
	}
	if !dependsOnVariant(t, map[reflect.Type]bool{}) {
		b.variant = "" // all variants share one definition
	}
	return b.define(b.definitionName(t), func() schema { return b.object(t, false) })
}

func (b schemaBuilder) definitionName(t reflect.Type) string {
	name := t.Name()
	if b.variant != "" {
		name += "." + names.Clean(b.variant)
	}
	if b.tolerant {
		name = "Keel." + name
	}
	return name
}

// define returns a $ref to the named definition, which it builds on first use.
func (b schemaBuilder) define(name string, build func() schema) schema {
	if b.definitions[name] == nil {
		b.definitions[name] = true // a placeholder, which ends the recursion if a type contains itself
		b.definitions[name] = build()
	}
	return schema{"$ref": "#/definitions/" + name}
}

// dependsOnVariant reports whether a type has, at any depth, a field that selects a variant or belongs
// to only some.
func dependsOnVariant(t reflect.Type, seen map[reflect.Type]bool) bool {
	if k := t.Kind(); k == reflect.Pointer || k == reflect.Slice || k == reflect.Map {
		return dependsOnVariant(t.Elem(), seen)
	}
	if t.Kind() != reflect.Struct || seen[t] {
		return false
	}
	seen[t] = true
	return slices.ContainsFunc(fieldsOf(t), func(f field) bool {
		return f.is == "variant" || f.variants != nil || dependsOnVariant(t.FieldByIndex(f.index).Type, seen)
	})
}

// enumValues has, for each struct, the string fields that take one of a few values, and those values.
var enumValues = map[reflect.Type]map[string][]string{
	reflect.TypeFor[Artifact]():       {"tagVersionStrategy": tags.Strategies()},
	reflect.TypeFor[Environment]():    {"onFailure": {OnFailureRollback}},
	reflect.TypeFor[Output]():         {"locks": lockLocations},
	reflect.TypeFor[ExternalSecret](): {"storeKind": storeKinds},
}

// object returns the schema of what decoder.fields accepts for a struct.
func (b schemaBuilder) object(t reflect.Type, isRoot bool) schema {
	valid := b.validFields(t)
	properties := schema{}
	required := []string{}
	for _, f := range valid {
		s := b.value(t.FieldByIndex(f.index).Type)
		if choices := enumValues[t][f.name]; choices != nil {
			s = schema{"anyOf": []schema{{"enum": choices}, {"type": []string{"string", "null"}, "maxLength": 0}}}
		}
		if f.is == "required" {
			s = nonEmpty(s)
			required = append(required, f.name)
		}
		properties[f.name] = s
	}
	s := schema{"type": []string{"object", "null"}, "properties": properties, "required": required}
	b.describeUnknownKeys(s, t, valid, isRoot)
	return s
}

func (Version) pattern() string {
	return `^([^\s\x00-\x1f\x7f]+)@([a-z0-9]+:[0-9a-f]{64,}|[0-9a-f]{40}|[0-9a-f]{64})$`
}

func (Duration) pattern() string {
	// JavaScript has no (?i), so each letter is given in both cases.
	anyCase := strings.NewReplacer("(?i)", "", "P", "[Pp]", "W", "[Ww]", "D", "[Dd]", "T", "[Tt]", "H", "[Hh]", "M", "[Mm]", "S", "[Ss]")
	return shortDuration.String() + "|" + anyCase.Replace(isoDuration.String())
}
