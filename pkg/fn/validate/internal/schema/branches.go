package schema

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
)

// branches checks allOf, anyOf and oneOf. As a branch may hold what we do not
// check, a value that passes here may fail there, but not the reverse.
func (w *walker) branches(s *Schema, n *yaml.Node) {
	for _, branch := range s.AllOf {
		w.check(branch, n)
	}
	w.choose(s.AnyOf, n, false)
	w.choose(s.OneOf, n, true)
}

func (w *walker) choose(branches []*Schema, n *yaml.Node, onlyOne bool) {
	var reasons, certain []string
	for _, branch := range branches {
		if branch.Type != "" && !branch.fits(n) {
			continue // the other half of an int-or-string, which needs no words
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
			certain = append(certain, strings.Join(branch.Required, " with "))
		default:
			return
		}
	}
	switch {
	case len(certain) > 1:
		w.faultf(api.RuleValue, "may have only one of %s", strings.Join(certain, ", "))
	case len(certain) == 0 && len(reasons) > 0:
		w.faultf(api.RuleValue, "fits none of its forms: %s", strings.Join(reasons, ", or "))
	}
}
