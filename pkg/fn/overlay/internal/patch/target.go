package patch

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// Target selects the objects that match every field that is set. The two selectors
// are written as for kubectl. The other fields are regular expressions, which must
// match the whole value.
type Target struct{ Group, Version, Kind, Name, Namespace, LabelSelector, AnnotationSelector string }

type selector struct {
	description string
	matches     func(object *yaml.Node) bool
}

func (t *Target) selector() (*selector, error) {
	var described []string
	var tests []func(*yaml.Node) bool
	for _, field := range []struct {
		name, pattern string
		read          func(*yaml.Node) string
	}{
		{"group", t.Group, func(o *yaml.Node) string { return kube.Identify(o).Group }},
		{"version", t.Version, version},
		{"kind", t.Kind, func(o *yaml.Node) string { return kube.Identify(o).Kind }},
		{"name", t.Name, func(o *yaml.Node) string { return kube.Identify(o).Name }},
		{"namespace", t.Namespace, func(o *yaml.Node) string { return kube.Identify(o).Namespace }},
	} {
		if field.pattern == "" {
			continue
		}
		anchored, err := regexp.Compile("^(?:" + field.pattern + ")$")
		if err != nil {
			return nil, fmt.Errorf("target.%s must be a regular expression, such as web-.*: %w", field.name, err)
		}
		described = append(described, field.name+" "+field.pattern)
		tests = append(tests, func(o *yaml.Node) bool { return anchored.MatchString(field.read(o)) })
	}
	for _, field := range []struct{ name, text, metadataKey string }{
		{"labelSelector", t.LabelSelector, "labels"},
		{"annotationSelector", t.AnnotationSelector, "annotations"},
	} {
		if field.text == "" {
			continue
		}
		parsed, err := labels.Parse(field.text)
		if err != nil {
			return nil, fmt.Errorf("target.%s must be a selector, such as tier=web,zone in (a,b): %w", field.name, err)
		}
		described = append(described, field.name+" "+field.text)
		tests = append(tests, func(o *yaml.Node) bool {
			set := labels.Set{}
			for key, value := range node.Fields(node.Get(o, "metadata", field.metadataKey)) {
				set[key.Value] = node.Text(value)
			}
			return parsed.Matches(set)
		})
	}
	return &selector{cmp.Or(strings.Join(described, ", "), "every object"), func(object *yaml.Node) bool {
		for _, test := range tests {
			if !test(object) {
				return false
			}
		}
		return true
	}}, nil
}

func version(object *yaml.Node) string {
	apiVersion := node.Text(object, "apiVersion")
	return apiVersion[strings.LastIndex(apiVersion, "/")+1:]
}

// selectNamed selects the object that a patch names. Objects have already been given
// their environment's namespace, so a patch without a namespace matches in any.
func selectNamed(patch *yaml.Node) (*selector, error) {
	want := kube.Identify(patch)
	apiVersion := node.Text(patch, "apiVersion")
	if apiVersion == "" || want.Kind == "" || want.Name == "" {
		return nil, errors.New("this patch does not say what it applies to; give it apiVersion, kind and metadata.name, or add a target")
	}
	return &selector{apiVersion + " " + want.String(), func(object *yaml.Node) bool {
		id := kube.Identify(object)
		return node.Text(object, "apiVersion") == apiVersion && id.Kind == want.Kind && id.Name == want.Name &&
			(want.Namespace == "" || id.Namespace == "" || id.Namespace == want.Namespace)
	}}, nil
}
