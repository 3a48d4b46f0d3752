package api

import (
	"maps"
	"reflect"
	"slices"
)

// schema is a JSON Schema of draft 7, which every editor reads.
type schema = map[string]any

// documentTypes has the type into which each kind is decoded.
var documentTypes = map[string]reflect.Type{
	KindConfig:           reflect.TypeFor[envelope[DeliveryConfig]](),
	KindLock:             reflect.TypeFor[envelope[lockSpec]](),
	KindPlatform:         reflect.TypeFor[envelope[Platform]](),
	KindSealedCredential: reflect.TypeFor[sealedDocument](),
	KindPlugin:           reflect.TypeFor[envelope[Plugin]](),
	KindRender:           reflect.TypeFor[envelope[Render]](),
}

// Schemas returns JSON Schemas, ready for encoding/json. There is one under the name of each kind,
// "Keel" for a bare config, and "any" for a document that may be any of these. A schema checks a
// document's shape, but not what its values refer to.
func Schemas() map[string]map[string]any {
	all := map[string]schema{}
	add := func(name, title string, build func(schemaBuilder) schema) {
		b := schemaBuilder{definitions: schema{}}
		s := build(b)
		s["$schema"] = "http://json-schema.org/draft-07/schema#"
		s["title"] = title
		s["definitions"] = b.definitions
		all[name] = s
	}
	for kind := range documentTypes {
		add(kind, kind+" of "+APIVersion, func(b schemaBuilder) schema { return b.kind(kind) })
	}
	add("Keel", "A delivery config in Keel's bare form", schemaBuilder.bareConfig)
	add("any", "Any of Keelson's documents", func(b schemaBuilder) schema {
		s := switchOn("kind", slices.Sorted(maps.Keys(documentTypes)), b.kind)
		delete(s, "required") // a document without a kind is a bare config
		s["if"] = schema{"required": []string{"kind"}}
		s["else"] = b.bareConfig()
		return s
	})
	return all
}

// schemaBuilder makes the schemas of what its decoder would accept. Its methods mirror the decoder's,
// and take the tolerance and the current variant from it.
type schemaBuilder struct {
	decoder
	definitions schema
}

func (b schemaBuilder) bareConfig() schema {
	b.tolerant = true
	s := b.object(reflect.TypeFor[DeliveryConfig](), false)
	s["type"] = "object"
	return s
}

func (b schemaBuilder) kind(kind string) schema {
	build := func(b schemaBuilder) schema {
		s := b.object(documentTypes[kind], true)
		properties := s["properties"].(schema)
		s["type"] = "object"
		properties["apiVersion"] = schema{"const": APIVersion}
		properties["kind"] = schema{"const": kind}
		if kind == KindConfig || kind == KindLock {
			s["required"] = append(s["required"].([]string), "spec")
			properties["spec"] = nonEmpty(properties["spec"].(schema))
		}
		return s
	}
	if kind != KindConfig {
		return build(b)
	}
	tolerantBuilder := b
	tolerantBuilder.tolerant = true
	annotated := objectWith("metadata", objectWith("annotations", objectWith(AnnotationUnknownFields, schema{"const": "warn"})))
	return schema{"if": annotated, "then": build(tolerantBuilder), "else": build(b)}
}

// switchOn returns a schema in which the value of one field selects the schema of the whole object.
func switchOn(field string, values []string, build func(value string) schema) schema {
	var cases []schema
	for _, value := range values {
		cases = append(cases, schema{"if": objectWith(field, schema{"const": value}), "then": build(value)})
	}
	s := objectWith(field, schema{"enum": values})
	s["allOf"] = cases
	return s
}

func objectWith(field string, value schema) schema {
	return schema{"type": "object", "required": []string{field}, "properties": schema{field: value}}
}

// nonEmpty returns a schema like s that refuses null and "".
func nonEmpty(s schema) schema {
	return schema{"allOf": []schema{s}, "not": schema{"enum": []any{nil, ""}}}
}

// textMatching returns the schema of a string that matches a pattern. It also allows null and the
// other JSON types named.
func textMatching(pattern string, otherTypes ...string) schema {
	return schema{"type": append(otherTypes, "string", "null"), "pattern": pattern}
}
