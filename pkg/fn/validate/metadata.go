package validate

import (
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

const maxAnnotationBytes = 256 << 10

// nameForm is the syntax of one sort of name, with the advice to give for a name that breaks it.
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

func (c *checker) checkName(n *yaml.Node, form nameForm) {
	if s := stringAt(n); s != "" && !form.accepts(s) {
		c.refuse(api.RuleName, n, "%q is not a valid name; %s", s, form.advice)
	}
}

// checkObjectName checks the object's name against a form, and its namespace too.
func (c *checker) checkObjectName(form nameForm) {
	metadata := node.Get(c.object.Node, "metadata")
	c.checkName(node.Get(metadata, "name"), form)
	if c.id.Namespaced() {
		c.checkName(node.Get(metadata, "namespace"), dnsLabel)
	}
}

// checkNameLength is for kinds whose controller puts the name into a label.
func (c *checker) checkNameLength(limit int) {
	if len(c.id.Name) > limit {
		c.errorf(api.RuleName, []string{"metadata", "name"}, "the name has %d characters; shorten it to %d", len(c.id.Name), limit)
	}
}

// checkMetadata checks the labels and annotations of an object or a pod template.
func (c *checker) checkMetadata(metadata *yaml.Node) {
	c.checkLabels(node.Get(metadata, "labels"))
	annotations := node.Get(metadata, "annotations")
	size := 0
	for key, value := range node.Fields(annotations) {
		size += len(key.Value) + decryptedLength(value.Value)
		if !isMetadataKey(strings.ToLower(key.Value)) {
			c.refuse(api.RuleAnnotation, key, invalidKeyMessage, key.Value)
		}
	}
	if size > maxAnnotationBytes {
		c.refuse(api.RuleSize, annotations, "these have %d bytes, and Kubernetes takes %d; move the long values to a ConfigMap", size, maxAnnotationBytes)
	}
}

const invalidKeyMessage = "%q is not a valid key; write NAME or example.com/NAME, where NAME is at most 63 letters, digits, '-', '_' and '.', with a letter or digit at each end"

func (c *checker) checkLabels(labels *yaml.Node) {
	for key, value := range node.Fields(labels) {
		if !isMetadataKey(key.Value) {
			c.refuse(api.RuleLabel, key, invalidKeyMessage, key.Value)
		}
		if value.Value != "" && !names.IsLabel(value.Value) && stringAt(value) != "" {
			c.refuse(api.RuleLabel, value, "%q is not a valid label value; use at most 63 letters, digits, '-', '_' and '.', with a letter or digit at each end, or make it an annotation", value.Value)
		}
	}
}

func isMetadataKey(key string) bool {
	if prefix, name, ok := strings.Cut(key, "/"); ok {
		return names.IsObject(prefix) && names.IsLabel(name)
	}
	return names.IsLabel(key)
}
