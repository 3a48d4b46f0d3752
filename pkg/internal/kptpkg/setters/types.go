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

// tagsByType lists, for each OpenAPI type, the YAML tags other than string that a value may have.
var tagsByType = map[string][]string{
	"integer":   {yaml.NodeTagInt},
	"number":    {yaml.NodeTagInt, yaml.NodeTagFloat},
	"boolean":   {yaml.NodeTagBool},
	intOrString: {yaml.NodeTagInt},
}

var typeAliases = map[string]string{"int": "integer", "bool": "boolean"}

// tagFor returns the YAML tag that text gets as a field's new value. The type that Kubernetes demands
// there counts first, then the setter's declared type, then the type of the field's former value.
func (s *scope) tagFor(f *field, path []string, former *yaml.Node, text, declared string) string {
	tag, _ := node.Scalar(&yaml.Node{Value: text})
	formerTag, _ := node.Scalar(former)
	if tag == yaml.NodeTagString && formerTag == yaml.NodeTagString {
		return tag // This usual case needs no schemas, which are slow to load.
	}
	demanded := kubernetesType(f.root, path)
	typeName := cmp.Or(demanded, typeAliases[declared], declared)
	if typeName == "" {
		switch {
		case formerTag == yaml.NodeTagBool, formerTag == yaml.NodeTagNull && (text == "true" || text == "false"):
			typeName = "boolean"
		case formerTag != yaml.NodeTagString:
			typeName = "number"
		}
	}
	if slices.Contains(tagsByType[typeName], tag) {
		return tag
	}
	// Text with a template in it may still render to the right type.
	if tagsByType[demanded] != nil && demanded != intOrString && !strings.Contains(text, "{{") {
		s.fail(f.position, "%s must be of type %s, which %q is not; correct the variable %s",
			strings.Join(path, "."), demanded, text, cmp.Or(f.name, f.soleName(), f.pattern))
	}
	return yaml.NodeTagString
}

// stringPathSuffixes are the ends of the paths that always hold strings, even where a custom resource embeds them.
var stringPathSuffixes = [][]string{
	{"labels", "*"}, {"annotations", "*"}, {"matchLabels", "*"}, {"nodeSelector", "*"},
	{"metadata", "name"}, {"metadata", "namespace"}, {"env", anyItem, "value"}, {"args", anyItem}, {"command", anyItem},
}

// kubernetesType returns the OpenAPI type of a field, or "" if it is not known.
func kubernetesType(root *yaml.Node, path []string) string {
	matches := func(step, pattern string) bool { return step == pattern || pattern == "*" }
	for _, suffix := range stringPathSuffixes {
		if len(path) >= len(suffix) && slices.EqualFunc(path[len(path)-len(suffix):], suffix, matches) {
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

// checkSchema checks a variable against the OpenAPI schema in its definition.
func (s *scope) checkSchema(st *setter) {
	at := s.inKptfile(st.definition)
	schemaNode := node.Canonical(st.definition)
	node.Delete(schemaNode, "x-k8s-cli")
	for _, n := range []*yaml.Node{node.Get(schemaNode, "type"), node.Get(schemaNode, "items", "type")} {
		if n != nil {
			n.Value = cmp.Or(typeAliases[n.Value], n.Value)
		}
	}
	var schema spec.Schema
	text, err := yaml.NewRNode(schemaNode).MarshalJSON()
	if err == nil {
		err = json.Unmarshal(text, &schema)
	}
	if err != nil || strings.Contains(string(text), `"$ref":`) { // The validator panics on a $ref.
		s.fail(at, "the constraints of the setter %s are not an OpenAPI schema without $ref; correct them", st.Name)
		return
	}
	value := typedValue(st.text(), schemaNode)
	if st.IsList {
		list := []any{}
		for _, item := range st.List {
			list = append(list, typedValue(item, node.Get(schemaNode, "items")))
		}
		value = list
	}
	for _, err := range validate.NewSchemaValidator(&schema, nil, st.Name, strfmt.Default).Validate(value).Errors {
		s.fail(at, "the variable %s; give it a value that this definition allows", strings.Replace(err.Error(), " in body ", " ", 1))
	}
}

// typedValue converts text to the type that a schema names or implies. Text that does not spell such a value stays a string.
func typedValue(text string, schemaNode *yaml.Node) any {
	typeName := node.Text(schemaNode, "type")
	tag, spelling := node.Scalar(&yaml.Node{Value: text})
	if typeName == "" && cmp.Or(node.Get(schemaNode, "minimum"), node.Get(schemaNode, "maximum")) != nil {
		typeName = "number"
	}
	inEnum := typeName == "" && tag != yaml.NodeTagString &&
		slices.ContainsFunc(node.Items(node.Get(schemaNode, "enum")), func(n *yaml.Node) bool { return n.Tag == tag })
	var value any
	if (inEnum || slices.Contains(tagsByType[typeName], tag)) && json.Unmarshal([]byte(spelling), &value) == nil {
		return value
	}
	return text
}
