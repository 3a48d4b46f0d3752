package validate

import (
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// selector checks a label selector, and reports whether it is sound.
func (c *check) selector(selector *yaml.Node) bool {
	before := len(c.refused)
	c.labels(node.Get(selector, "matchLabels"))
	for _, e := range node.Items(node.Get(selector, "matchExpressions")) {
		if key := text(e, "key"); key != "" && !isKey(key) {
			c.refuse(api.RuleLabel, node.Get(e, "key"), badKey, key)
		}
		c.oneOf(node.Get(e, "operator"), "In", "NotIn", "Exists", "DoesNotExist")
		switch operator, values := text(e, "operator"), node.Get(e, "values"); operator {
		case "In", "NotIn":
			c.require(e, "values", "list what the label is compared with")
		case "Exists", "DoesNotExist":
			if !isEmpty(values) {
				c.refuse(api.RuleSelector, values, "%s takes no values; remove them, or use In or NotIn", operator)
			}
		}
	}
	return len(c.refused) == before
}

// selects checks that a workload's selector finds the pods that it makes.
func (c *check) selects(selector, labels *yaml.Node) {
	wanted, expressions := node.Get(selector, "matchLabels"), node.Get(selector, "matchExpressions")
	if node.IsMap(selector) && isEmpty(wanted) && isEmpty(expressions) {
		c.refuse(api.RuleSelector, selector, "this would select every pod; put labels of the template under matchLabels")
	}
	for key, value := range node.Fields(wanted) {
		switch label := node.Get(labels, key.Value); {
		case label == nil && !node.IsNull(value):
			c.refuse(api.RuleSelector, key, "the pods lack this label; add it to spec.template.metadata.labels")
			return
		case label != nil && text(label) != text(value) && !node.IsNull(value):
			c.refuse(api.RuleSelector, key, "this selects %q, but spec.template.metadata.labels has %q; make them the same", text(value), text(label))
			return
		}
	}
	for _, e := range node.Items(expressions) {
		label := node.Get(labels, text(e, "key"))
		listed := label != nil && slices.ContainsFunc(node.Items(node.Get(e, "values")), func(v *yaml.Node) bool { return text(v) == text(label) })
		operator := text(e, "operator")
		if operator == "In" && !listed || operator == "NotIn" && listed || operator == "Exists" && label == nil || operator == "DoesNotExist" && label != nil {
			c.refuse(api.RuleSelector, e, "spec.template.metadata.labels does not satisfy this; change one of them")
			return
		}
	}
}
