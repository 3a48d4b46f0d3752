package validate

import (
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// checkSelector checks the syntax of a label selector.
func (c *checker) checkSelector(selector *yaml.Node) {
	c.checkLabels(node.Get(selector, "matchLabels"))
	for _, e := range node.Items(node.Get(selector, "matchExpressions")) {
		if key := stringAt(e, "key"); key != "" && !isMetadataKey(key) {
			c.refuse(api.RuleLabel, node.Get(e, "key"), invalidKeyMessage, key)
		}
		c.checkOneOf(node.Get(e, "operator"), "In", "NotIn", "Exists", "DoesNotExist")
		switch operator := stringAt(e, "operator"); operator {
		case "In", "NotIn":
			c.require(e, "values", "list what the label is compared with")
		case "Exists", "DoesNotExist":
			if values := node.Get(e, "values"); !isEmpty(values) {
				c.refuse(api.RuleSelector, values, "%s takes no values; remove them, or use In or NotIn", operator)
			}
		}
	}
}

// checkSelectorMatches checks that a workload's selector matches the labels of its pod template.
func (c *checker) checkSelectorMatches(selector, labels *yaml.Node) {
	wanted, expressions := node.Get(selector, "matchLabels"), node.Get(selector, "matchExpressions")
	if node.IsMap(selector) && isEmpty(wanted) && isEmpty(expressions) {
		c.refuse(api.RuleSelector, selector, "this would select every pod; put labels of the template under matchLabels")
	}
	for key, value := range node.Fields(wanted) {
		switch label := node.Get(labels, key.Value); {
		case label == nil && !node.IsNull(value):
			c.refuse(api.RuleSelector, key, "the pods lack this label; add it to spec.template.metadata.labels")
			return
		case label != nil && stringAt(label) != stringAt(value) && !node.IsNull(value):
			c.refuse(api.RuleSelector, key, "this selects %q, but spec.template.metadata.labels has %q; make them the same", stringAt(value), stringAt(label))
			return
		}
	}
	for _, e := range node.Items(expressions) {
		label := node.Get(labels, stringAt(e, "key"))
		listed := label != nil &&
			slices.ContainsFunc(node.Items(node.Get(e, "values")), func(v *yaml.Node) bool { return stringAt(v) == stringAt(label) })
		operator := stringAt(e, "operator")
		wrongValue := operator == "In" && !listed || operator == "NotIn" && listed
		wrongPresence := operator == "Exists" && label == nil || operator == "DoesNotExist" && label != nil
		if wrongValue || wrongPresence {
			c.refuse(api.RuleSelector, e, "spec.template.metadata.labels does not satisfy this; change one of them")
			return
		}
	}
}
