package api

import (
	"encoding"
	"reflect"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// field is a struct field as its tags describe it.
type field struct {
	name      string   // the key in YAML
	index     []int    // for reflect's FieldByIndex
	is        string   // "required", "variant" or ""
	variants  []string // nil for a field that all variants have
	omitEmpty bool
}

var fieldCache sync.Map // reflect.Type to []field

// fieldsOf returns the fields of a struct that have a key in YAML, including those of embedded structs.
func fieldsOf(t reflect.Type) []field {
	if cached, ok := fieldCache.Load(t); ok {
		return cached.([]field)
	}
	var fields []field
	for _, f := range reflect.VisibleFields(t) {
		name, options, _ := strings.Cut(f.Tag.Get("yaml"), ",")
		if name == "" || name == "-" {
			continue
		}
		var variants []string
		if tag := f.Tag.Get("for"); tag != "" {
			variants = strings.Fields(tag)
		}
		fields = append(fields, field{name, f.Index, f.Tag.Get("is"), variants, strings.Contains(options, "omitempty")})
	}
	fieldCache.Store(t, fields)
	return fields
}

type typeInVariant struct {
	reflect.Type
	variant string
}

var validFieldCache sync.Map // typeInVariant to []field

// validFields returns the fields that a struct has in the current variant.
func (d decoder) validFields(t reflect.Type) []field {
	if cached, ok := validFieldCache.Load(typeInVariant{t, d.variant}); ok {
		return cached.([]field)
	}
	fields := slices.DeleteFunc(slices.Clone(fieldsOf(t)), func(f field) bool {
		return f.variants != nil && !slices.Contains(f.variants, d.variant)
	})
	validFieldCache.Store(typeInVariant{t, d.variant}, fields)
	return fields
}

// needsValue reports whether an empty list or map entry of this type is an error. That is so where the
// zero value is unusable: for a pointer, a type with its own syntax, or a struct with a required
// field.
func needsValue(t reflect.Type) bool {
	return t.Kind() == reflect.Pointer || reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]()) ||
		t.Kind() == reflect.Struct && slices.ContainsFunc(fieldsOf(t), func(f field) bool { return f.is != "" })
}

// ignoredKeelFields has, for each struct, the fields of Keel's format that have no effect here, and the reason.
var ignoredKeelFields = map[reflect.Type]map[string]string{
	reflect.TypeFor[DeliveryConfig](): {
		"serviceAccount": "it names a Spinnaker identity, and Flux applies with its own",
		"metadata":       "it was Spinnaker's bookkeeping",
	},
	reflect.TypeFor[Environment](): {
		"metadata":   "it was Spinnaker's bookkeeping",
		"postDeploy": "its actions were for machine images and JARs",
	},
	reflect.TypeFor[Locations](): {
		"regions": "an account is one cluster",
		"vpc":     "an account is one cluster",
		"subnet":  "an account is one cluster",
	},
	reflect.TypeFor[Resource]():     {"metadata": "the application goes under spec.metadata"},
	reflect.TypeFor[Notification](): {"display": "every message is one line"},
	reflect.TypeFor[From]():         {"pullRequestOnly": "it needs Spinnaker's build metadata"},
}

// whereFieldsBelong has the fields that decide what is deployed and when, with their proper parents.
// Anywhere else, such a field is probably indented wrongly. That is always an error, even for a
// tolerant decoder, since a mere warning could let a gate go missing.
var whereFieldsBelong = map[string]string{
	"constraints":   "an environment",
	"verifyWith":    "an environment, or the config",
	"preDeploy":     "an environment, or the config",
	"patches":       "an environment",
	"only":          "an entry of the config's own resources or checks, beside its kind or type",
	"except":        "an entry of the config's own resources or checks, beside its kind or type",
	"templated":     "a resource",
	"promoteConfig": "the config",
	"onFailure":     "an environment",
	"resources":     "an environment, or the config",
	"locations":     "an environment, or in a resource's spec",
	"environments":  "the config",
	"artifacts":     "the config",
	"together":      "the config",
	"container":     "a resource's spec",
	"artifactSpec":  "the spec of a k8s/kustomize@v1 or k8s/helm@v1 resource",
	"template":      "a resource's spec",
	"retired":       "a config, environment or resource",
}

// reportUnknownKey adds the finding for a key that is not a valid field of the struct t. If the key looks
// like a misspelling, it returns the name of the field that was meant.
func (d decoder) reportUnknownKey(parent Origin, key string, t reflect.Type, valid []field) (meant string) {
	at := parent.At(key)
	choices := make([]string, len(valid))
	for i, f := range valid {
		choices[i] = f.name
	}
	if why, known := ignoredKeelFields[t][key]; known {
		if empty := node.IsNull(at.node) || at.node.Kind != yaml.ScalarNode && len(at.node.Content) == 0; !empty {
			d.Warnf(at, "%s has no effect here (%s); remove it", key, why)
		}
		return ""
	}
	meant = names.Closest(key, choices)
	topLevel := t == reflect.TypeFor[DeliveryConfig]() || parent.Field == ""
	ofOtherVariant := slices.ContainsFunc(fieldsOf(t), func(f field) bool { return f.name == key })
	isAnchor := at.node != nil && at.node.Anchor != ""
	switch {
	case topLevel && holdsAnchors(at.node), isAnchor && meant == "" && whereFieldsBelong[key] == "":
		// The key is there only to define YAML anchors.
	case whereFieldsBelong[key] != "":
		d.Errorf(at, "%s cannot stand here; it belongs in %s", key, whereFieldsBelong[key])
	case ofOtherVariant && d.tolerant && t != reflect.TypeFor[Constraint]():
		d.Warnf(at, "%s has no effect on %s; remove it", key, d.variant)
	case ofOtherVariant:
		d.Errorf(at, "%s does not apply to %s; remove it", key, d.variant)
	case meant != "":
		d.Errorf(at, "unknown field %q; did you mean %s?", key, meant)
		return meant
	case d.tolerant:
		d.Warnf(at, "unknown field %q is ignored; remove it", key)
	default:
		d.Errorf(at, "unknown field %q; the fields here are: %s", key, strings.Join(choices, ", "))
	}
	return ""
}

// holdsAnchors reports whether n, or any value below it, defines a YAML anchor.
func holdsAnchors(n *yaml.Node) bool {
	if n == nil || n.Anchor != "" {
		return n != nil
	}
	children := slices.Clone(node.Items(n))
	for _, value := range node.Fields(n) {
		children = append(children, value)
	}
	return slices.ContainsFunc(children, holdsAnchors)
}
