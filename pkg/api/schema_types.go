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

// patterned is a text type whose syntax a regular expression gives, in the
// part of the language that Go and JavaScript share.
type patterned interface{ pattern() string }

// value follows decoder.value. Null stands for a value that is left out.
func (d describer) value(t reflect.Type) schema {
	switch target := reflect.New(t).Interface().(type) {
	case **yaml.Node:
		return schema{}
	case *Variables:
		value := schema{"anyOf": []schema{d.value(reflect.TypeFor[string]()), d.value(reflect.TypeFor[[]string]())}}
		return schema{"type": []string{"array", "object", "null"}, "items": d.entry(t.Elem()), "additionalProperties": value}
	case *time.Time:
		return text(`^\d{4}-\d\d-\d\dT\d\d?:\d\d:\d\d([.,]\d+)?(Z|[-+]\d\d:\d\d)$`)
	case patterned:
		return text(target.pattern())
	case encoding.TextUnmarshaler:
		return d.value(reflect.TypeFor[string]())
	}
	switch t.Kind() {
	case reflect.Pointer:
		return d.value(t.Elem())
	case reflect.Struct:
		return d.structure(t)
	case reflect.Map:
		return schema{"type": []string{"object", "null"}, "additionalProperties": d.entry(t.Elem())}
	case reflect.Slice:
		return schema{"type": []string{"array", "null"}, "items": d.entry(t.Elem())}
	case reflect.Bool:
		return text(`^([yYnN]|[yY]es|YES|[nN]o|NO|true|True|TRUE|false|False|FALSE|[oO]n|ON|[oO]ff|OFF)$`, "boolean")
	case reflect.Int:
		return text(`^[-+]?\d+$`, "integer")
	}
	// Text is read as it was typed, so 1.10 and true need no quotes.
	return schema{"type": []string{"string", "number", "boolean", "null"}}
}

func (d describer) entry(t reflect.Type) schema {
	if needsValue(t) {
		return given(d.value(t))
	}
	return d.value(t)
}

func (d describer) structure(t reflect.Type) schema {
	fields := fieldsOf(t)
	i := slices.IndexFunc(fields, func(f field) bool { return f.is == "variant" })
	if i < 0 {
		return d.reference(t)
	}
	known := reflect.New(t).Interface().(variants).variants().known
	d.variant = ""
	return d.define(d.nameOf(t), func() schema {
		return choose(fields[i].name, known, func(variant string) schema {
			d.variant = variant
			return d.reference(t)
		})
	})
}

func (d describer) reference(t reflect.Type) schema {
	if t.Name() == "" {
		return d.object(t, false)
	}
	if !varies(t, map[reflect.Type]bool{}) {
		d.variant = ""
	}
	return d.define(d.nameOf(t), func() schema { return d.object(t, false) })
}

func (d describer) nameOf(t reflect.Type) string {
	name := t.Name()
	if d.variant != "" {
		name += "." + names.Clean(d.variant)
	}
	if d.inherited {
		name = "Keel." + name
	}
	return name
}

func (d describer) define(name string, build func() schema) schema {
	if d.definitions[name] == nil {
		d.definitions[name] = true // a type may hold itself
		d.definitions[name] = build()
	}
	return schema{"$ref": "#/definitions/" + name}
}

// varies reports whether a type has, at any depth, a field that depends on a variant.
func varies(t reflect.Type, seen map[reflect.Type]bool) bool {
	if k := t.Kind(); k == reflect.Pointer || k == reflect.Slice || k == reflect.Map {
		return varies(t.Elem(), seen)
	}
	if t.Kind() != reflect.Struct || seen[t] {
		return false
	}
	seen[t] = true
	return slices.ContainsFunc(fieldsOf(t), func(f field) bool {
		return f.is == "variant" || f.variants != nil || varies(t.FieldByIndex(f.index).Type, seen)
	})
}

// words holds the values of the text fields that have only a few.
var words = map[reflect.Type]map[string][]string{
	reflect.TypeFor[Artifact]():       {"tagVersionStrategy": tags.Strategies()},
	reflect.TypeFor[Environment]():    {"onFailure": {OnFailureRollback}},
	reflect.TypeFor[Output]():         {"locks": lockPlaces},
	reflect.TypeFor[ExternalSecret](): {"storeKind": storeKinds},
}

// object follows decoder.fields.
func (d describer) object(t reflect.Type, isRoot bool) schema {
	valid, properties, required := d.valid(t), schema{}, []string{}
	for _, f := range valid {
		s := d.value(t.FieldByIndex(f.index).Type)
		if choices := words[t][f.name]; choices != nil {
			s = schema{"anyOf": []schema{{"enum": choices}, {"type": []string{"string", "null"}, "maxLength": 0}}}
		}
		if f.is == "required" {
			s, required = given(s), append(required, f.name)
		}
		properties[f.name] = s
	}
	s := schema{"type": []string{"object", "null"}, "properties": properties, "required": required}
	d.otherKeys(s, t, valid, isRoot)
	return s
}

func (Version) pattern() string {
	return `^([^\s\x00-\x1f\x7f]+)@([a-z0-9]+:[0-9a-f]{64,}|[0-9a-f]{40}|[0-9a-f]{64})$`
}

func (Duration) pattern() string {
	anyCase := strings.NewReplacer("(?i)", "", "P", "[Pp]", "W", "[Ww]", "D", "[Dd]", "T", "[Tt]", "H", "[Hh]", "M", "[Mm]", "S", "[Ss]")
	return shortDuration.String() + "|" + anyCase.Replace(isoDuration.String())
}
