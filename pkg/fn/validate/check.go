package validate

import (
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// check is the validation of one object.
type check struct {
	unit     *krm.Unit
	object   *krm.Object
	id       kube.ID
	settings *api.Settings // of the object's account
	log      *log
	// refused has the paths of the errors so far.
	refused [][]string
	// malformed is set once the schema has found an error. A field that seems absent may then be misspelt.
	malformed bool
}

// errorf reports what the cluster would refuse at a path of keys and list indexes,
// which it does not keep. A field gets one error, from the first rule that finds one.
func (c *check) errorf(rule api.Rule, path []string, format string, args ...any) {
	if rule == api.RuleUnknownField || !c.isPlaceholder(node.At(c.object.Node, path...)) {
		c.fail(rule, path, format, args)
	}
}

func (c *check) fail(rule api.Rule, path []string, format string, args []any) {
	if c.settings.Disables(rule, c.id.Kind) {
		return
	}
	covers := func(p []string) bool { return len(p) > 0 && len(p) <= len(path) && slices.Equal(p, path[:len(p)]) }
	if !slices.ContainsFunc(c.refused, covers) {
		c.report(api.Error, rule, path, format, args)
		c.refused = append(c.refused, append([]string(nil), path...))
	}
}

// warnf is errorf for what the cluster accepts, but the user is unlikely to want.
func (c *check) warnf(rule api.Rule, path []string, format string, args ...any) {
	if !c.settings.Disables(rule, c.id.Kind) {
		c.report(api.Warning, rule, path, format, args)
	}
}

func (c *check) report(severity api.Severity, rule api.Rule, path []string, format string, args []any) {
	path = append([]string(nil), path...) // so that callers' paths stay on the stack
	at, subject := blame(c.object, path)
	problem := fmt.Sprintf(format, args...)
	m := mistake{at: at, rule: rule, what: c.id.Kind + " " + strings.Join(path, " ")}
	if rule == api.RuleLabel || rule == api.RuleAnnotation || rule == api.RuleUnpinnedImage {
		m.what, m.copied = problem, true
	}
	c.log.add(m, c.object.Place, api.Finding{Severity: severity, Origin: at, Message: fmt.Sprintf("%s: %s [%s]", subject, problem, rule)})
}

// isPlaceholder reports whether the cluster will see another value: one that Flux has
// decrypted, or one from the first version of an artifact in place of its stand-in.
func (c *check) isPlaceholder(n *yaml.Node) bool {
	value := node.Text(n)
	if isCiphertext(value) {
		return kube.Encrypted(c.object.Node)
	}
	return c.object.Withheld != "" && slices.ContainsFunc([]string{"waiting", "0.0.0", "0-0-0", "sha256"}, func(part string) bool { return strings.Contains(value, part) })
}
