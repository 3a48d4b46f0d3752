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

// decoder fills structs from nodes. Unlike the YAML library's, it reports every
// fault with its place, and reads a string as it was typed, so that the tag
// 1.10 does not become 1.1.
//
// A *yaml.Node that it fills in may be the document's own, so copy it to change it.
//
// Beside `yaml`, it reads these struct tags:
//
//	is:"required"  the field must be given
//	is:"variant"   required, and its value selects among the fields tagged `for`
//	for:"a b"      the field exists only in these variants, also further down
type decoder struct {
	*Findings
	inherited bool // the document is in Keel's format, which ignores unknown fields
	variant   string
}

// document expands a document's aliases, and returns the origin of its root.
func document(file string, root *yaml.Node, findings *Findings) (Origin, bool) {
	expanded, err := node.ExpandShared(root)
	var fault *node.Error
	if errors.As(err, &fault) {
		findings.Errorf(Origin{File: file, Line: fault.Line}, "%s", fault.Message)
		return Origin{File: file}, false
	}
	return Origin{File: file, Line: root.Line, node: expanded}, true
}

// envelope is what all kinds have in common.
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
		if *target = at.node; !node.IsCanonical(at.node) {
			*target = canonical(at.node, d.variant == ResourceApplication)
		}
		return
	case *Variables:
		if node.IsMap(at.node) {
			*target = d.variablesFromMap(at)
			return
		}
	case *time.Time:
		if d.is(at, yaml.ScalarNode) && target.UnmarshalText([]byte(at.node.Value)) != nil {
			d.Errorf(at, "%q is not a time with a zone; write it like 2026-12-24T17:00:00+01:00", at.node.Value)
		}
		return
	case encoding.TextUnmarshaler:
		if d.is(at, yaml.ScalarNode) {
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
		if d.is(at, yaml.MappingNode) {
			d.fields(at, v)
		}
	case reflect.Map:
		if d.is(at, yaml.MappingNode) {
			v.Set(reflect.MakeMap(v.Type()))
			for key := range node.Fields(at.node) {
				if entry, ok := d.entry(at.At(key.Value), v.Type().Elem()); ok {
					v.SetMapIndex(reflect.ValueOf(key.Value), entry)
				}
			}
		}
	case reflect.Slice:
		if d.is(at, yaml.SequenceNode) {
			v.Set(reflect.MakeSlice(v.Type(), 0, len(at.node.Content)))
			for i := range at.node.Content {
				if entry, ok := d.entry(at.Item(i), v.Type().Elem()); ok {
					v.Set(reflect.Append(v, entry))
				}
			}
		}
	default:
		if d.is(at, yaml.ScalarNode) {
			d.scalar(at, v)
		}
	}
}

// entry decodes one member of a list or map, which is then never a nil pointer.
func (d decoder) entry(at Origin, t reflect.Type) (reflect.Value, bool) {
	v := reflect.New(t).Elem()
	if node.IsNull(at.node) && needsValue(t) {
		d.Errorf(at, "this entry is empty; fill it in or remove it")
		return v, false
	}
	d.value(at, v)
	return v, true
}

var shapes = map[yaml.Kind]string{
	yaml.ScalarNode: "a single value", yaml.MappingNode: "a mapping of fields", yaml.SequenceNode: "a list",
}

func (d decoder) is(at Origin, kind yaml.Kind) bool {
	if at.node.Kind != kind {
		d.Errorf(at, "this must be %s, not %s", shapes[kind], shapes[at.node.Kind])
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

func (d decoder) fields(at Origin, v reflect.Value) {
	if origin := v.FieldByName("Origin"); origin.IsValid() {
		*origin.Addr().Interface().(*Origin) = at
	}
	for _, f := range fieldsOf(v.Type()) {
		if f.is != "variant" {
			continue
		}
		d.variant = node.Text(at.node, f.name)
		if why := v.Addr().Interface().(variants).variants().refuse(d.variant); why != "" {
			// Which other fields are right depends on this one.
			d.Errorf(at.At(f.name), "%s", why)
			return
		}
	}
	valid := d.valid(v.Type())
	var meant []string
	for key := range node.Fields(at.node) {
		if i := slices.IndexFunc(valid, func(f field) bool { return f.name == key.Value }); i >= 0 {
			d.value(at.At(key.Value), v.FieldByIndex(valid[i].index))
		} else {
			meant = append(meant, d.unknown(at, key.Value, v.Type(), valid))
		}
	}
	for _, f := range valid {
		value := node.Get(at.node, f.name)
		missing := node.IsNull(value) || value.Kind == yaml.ScalarNode && value.Value == ""
		if f.is == "required" && missing && !slices.Contains(meant, f.name) {
			d.Errorf(at.At(f.name), "%s is required; add it", f.name)
		}
	}
}
