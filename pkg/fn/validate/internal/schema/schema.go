// Package schema checks objects against the schemas of Kubernetes, of Flux and
// of CustomResourceDefinitions, as the API server does under server-side apply.
package schema

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"sync"
)

// Schema is the part of an OpenAPI schema that validation reads. It is safe for
// concurrent use.
type Schema struct {
	Ref    string `json:"$ref"` // the name of a block in the embedded data
	Type   string `json:"type"`
	Format string `json:"format"`

	Properties map[string]*Schema `json:"properties"`
	Additional *Schema            `json:"-"`
	// RawAdditional is a schema or a bool.
	RawAdditional json.RawMessage `json:"additionalProperties"`
	Items         *Schema         `json:"items"`
	Required      []string        `json:"required"`
	Default       any             `json:"default"`
	Nullable      bool            `json:"nullable"`

	Enum             []any    `json:"enum"`
	Pattern          string   `json:"pattern"`
	Minimum          *float64 `json:"minimum"`
	Maximum          *float64 `json:"maximum"`
	ExclusiveMinimum bool     `json:"exclusiveMinimum"`
	ExclusiveMaximum bool     `json:"exclusiveMaximum"`
	MinLength        int      `json:"minLength"`
	MaxLength        *int     `json:"maxLength"`
	MinItems         int      `json:"minItems"`
	MaxItems         *int     `json:"maxItems"`
	MinProperties    int      `json:"minProperties"`
	MaxProperties    *int     `json:"maxProperties"`

	AllOf []*Schema `json:"allOf"`
	AnyOf []*Schema `json:"anyOf"`
	OneOf []*Schema `json:"oneOf"`
	// Not and MultipleOf are not checked, but a branch that has one may fail on it.
	Not        any `json:"not"`
	MultipleOf any `json:"multipleOf"`

	IntOrString     bool     `json:"x-kubernetes-int-or-string"`
	PreserveUnknown bool     `json:"x-kubernetes-preserve-unknown-fields"`
	Embedded        bool     `json:"x-kubernetes-embedded-resource"`
	ListType        string   `json:"x-kubernetes-list-type"`
	ListKeys        []string `json:"x-kubernetes-list-map-keys"`
	// StatusSubresource is Keelson's own keyword. It marks the schema of a kind whose status server-side apply ignores.
	StatusSubresource bool `json:"statusSubresource"`
	// Unsigned is also Keelson's own keyword. It marks an int32 that the server refuses if negative.
	Unsigned bool `json:"unsigned"`

	traits
	// onlyRequires marks a branch that says nothing but which fields must be there.
	onlyRequires bool
	pattern      func() *regexp.Regexp // compiles Pattern on first use
	target       func() *Schema        // loads the schema that Ref names on first use
}

// traits are handed down from a schema to those within it.
type traits struct {
	// custom is set for a custom resource, which the server validates by its schema. A built-in kind is
	// decoded into Go types instead, which take null and "" as absent.
	custom bool
	// open allows unknown fields. Server-side apply allows them everywhere below a field that preserves them.
	open bool
	// ignored is set where the server checks the types, and then drops the value.
	ignored bool
}

// resolved follows a reference, so that only the types in use are ever parsed.
func (s *Schema) resolved() *Schema {
	if s.target != nil {
		return s.target()
	}
	return s
}

// compile parses a schema from JSON. If custom is set, the schema must describe a whole custom resource.
func compile(text []byte, custom bool) (*Schema, error) {
	s := new(Schema)
	if err := json.Unmarshal(text, s); err != nil {
		return nil, err
	}
	if custom {
		s.addObjectFields()
	}
	return s, s.prepare(traits{custom: custom}, s)
}

// addObjectFields declares apiVersion, kind and metadata, which every object has and a CRD need not list.
func (s *Schema) addObjectFields() {
	if len(s.Properties) == 0 {
		s.PreserveUnknown = true
		s.Properties = map[string]*Schema{}
	}
	s.Properties["apiVersion"], s.Properties["kind"] = &Schema{Type: "string"}, &Schema{Type: "string"}
	s.Properties["metadata"] = &Schema{Ref: "metadata"}
}

// prepare fills in the derived fields of s and of the schemas within it. shape is the schema that declares the
// value's fields and defaults: s itself, except in a branch of allOf, anyOf or oneOf, where it lies outside the branch.
func (s *Schema) prepare(t traits, shape *Schema) error {
	if s == nil {
		return nil
	}
	if shape == nil {
		shape = new(Schema)
	}
	if s.Ref != "" {
		if kubernetes.index().blocks[s.Ref] == nil {
			return fmt.Errorf("$ref names %s, which is not known", s.Ref)
		}
		s.target = sync.OnceValue(func() *Schema { return kubernetes.load(s.Ref).resolved() })
		return nil
	}
	if s.Embedded {
		s.addObjectFields()
		s.Required = append(s.Required, "apiVersion", "kind")
	}
	if len(s.RawAdditional) > 0 && s.RawAdditional[0] == '{' {
		if err := json.Unmarshal(s.RawAdditional, &s.Additional); err != nil {
			return err
		}
	}
	t.open = t.open || s.PreserveUnknown
	s.traits = t
	s.open = t.open || len(s.Properties) == 0 || string(s.RawAdditional) == "true"
	s.RawAdditional = nil
	if s.Pattern != "" {
		s.pattern = sync.OnceValue(func() *regexp.Regexp {
			pattern, _ := regexp.Compile(s.Pattern) // The server refuses a CRD with a bad one.
			return pattern
		})
	}
	if t.custom {
		// The server fills in the defaults before it validates.
		s.Nullable = s.Nullable || shape.Nullable || shape.Default != nil
		for name, field := range shape.Properties {
			if field != nil && (field.Default != nil || name == "status" && shape.StatusSubresource) {
				s.Required = slices.DeleteFunc(s.Required, func(required string) bool { return required == name })
				s.MinProperties = 0
			}
		}
	}
	return s.prepareChildren(t, shape)
}

func (s *Schema) prepareChildren(t traits, shape *Schema) error {
	for name, field := range s.Properties {
		if field == nil {
			return fmt.Errorf("the property %s has no schema", name)
		}
		within := t
		within.ignored = t.ignored || name == "status" && shape.StatusSubresource
		if err := field.prepare(within, shape.Properties[name]); err != nil {
			return err
		}
	}
	if err := s.Additional.prepare(t, shape.Additional); err != nil {
		return err
	}
	if err := s.Items.prepare(t, shape.Items); err != nil {
		return err
	}
	t.open = true
	for _, branch := range slices.Concat(s.AllOf, s.AnyOf, s.OneOf) {
		if branch == nil {
			return errors.New("allOf, anyOf or oneOf has an empty entry")
		}
		branch.onlyRequires = branch.Required != nil && reflect.DeepEqual(branch, &Schema{Required: branch.Required})
		if err := branch.prepare(t, shape); err != nil {
			return err
		}
	}
	return nil
}
