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

// checker validates one object.
type checker struct {
	unit     *krm.Unit
	object   *krm.Object
	id       kube.ID
	settings *api.Settings // the settings of the object's account
	log      *findingLog
	// errorPaths has the path of each field that has got an error so far.
	errorPaths [][]string
	// malformed is set once the schema has found an error. A field that seems absent may then be misspelt.
	malformed bool
}

// errorf reports that the cluster would refuse the field at a path of keys and list indexes.
// A placeholder value is excused, unless the fault is in the field's name.
func (c *checker) errorf(rule api.Rule, path []string, format string, args ...any) {
	if rule == api.RuleUnknownField || !c.isPlaceholder(node.At(c.object.Node, path...)) {
		c.addError(rule, path, format, args)
	}
}

// addError reports an error, unless its rule is disabled, or the field or one of its parents already has an error.
func (c *checker) addError(rule api.Rule, path []string, format string, args []any) {
	if c.settings.Disables(rule, c.id.Kind) {
		return
	}
	covers := func(p []string) bool { return len(p) > 0 && len(p) <= len(path) && slices.Equal(p, path[:len(p)]) }
	if !slices.ContainsFunc(c.errorPaths, covers) {
		c.report(api.Error, rule, path, format, args)
		c.errorPaths = append(c.errorPaths, append([]string(nil), path...))
	}
}

// warnf is errorf for what the cluster accepts, but the user is unlikely to want.
func (c *checker) warnf(rule api.Rule, path []string, format string, args ...any) {
	if !c.settings.Disables(rule, c.id.Kind) {
		c.report(api.Warning, rule, path, format, args)
	}
}

func (c *checker) report(severity api.Severity, rule api.Rule, path []string, format string, args []any) {
	path = append([]string(nil), path...) // The copy lets the callers' paths stay on the stack.
	at, subject := locate(c.object, path)
	problem := fmt.Sprintf(format, args...)
	m := mistake{at: at, rule: rule, detail: c.id.Kind + " " + strings.Join(path, " ")}
	if rule == api.RuleLabel || rule == api.RuleAnnotation || rule == api.RuleUnpinnedImage {
		m.detail = problem
		m.copied = true
	}
	c.log.add(m, c.object.Place, api.Finding{Severity: severity, Origin: at, Message: fmt.Sprintf("%s: %s [%s]", subject, problem, rule)})
}

// standInParts are the pieces of the stand-in that fills in for an artifact until it has a version.
var standInParts = []string{"waiting", "0.0.0", "0-0-0", "sha256"}

// isPlaceholder reports whether the cluster will see a different value than n has: Flux
// decrypts ciphertext, and an artifact's first version replaces its stand-in.
func (c *checker) isPlaceholder(n *yaml.Node) bool {
	value := node.Text(n)
	if isCiphertext(value) {
		return kube.Encrypted(c.object.Node)
	}
	return c.object.Withheld != "" && slices.ContainsFunc(standInParts, func(part string) bool { return strings.Contains(value, part) })
}
