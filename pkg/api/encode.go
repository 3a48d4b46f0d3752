package api

import (
	"encoding"
	"fmt"
	"reflect"
	"time"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// encode returns the document of a kind, marked so that kpt and kustomize never apply it.
func encode[Spec any](kind, name string, spec Spec) (*yaml.Node, error) {
	wrapped := envelope[Spec]{APIVersion: APIVersion, Kind: kind, Spec: spec}
	wrapped.Metadata.Name = name
	wrapped.Metadata.Annotations = map[string]string{AnnotationLocalConfig: "true"}
	var e encoder
	root := e.value(reflect.ValueOf(wrapped))
	if e.err != nil {
		return nil, fmt.Errorf("encoding %s %s: %w", kind, name, e.err)
	}
	return root, nil
}

// encoder turns a value into canonical nodes, following its yaml tags. The YAML library gives the same
// nodes, but slowly: it prints the value and parses the text again.
type encoder struct{ err error }

func (e *encoder) value(v reflect.Value) *yaml.Node {
	if v.Kind() == reflect.Pointer && !v.IsNil() {
		v = v.Elem()
	}
	if v.Type().Implements(reflect.TypeFor[encoding.TextMarshaler]()) && v.Kind() != reflect.Pointer {
		if text, err := v.Interface().(encoding.TextMarshaler).MarshalText(); err == nil {
			return e.value(reflect.ValueOf(string(text)))
		}
		return e.byLibrary(v.Interface())
	}
	switch v.Kind() {
	case reflect.Struct:
		return e.fields(v)
	case reflect.Map:
		return e.entries(v)
	case reflect.Slice:
		list := node.Seq()
		for _, item := range v.Seq2() {
			list.Content = append(list.Content, e.value(item))
		}
		return list
	case reflect.Bool:
		return node.From(v.Bool())
	case reflect.Int:
		return node.From(v.Int())
	case reflect.String:
		if utf8.ValidString(v.String()) {
			return node.String(v.String())
		}
	}
	return e.byLibrary(v.Interface())
}

func (e *encoder) fields(v reflect.Value) *yaml.Node {
	mapping := node.Map()
	for _, f := range fieldsOf(v.Type()) {
		if value := v.FieldByIndex(f.index); !f.omitEmpty || !isEmpty(value) {
			mapping.Content = append(mapping.Content, node.String(f.name), e.value(value))
		}
	}
	return mapping
}

// entries encodes a map. It has the library encode the keys alone, to get the library's order, in
// which eu2 comes before eu10. A single key needs no order, which saves that call.
func (e *encoder) entries(v reflect.Value) *yaml.Node {
	values := map[string]reflect.Value{}
	keys := map[string]int{}
	mapping := node.Map()
	for key, value := range v.Seq2() {
		values[key.String()] = value
		keys[key.String()] = 0
		mapping = node.Map(key.String(), nil)
	}
	if len(keys) > 1 {
		mapping = e.byLibrary(keys)
	}
	for i := 0; i < len(mapping.Content); i += 2 {
		value, found := values[mapping.Content[i].Value]
		if !found {
			return e.byLibrary(v.Interface()) // the library spells this key differently
		}
		mapping.Content[i+1] = e.value(value)
	}
	return mapping
}

func (e *encoder) byLibrary(value any) *yaml.Node {
	var n yaml.Node
	if err := n.Encode(value); err != nil {
		e.err = err
	}
	return node.Canonical(&n)
}

// isEmpty reports whether the YAML library would leave out a value that is tagged omitempty.
func isEmpty(v reflect.Value) bool {
	switch {
	case v.Kind() == reflect.Map || v.Kind() == reflect.Slice:
		return v.Len() == 0
	case v.Type() == reflect.TypeFor[time.Time]():
		return v.Interface().(time.Time).IsZero()
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			if v.Type().Field(i).IsExported() && !isEmpty(v.Field(i)) {
				return false
			}
		}
		return true
	}
	return v.IsZero()
}
