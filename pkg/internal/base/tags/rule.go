// Package tags decides which of an artifact's tags may be deployed, and which
// is the best. It does no I/O.
//
// A strategy takes a key out of each tag with a regular expression and compares
// the keys as integers or as versions. [New] checks a [Rule] and returns its
// [Order].
package tags

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// Rule holds the fields of an artifact that choose its tag. Only Strategy is required.
type Rule struct {
	Strategy          string
	CaptureGroupRegex string // replaces the strategy's expression and keeps its ordering
	SemverRange       string
	ExcludeTags       string // a regular expression that may match anywhere in the tag
}

// RuleError is a fault in one field of a Rule.
type RuleError struct {
	Field   string // as it is spelled in a delivery config
	Message string
}

func (e *RuleError) Error() string { return e.Field + ": " + e.Message }

type strategy struct {
	name     string
	pattern  *regexp.Regexp // nil takes the whole tag
	versions bool           // keys are versions, not integers
	// demoteBareNumbers ranks a tag such as 20240101 below every real version. It is set where a
	// date or an all-digit commit ID would otherwise be read as a high major version.
	demoteBareNumbers bool
}

var strategies = []strategy{
	{name: "increasing-tag"},
	{name: "semver-tag", versions: true, demoteBareNumbers: true},
	{name: "branch-job-commit-by-job", pattern: regexp.MustCompile(`^master-h(\d+).*$`)},
	{name: "semver-job-commit-by-job", pattern: regexp.MustCompile(`^v.*-h(\d+).*$`)},
	{name: "semver-job-commit-by-semver", pattern: regexp.MustCompile(`^v(.*)-h\d+.*$`), versions: true},
}

// Strategies returns the values of Rule.Strategy.
func Strategies() []string {
	list := make([]string, len(strategies))
	for i, s := range strategies {
		list[i] = s.name
	}
	return list
}

// New checks a rule. The error joins one *RuleError for each faulty field.
func New(rule Rule) (*Order, error) {
	order := &Order{rule: rule}
	var faults []error
	report := func(field string, err error) {
		if err != nil {
			faults = append(faults, &RuleError{Field: field, Message: err.Error()})
		}
	}

	var err error
	order.strategy, err = findStrategy(rule.Strategy)
	report("tagVersionStrategy", err)
	comparesIntegers := err == nil && !order.strategy.versions

	if rule.CaptureGroupRegex != "" {
		order.strategy.pattern, err = compileCapture(rule.CaptureGroupRegex)
		report("captureGroupRegex", err)
	}
	if rule.SemverRange != "" && comparesIntegers {
		report("semverRange", fmt.Errorf("%s compares integers, not versions: remove semverRange, "+
			"or use semver-tag or semver-job-commit-by-semver", rule.Strategy))
	} else if rule.SemverRange != "" {
		order.versionRange, err = compileRange(rule.SemverRange)
		report("semverRange", err)
	}
	if rule.ExcludeTags != "" {
		order.exclude, err = compileRegex(rule.ExcludeTags)
		report("excludeTags", err)
	}
	if len(faults) > 0 {
		return nil, errors.Join(faults...)
	}
	return order, nil
}

func findStrategy(name string) (strategy, error) {
	if i := slices.IndexFunc(strategies, func(s strategy) bool { return s.name == name }); i >= 0 {
		return strategies[i], nil
	}
	names := Strategies()
	if name == "" {
		return strategy{}, fmt.Errorf("no strategy is given: use one of %s", strings.Join(names, ", "))
	}
	return strategy{}, fmt.Errorf("unknown strategy %q: use one of %s", name, strings.Join(names, ", "))
}

func compileRange(text string) (*semver.Constraints, error) {
	versionRange, err := semver.NewConstraint(text)
	if err != nil {
		return nil, fmt.Errorf(`%q is not a version range: write one such as "1.x", "^1.4" or ">=1.2.0 <2.0.0"`, text)
	}
	return versionRange, nil
}

func compileCapture(expr string) (*regexp.Regexp, error) {
	pattern, err := compileRegex(expr)
	if err != nil {
		return nil, err
	}
	switch groups := pattern.NumSubexp(); groups {
	case 1:
		return pattern, nil
	case 0:
		return nil, fmt.Errorf("`%s` has no capturing group: put the part that orders the tags in parentheses", expr)
	default:
		return nil, fmt.Errorf("`%s` has %d capturing groups and needs exactly one: write the others as (?:...)", expr, groups)
	}
}

// compileRegex compiles an expression that may have been written for Java.
func compileRegex(expr string) (*regexp.Regexp, error) {
	// RE2 accepts this syntax but reads it as literal characters.
	if strings.Contains(expr, "&&[") {
		return nil, fmt.Errorf("`%s` intersects character classes, which RE2 syntax lacks: list the characters in one class", expr)
	}
	pattern, err := regexp.Compile(expr)
	if err == nil {
		return pattern, nil
	}
	if fault, ok := errors.AsType[*syntax.Error](err); ok {
		for _, feature := range javaFeatures {
			if feature.start.MatchString(fault.Expr) {
				return nil, fmt.Errorf("`%s` uses %s, which RE2 syntax lacks: %s", expr, feature.name, feature.wayOut)
			}
		}
	}
	return nil, fmt.Errorf("`%s` is not a regular expression in RE2 syntax: %w", expr, err)
}

// javaFeatures lists syntax that Java's regular expressions have and RE2 lacks. Each is
// recognised by the start of the fragment that RE2's parser reports in its error.
var javaFeatures = []struct {
	start        *regexp.Regexp
	name, wayOut string
}{
	{regexp.MustCompile(`^\(\?<?[=!]`), "look-around", "match the text around the group itself, and name unwanted tags in excludeTags"},
	{regexp.MustCompile(`^\\[1-9k]`), "a back-reference", "repeat the group's pattern in its place"},
	{regexp.MustCompile(`^\(\?>`), "an atomic group", "write it as (?:...)"},
	{regexp.MustCompile(`^([*+?]|\{[\d,]+\})\+$`), "a possessive quantifier", "remove the + that follows the quantifier"},
}
