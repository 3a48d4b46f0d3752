package api

import (
	"encoding"
	"errors"
	"reflect"
	"slices"
	"strconv"
	"time"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// decoder fills structs from YAML nodes. Unlike the YAML library's decoder, it reports every error
// with its origin, and reads a string as it was typed, so that the tag 1.10 does not become 1.1.
//
// A *yaml.Node field that it fills may point into the document, so copy the node before changing it. A
// struct's field named Origin is set to where the struct was written.
//
// Besides `yaml`, it reads these struct tags:
//
//	is:"required"  the field must be given
//	is:"variant"   the field must be given, and its value is the variant, such as a constraint's type
//	for:"a b"      the field exists only in the variants a and b, of this struct or of one that holds it
type decoder struct {
	*Findings
	tolerant bool   // most unknown fields are only warnings, for formats such as Keel's that ignored them
	variant  string // the value of the nearest enclosing field tagged is:"variant"
}

// Decode fills the struct that target points to from the value at o, as strictly as Keelson's own kinds are read.
func (o Origin) Decode(target any, findings *Findings) { decoder{Findings: findings}.decode(o, target) }

// DecodeInherited is like [Origin.Decode], but for a format inherited from another tool, in which an unknown
// field is only a warning. It decodes value, which is what was written at o with its templates rendered.
func (o Origin) DecodeInherited(value *yaml.Node, target any, findings *Findings) {
	if o.node == nil {
		// The value came from another process or was never in a file, so its lines are not those of o.File.
		value = node.WithoutLines(value)
	}
	o.node = value
	decoder{Findings: findings, tolerant: true}.decode(o, target)
}

// expandDocument expands a document's aliases, and returns the origin of its root. It returns false
// after adding an error.
func expandDocument(file string, root *yaml.Node, findings *Findings) (Origin, bool) {
	expanded, err := node.ExpandShared(root)
	if nodeErr, ok := errors.AsType[*node.Error](err); ok {
		findings.Errorf(Origin{File: file, Line: nodeErr.Line}, "%s", nodeErr.Message)
		return Origin{File: file}, false
	}
	return Origin{File: file, Line: root.Line, node: expanded}, true
}

// envelope has the fields that the documents of all kinds have in common.
type envelope[Spec any] struct {
	APIVersion string `yaml:"apiVersion" is:"required"`
	Kind       string `yaml:"kind" is:"required"`
	Metadata   struct {
		Name        string            `yaml:"name" is:"required"`
		Namespace   string            `yaml:"namespace,omitempty"`
		Labels      map[string]string `yaml:"labels,omitempty"`
		Annotations map[string]string `yaml:"annotations,omitempty"`
	} `yaml:"metadata" is:"required"`
	Spec Spec `yaml:"spec,omitempty"`
}

func (d decoder) decode(at Origin, target any) { d.value(at, reflect.ValueOf(target).Elem()) }

func (d decoder) value(at Origin, v reflect.Value) {
	if node.IsNull(at.node) {
		return
	}
	switch target := v.Addr().Interface().(type) {
	case **yaml.Node:
		*target = at.node
		if !node.IsCanonical(at.node) {
			*target = canonical(at.node, d.variant == ResourceApplication)
		}
		return
	case *Variables:
		if node.IsMap(at.node) {
			*target = d.variablesFromMap(at)
			return
		}
	case *time.Time:
		if d.expectKind(at, yaml.ScalarNode) && target.UnmarshalText([]byte(at.node.Value)) != nil {
			d.Errorf(at, "%q is not a time with a zone; write it like 2026-12-24T17:00:00+01:00", at.node.Value)
		}
		return
	case encoding.TextUnmarshaler:
		if d.expectKind(at, yaml.ScalarNode) {
			if err := target.UnmarshalText([]byte(at.node.Value)); err != nil {
				d.Errorf(at, "%v", err)
			}
		}
		return
	}
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		d.value(at, v.Elem())
	case reflect.Struct:
		if d.expectKind(at, yaml.MappingNode) {
			d.fields(at, v)
		}
	case reflect.Map:
		if d.expectKind(at, yaml.MappingNode) {
			v.Set(reflect.MakeMap(v.Type()))
			for key := range node.Fields(at.node) {
				if entry, ok := d.entry(at.At(key.Value), v.Type().Elem()); ok {
					v.SetMapIndex(reflect.ValueOf(key.Value), entry)
				}
			}
		}
	case reflect.Slice:
		if d.expectKind(at, yaml.SequenceNode) {
			v.Set(reflect.MakeSlice(v.Type(), 0, len(at.node.Content)))
			for i := range at.node.Content {
				if entry, ok := d.entry(at.Item(i), v.Type().Elem()); ok {
					v.Set(reflect.Append(v, entry))
				}
			}
		}
	default:
		if d.expectKind(at, yaml.ScalarNode) {
			d.scalar(at, v)
		}
	}
}

// entry decodes one member of a list or map. It refuses an empty member of a type that needs a value,
// so the list or map never holds a nil pointer.
func (d decoder) entry(at Origin, t reflect.Type) (reflect.Value, bool) {
	v := reflect.New(t).Elem()
	if node.IsNull(at.node) && needsValue(t) {
		d.Errorf(at, "this entry is empty; fill it in or remove it")
		return v, false
	}
	d.value(at, v)
	return v, true
}

var nodeKindNames = map[yaml.Kind]string{
	yaml.ScalarNode: "a single value", yaml.MappingNode: "a mapping of fields", yaml.SequenceNode: "a list",
}

// expectKind reports whether the node at an origin is of a kind, and adds an error if it is not.
func (d decoder) expectKind(at Origin, kind yaml.Kind) bool {
	if at.node.Kind != kind {
		d.Errorf(at, "this must be %s, not %s", nodeKindNames[kind], nodeKindNames[at.node.Kind])
	}
	return at.node.Kind == kind
}

func (d decoder) scalar(at Origin, v reflect.Value) {
	text := at.node.Value
	switch v.Kind() {
	case reflect.Bool:
		tag, value := node.Scalar(&yaml.Node{Value: text})
		if tag != yaml.NodeTagBool {
			d.Errorf(at, "%q is neither true nor false", text)
		}
		v.SetBool(value == "true")
	case reflect.Int:
		i, err := strconv.Atoi(text)
		if err != nil {
			d.Errorf(at, "%q is not a whole number", text)
		}
		v.SetInt(int64(i))
	default:
		v.SetString(text)
	}
}

// fields decodes a mapping into a struct.
func (d decoder) fields(at Origin, v reflect.Value) {
	if origin := v.FieldByName("Origin"); origin.IsValid() {
		*origin.Addr().Interface().(*Origin) = at
	}
	for _, f := range fieldsOf(v.Type()) {
		if f.is != "variant" {
			continue
		}
		d.variant = node.Text(at.node, f.name)
		if why := v.Addr().Interface().(hasVariants).variants().whyRefused(d.variant); why != "" {
			// The variant decides which other fields are valid, so they cannot be checked.
			d.Errorf(at.At(f.name), "%s", why)
			return
		}
	}
	valid := d.validFields(v.Type())
	var misspelt []string // fields that are not also reported as missing
	for key := range node.Fields(at.node) {
		if i := slices.IndexFunc(valid, func(f field) bool { return f.name == key.Value }); i >= 0 {
			d.value(at.At(key.Value), v.FieldByIndex(valid[i].index))
		} else {
			misspelt = append(misspelt, d.reportUnknownKey(at, key.Value, v.Type(), valid))
		}
	}
	for _, f := range valid {
		value := node.Get(at.node, f.name)
		missing := node.IsNull(value) || value.Kind == yaml.ScalarNode && value.Value == ""
		if f.is == "required" && missing && !slices.Contains(misspelt, f.name) {
			d.Errorf(at.At(f.name), "%s is required; add it", f.name)
		}
	}
}
