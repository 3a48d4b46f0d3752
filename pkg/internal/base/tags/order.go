package tags

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// Order filters and ranks tags by one Rule. It is safe for concurrent use.
type Order struct {
	rule         Rule
	strategy     strategy
	versionRange *semver.Constraints // nil without a range
	exclude      *regexp.Regexp      // nil without exclusions
}

// eligibility says whether a tag is a candidate for deployment and, if it is not, why.
type eligibility int

const (
	candidate eligibility = iota
	isLatest
	isExcluded
	noMatch
	noKey
	outOfRange
	prereleaseOutOfRange
	bareAmongDotted
)

// HasKey reports whether the strategy can rank the tag, even if the range or excludeTags rules it out.
func (o *Order) HasKey(tag string) bool { return o.strategy.key(tag).exists() }

// Eligible reports whether the tag has a key, is not "latest", is not excluded
// and lies within the range. Best may still pass over a bare number.
func (o *Order) Eligible(tag string) bool { return o.classify(tag, o.strategy.key(tag)) == candidate }

// Compare is negative when a ranks below b, and zero only when a == b. It ignores the range
// and excludeTags. Tags without a key are lowest, and under semver-tag bare numbers come next.
// Tags with equal keys are ordered by their whole text, with digits read as numbers.
func (o *Order) Compare(a, b string) int {
	return compareTags(a, o.strategy.key(a), b, o.strategy.key(b))
}

func compareTags(a string, aKey key, b string, bKey key) int {
	if c := compareKeys(aKey, bKey); c != 0 {
		return c
	}
	return compareText(a, b)
}

// Best returns the highest eligible tag, or an error that says why there is none.
//
// Under semver-tag a bare number is passed over if there is any dotted version that is not
// excluded, even one outside the range. Otherwise ">=2" would deploy the commit ID 1234567
// until 2.0.0 is released.
func (o *Order) Best(tags []string) (string, error) {
	keys := make([]key, len(tags))
	eligibilities := make([]eligibility, len(tags))
	anyDotted := false
	for i, tag := range tags {
		keys[i] = o.strategy.key(tag)
		eligibilities[i] = o.classify(tag, keys[i])
		anyDotted = anyDotted || keys[i].dotted() && eligibilities[i] != isExcluded
	}
	best := -1
	for i, tag := range tags {
		if eligibilities[i] == candidate && keys[i].rank == bareNumber && anyDotted {
			eligibilities[i] = bareAmongDotted
		}
		if eligibilities[i] == candidate && (best < 0 || compareTags(tag, keys[i], tags[best], keys[best]) > 0) {
			best = i
		}
	}
	if best < 0 {
		return "", o.noCandidateError(tags, eligibilities)
	}
	return tags[best], nil
}

func (o *Order) classify(tag string, k key) eligibility {
	switch {
	case tag == "latest":
		return isLatest
	case o.exclude != nil && o.exclude.MatchString(tag):
		return isExcluded
	case k.rank == unmatched:
		return noMatch
	case k.rank == unparsable:
		return noKey
	case o.versionRange == nil || o.versionRange.Check(k.semver()):
		return candidate
	case k.prerelease != nil && o.versionRange.Check(key{numbers: k.numbers}.semver()):
		return prereleaseOutOfRange
	}
	return outOfRange
}

const examplesPerCause = 3

func (o *Order) noCandidateError(tags []string, eligibilities []eligibility) error {
	if len(tags) == 0 {
		return errors.New("saw 0 tags: push one, or check the artifact's name")
	}
	tagsByCause := map[eligibility][]string{}
	for i, tag := range tags {
		tagsByCause[eligibilities[i]] = append(tagsByCause[eligibilities[i]], tag)
	}
	var causes []string
	for _, cause := range slices.Sorted(maps.Keys(tagsByCause)) {
		group := tagsByCause[cause]
		slices.SortFunc(group, func(a, b string) int { return o.Compare(b, a) })
		examples := strings.Join(group[:min(len(group), examplesPerCause)], ", ")
		if len(group) > examplesPerCause {
			examples += ", ..."
		}
		causes = append(causes, fmt.Sprintf("%d %s (%s)", len(group), o.describe(cause), examples))
	}
	seen := fmt.Sprintf("%d tags", len(tags))
	if len(tags) == 1 {
		seen = "1 tag"
	}
	return fmt.Errorf("saw %s and none can be deployed under %s: %s", seen, o.rule.Strategy, strings.Join(causes, "; "))
}

// describe returns why tags are not candidates, as a phrase that can follow any count.
func (o *Order) describe(cause eligibility) string {
	switch cause {
	case isLatest:
		return "followed only with `tag: latest`"
	case isExcluded:
		return fmt.Sprintf("excluded by excludeTags `%s`", o.exclude)
	case noMatch:
		return fmt.Sprintf("not matching `%s`", o.strategy.pattern)
	case outOfRange:
		return fmt.Sprintf("outside semverRange %q", o.rule.SemverRange)
	case prereleaseOutOfRange:
		return fmt.Sprintf("with a pre-release suffix, which semverRange %q admits only if its bounds have one, such as -0", o.rule.SemverRange)
	case bareAmongDotted:
		return "passed over as a bare number among dotted versions"
	}
	if o.strategy.versions {
		return "not readable as a version"
	}
	return "not readable as an integer"
}
