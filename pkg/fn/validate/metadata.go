package validate

import (
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

const maxAnnotations = 256 << 10

// nameForm is what one sort of name must look like.
type nameForm struct {
	accepts func(string) bool
	advice  string
}

var (
	subdomain   = nameForm{names.IsObject, "use at most 253 lower-case letters, digits, '-' and '.', with a letter or digit at each end"}
	dnsLabel    = nameForm{names.IsNamespace, "use at most 63 lower-case letters, digits and '-', with a letter or digit at each end"}
	serviceName = nameForm{
		func(s string) bool { return names.IsNamespace(s) && s[0] >= 'a' },
		"use at most 63 lower-case letters, digits and '-', starting with a letter and not ending in '-'",
	}
	pathSegment = nameForm{
		func(s string) bool { return s != "." && s != ".." && !strings.ContainsAny(s, "/%") },
		"leave out '/' and '%', and use more than dots",
	}
)

func (c *check) name(n *yaml.Node, form nameForm) {
	if s := text(n); s != "" && !form.accepts(s) {
		c.refuse(api.RuleName, n, "%q is not a valid name; %s", s, form.advice)
	}
}

// objectName checks the name by the form of its kind.
func (c *check) objectName(form nameForm) {
	metadata := node.Get(c.object.Node, "metadata")
	c.name(node.Get(metadata, "name"), form)
	if c.id.Namespaced() {
		c.name(node.Get(metadata, "namespace"), dnsLabel)
	}
}

// nameAtMost is for kinds whose controller puts the name into a label.
func (c *check) nameAtMost(limit int) {
	if len(c.id.Name) > limit {
		c.errorf(api.RuleName, []string{"metadata", "name"}, "the name has %d characters; shorten it to %d", len(c.id.Name), limit)
	}
}

// metadata checks the labels and annotations of an object or a pod template.
func (c *check) metadata(metadata *yaml.Node) {
	c.labels(node.Get(metadata, "labels"))
	annotations, size := node.Get(metadata, "annotations"), 0
	for key, value := range node.Fields(annotations) {
		if size += len(key.Value) + plainLength(value.Value); !isKey(strings.ToLower(key.Value)) {
			c.refuse(api.RuleAnnotation, key, badKey, key.Value)
		}
	}
	if size > maxAnnotations {
		c.refuse(api.RuleSize, annotations, "these have %d bytes, and Kubernetes takes %d; move the long values to a ConfigMap", size, maxAnnotations)
	}
}

const badKey = "%q is not a valid key; write NAME or example.com/NAME, where NAME is at most 63 letters, digits, '-', '_' and '.', with a letter or digit at each end"

func (c *check) labels(labels *yaml.Node) {
	for key, value := range node.Fields(labels) {
		if !isKey(key.Value) {
			c.refuse(api.RuleLabel, key, badKey, key.Value)
		}
		if value.Value != "" && !names.IsLabel(value.Value) && text(value) != "" {
			c.refuse(api.RuleLabel, value, "%q is not a valid label value; use at most 63 letters, digits, '-', '_' and '.', with a letter or digit at each end, or make it an annotation", value.Value)
		}
	}
}

func isKey(key string) bool {
	if prefix, name, ok := strings.Cut(key, "/"); ok {
		return names.IsObject(prefix) && names.IsLabel(name)
	}
	return names.IsLabel(key)
}
