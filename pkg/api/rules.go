package api

import (
	"slices"
	"strings"

	"github.com/keelson-fn/keelson/pkg/internal/base/names"
)

// Rule names one of the things that the function validate looks for, so that it can be switched off.
type Rule string

// The rules, which docs/functions/validate.md describes.
const (
	RuleUnknownField       Rule = "unknown-field"
	RuleType               Rule = "type"
	RuleRequired           Rule = "required"
	RuleValue              Rule = "value"
	RuleName               Rule = "name"
	RuleLabel              Rule = "label"
	RuleAnnotation         Rule = "annotation"
	RuleSelector           Rule = "selector"
	RuleDuplicate          Rule = "duplicate"
	RulePort               Rule = "port"
	RuleVolume             Rule = "volume"
	RuleResources          Rule = "resources"
	RuleConflict           Rule = "conflict"
	RuleSize               Rule = "size"
	RuleRemovedAPI         Rule = "removed-api"
	RuleAutoscaledReplicas Rule = "autoscaled-replicas"
	RuleUnpinnedImage      Rule = "unpinned-image"
)

var ruleNames = []string{
	string(RuleUnknownField), string(RuleType), string(RuleRequired), string(RuleValue), string(RuleName), string(RuleLabel),
	string(RuleAnnotation), string(RuleSelector), string(RuleDuplicate), string(RulePort), string(RuleVolume), string(RuleResources),
	string(RuleConflict), string(RuleSize), string(RuleRemovedAPI), string(RuleAutoscaledReplicas), string(RuleUnpinnedImage),
}

// Disables reports whether a rule is switched off for objects of a kind.
func (s Settings) Disables(rule Rule, kind string) bool {
	return slices.Contains(s.DisableRules, string(rule)) || slices.Contains(s.DisableRules, string(rule)+":"+kind)
}

func checkRules(f *Findings, at Origin, entries []string) {
	for i, entry := range entries {
		rule, kind, hasKind := strings.Cut(entry, ":")
		switch {
		case !slices.Contains(ruleNames, rule):
			f.Errorf(at.Item(i), "there is no rule %q; %s", rule, names.Suggest(rule, ruleNames))
		case hasKind && (!names.IsLabel(kind) || kind[0] < 'A' || kind[0] > 'Z' || strings.Contains(kind, ".")):
			f.Errorf(at.Item(i), "%q is not a kind; write it like %s:Deployment", kind, rule)
		}
	}
}
