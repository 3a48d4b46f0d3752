package schema

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
)

// checkBranches checks allOf, anyOf and oneOf. A branch may have keywords that this package ignores,
// so a value that passes here may still fail on the server, but never the reverse.
func (w *walker) checkBranches(s *Schema, n *yaml.Node) {
	for _, branch := range s.AllOf {
		w.check(branch, n)
	}
	w.checkAlternatives(s.AnyOf, n, false)
	w.checkAlternatives(s.OneOf, n, true)
}

// checkAlternatives checks that n passes one of the branches. With onlyOne, it also reports that n passes several,
// but counts only branches that do nothing but require fields: the server might fail any other branch.
func (w *walker) checkAlternatives(branches []*Schema, n *yaml.Node, onlyOne bool) {
	var reasons []string // why each branch failed
	var passed []string  // the fields of each branch that certainly passes
	for _, branch := range branches {
		if branch.Type != "" && !branch.matchesType(n) {
			continue // This is the other half of an int-or-string, which is not worth a mention.
		}
		before := len(w.faults)
		w.check(branch, n)
		switch {
		case len(w.faults) > before:
			f := w.faults[before]
			slices.Reverse(f.Path)
			reasons = append(reasons, strings.TrimSpace(strings.Join(f.Path, ".")+" "+f.Message))
			w.faults = w.faults[:before]
		case onlyOne && branch.onlyRequires && n.Kind == yaml.MappingNode && len(branch.Required) > 0:
			passed = append(passed, strings.Join(branch.Required, " with "))
		default:
			return
		}
	}
	switch {
	case len(passed) > 1:
		w.faultf(api.RuleValue, "may have only one of %s", strings.Join(passed, ", "))
	case len(passed) == 0 && len(reasons) > 0:
		w.faultf(api.RuleValue, "fits none of its forms: %s", strings.Join(reasons, ", or "))
	}
}
