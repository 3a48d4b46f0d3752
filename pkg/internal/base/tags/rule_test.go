package tags

import (
	"errors"
	"strings"
	"testing"
)

func TestNewRefuses(t *testing.T) {
	capture := func(expr string) Rule { return Rule{Strategy: "semver-tag", CaptureGroupRegex: expr} }
	tests := []struct {
		rule        Rule
		field, want string
	}{
		{Rule{}, "tagVersionStrategy", "no strategy is given"},
		{Rule{Strategy: "semver"}, "tagVersionStrategy", "increasing-tag, semver-tag, branch-job-commit-by-job, semver-job-commit-by-job, semver-job-commit-by-semver"},
		{capture(`\d+`), "captureGroupRegex", "no capturing group"},
		{capture(`(a|b)-(\d+)`), "captureGroupRegex", "2 capturing groups"},
		{capture(`^(?!dev)(.*)`), "captureGroupRegex", "look-around"},
		{capture(`(?<=v)(.*)`), "captureGroupRegex", "look-around"},
		{capture(`(\d)-\1`), "captureGroupRegex", "back-reference"},
		{capture(`(?<n>\d)-\k<n>`), "captureGroupRegex", "back-reference"},
		{capture(`(?>v)(.*)`), "captureGroupRegex", "atomic group"},
		{capture(`(\d++)`), "captureGroupRegex", "possessive"},
		{capture(`([\w&&[^a]]+)`), "captureGroupRegex", "intersects"},
		{capture(`(\d`), "captureGroupRegex", "missing closing )"},
		{Rule{Strategy: "increasing-tag", SemverRange: "1.x"}, "semverRange", "compares integers"},
		{Rule{Strategy: "semver-tag", SemverRange: "newest"}, "semverRange", "not a version range"},
		{Rule{Strategy: "semver-tag", SemverRange: " "}, "semverRange", "not a version range"},
		{Rule{Strategy: "semver-tag", ExcludeTags: "*-rc"}, "excludeTags", "not a regular expression"},
	}
	for _, test := range tests {
		_, err := New(test.rule)
		if fault, ok := errors.AsType[*RuleError](err); !ok || fault.Field != test.field || !strings.Contains(fault.Message, test.want) {
			t.Errorf("%+v: got %v, want %s: ...%s...", test.rule, err, test.field, test.want)
		}
	}
}

func TestNewReportsEveryField(t *testing.T) {
	_, err := New(Rule{Strategy: "x", CaptureGroupRegex: "x", SemverRange: "y", ExcludeTags: "("})
	var joined interface{ Unwrap() []error }
	if !errors.As(err, &joined) || len(joined.Unwrap()) != 4 {
		t.Errorf("want four joined errors, got %v", err)
	}
}
