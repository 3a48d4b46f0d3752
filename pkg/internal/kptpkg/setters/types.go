package setters

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/kube-openapi/pkg/validation/validate"
	"sigs.k8s.io/kustomize/kyaml/openapi"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

const intOrString = "int-or-string"

// The tags that a value of each OpenAPI type may have, if it is not a string.
var tagsOf = map[string][]string{
	"integer":   {yaml.NodeTagInt},
	"number":    {yaml.NodeTagInt, yaml.NodeTagFloat},
	"boolean":   {yaml.NodeTagBool},
	intOrString: {yaml.NodeTagInt},
}

var typeAliases = map[string]string{"int": "integer", "bool": "boolean"}

// tagFor decides what text is in a field. What Kubernetes demands there counts
// first, then the setter's declared type, then what the field held before.
func (s *scope) tagFor(f *field, path []string, former *yaml.Node, text, declared string) string {
	tag, _ := node.Scalar(&yaml.Node{Value: text})
	formerTag, _ := node.Scalar(former)
	if tag == yaml.NodeTagString && formerTag == yaml.NodeTagString {
		return tag // the usual case, which spares loading the schemas
	}
	demanded := kubernetesType(f.root, path)
	kind := cmp.Or(demanded, typeAliases[declared], declared)
	if kind == "" {
		switch {
		case formerTag == yaml.NodeTagBool, formerTag == yaml.NodeTagNull && (text == "true" || text == "false"):
			kind = "boolean"
		case formerTag != yaml.NodeTagString:
			kind = "number"
		}
	}
	if slices.Contains(tagsOf[kind], tag) {
		return tag
	}
	// A template may yet give it the right type.
	if tagsOf[demanded] != nil && demanded != intOrString && !strings.Contains(text, "{{") {
		s.fail(f.place, "%s must be of type %s, which %q is not; correct the variable %s",
			strings.Join(path, "."), demanded, text, cmp.Or(f.name, f.whole(), f.pattern))
	}
	return yaml.NodeTagString
}

// kubernetesType returns the OpenAPI type of a field, or "" if it is not known.
func kubernetesType(root *yaml.Node, path []string) string {
	// These hold strings also where a custom resource embeds them.
	for _, end := range [][]string{
		{"labels", "*"}, {"annotations", "*"}, {"matchLabels", "*"}, {"nodeSelector", "*"},
		{"metadata", "name"}, {"metadata", "namespace"}, {"env", anyItem, "value"}, {"args", anyItem}, {"command", anyItem},
	} {
		if len(path) >= len(end) && slices.EqualFunc(path[len(path)-len(end):], end, func(a, b string) bool { return a == b || b == "*" }) {
			return "string"
		}
	}
	if !kube.BuiltIn(kube.Identify(root).Group) {
		return ""
	}
	schema := openapi.SchemaForResourceType(yaml.TypeMeta{APIVersion: node.Text(root, "apiVersion"), Kind: node.Text(root, "kind")})
	for _, step := range path {
		if schema == nil {
			return ""
		}
		if step == anyItem {
			schema = schema.Elements()
		} else {
			schema = schema.Field(step)
		}
	}
	switch {
	case schema == nil || schema.Schema == nil || len(schema.Schema.Type) != 1:
		return ""
	case schema.Schema.Format == intOrString:
		return intOrString
	}
	return schema.Schema.Type[0]
}

// validate checks a variable against the OpenAPI constraints of its definition.
func (s *scope) validate(st *setter) {
	at := s.inKptfile(st.definition)
	constraints := node.Canonical(st.definition)
	node.Delete(constraints, "x-k8s-cli")
	for _, n := range []*yaml.Node{node.Get(constraints, "type"), node.Get(constraints, "items", "type")} {
		if n != nil {
			n.Value = cmp.Or(typeAliases[n.Value], n.Value)
		}
	}
	var schema spec.Schema
	text, err := yaml.NewRNode(constraints).MarshalJSON()
	if err == nil {
		err = json.Unmarshal(text, &schema)
	}
	if err != nil || strings.Contains(string(text), `"$ref":`) { // the validator panics on a reference
		s.fail(at, "the constraints of the setter %s are not an OpenAPI schema without $ref; correct them", st.Name)
		return
	}
	value := typed(st.text(), constraints)
	if st.IsList {
		list := []any{}
		for _, item := range st.List {
			list = append(list, typed(item, node.Get(constraints, "items")))
		}
		value = list
	}
	for _, err := range validate.NewSchemaValidator(&schema, nil, st.Name, strfmt.Default).Validate(value).Errors {
		s.fail(at, "the variable %s; give it a value that this definition allows", strings.Replace(err.Error(), " in body ", " ", 1))
	}
}

// typed reads text as the type that constraints name or imply, if it is one.
func typed(text string, constraints *yaml.Node) any {
	kind := node.Text(constraints, "type")
	tag, spelling := node.Scalar(&yaml.Node{Value: text})
	if kind == "" && cmp.Or(node.Get(constraints, "minimum"), node.Get(constraints, "maximum")) != nil {
		kind = "number"
	}
	listed := kind == "" && tag != yaml.NodeTagString &&
		slices.ContainsFunc(node.Items(node.Get(constraints, "enum")), func(n *yaml.Node) bool { return n.Tag == tag })
	var value any
	if (listed || slices.Contains(tagsOf[kind], tag)) && json.Unmarshal([]byte(spelling), &value) == nil {
		return value
	}
	return text
}
