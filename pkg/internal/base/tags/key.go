package tags

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// rank is the class of a key. Keys are compared by rank first, and by their numbers only within a rank.
type rank int

const (
	unmatched  rank = iota // the expression does not match the tag
	unparsable             // the expression matches, but captures no integer or version
	bareNumber             // a number with no dot and no v, where versions are expected
	usable
)

// key is the part of a tag that it is ordered by. Numbers are kept as decimal text, so they
// cannot overflow.
type key struct {
	rank       rank
	negative   bool
	numbers    []string // one for an integer, one to three for a version
	prerelease []string
}

// exists reports whether an integer or a version could be read from the tag.
func (k key) exists() bool { return k.rank >= bareNumber }

func (k key) dotted() bool { return len(k.numbers) > 1 }

// number returns the number at position i; one that is left out is zero.
func (k key) number(i int) string {
	if i < len(k.numbers) {
		return k.numbers[i]
	}
	return "0"
}

func (s strategy) key(tag string) key {
	start, end := 0, len(tag)
	if s.pattern != nil {
		match := s.pattern.FindStringSubmatchIndex(tag)
		if match == nil || match[2] < 0 {
			return key{rank: unmatched}
		}
		start, end = match[2], match[3]
	}
	text := tag[start:end]
	if !s.versions {
		return parseInteger(text)
	}
	k := parseVersion(text)
	// The v of a version may come just before the capturing group.
	hasV := strings.HasPrefix(text, "v") || strings.HasSuffix(tag[:start], "v")
	if s.demoteBareNumbers && k.exists() && !k.dotted() && !hasV {
		k.rank = bareNumber
	}
	return k
}

func parseInteger(text string) key {
	digits, negative := strings.CutPrefix(text, "-")
	if !negative {
		digits = strings.TrimPrefix(text, "+")
	}
	if !isNumber(digits) {
		return key{rank: unparsable}
	}
	return key{rank: usable, negative: negative && compareNumbers(digits, "0") != 0, numbers: []string{digits}}
}

// parseVersion is more lenient than SemVer 2: it takes a leading v, fewer than
// three numbers, and underscores and leading zeros in identifiers.
func parseVersion(text string) key {
	text, build, hasBuild := strings.Cut(strings.TrimPrefix(text, "v"), "+")
	core, prerelease, hasPrerelease := strings.Cut(text, "-")
	k := key{rank: usable, numbers: strings.Split(core, ".")}
	if hasPrerelease {
		k.prerelease = strings.Split(prerelease, ".")
	}
	if len(k.numbers) > 3 || !allValid(k.numbers, isVersionNumber) || !allValid(k.prerelease, isIdentifier) ||
		hasBuild && !allValid(strings.Split(build, "."), isIdentifier) {
		return key{rank: unparsable}
	}
	return k
}

func allValid(parts []string, valid func(string) bool) bool {
	return !slices.ContainsFunc(parts, func(part string) bool { return !valid(part) })
}

func isNumber(text string) bool { return text != "" && leadingDigits(text) == text }

func isVersionNumber(text string) bool { return isNumber(text) && (text == "0" || text[0] != '0') }

func isIdentifier(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool {
		return (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && r != '-' && r != '_'
	})
}

func leadingDigits(text string) string {
	end := 0
	for end < len(text) && text[end] >= '0' && text[end] <= '9' {
		end++
	}
	return text[:end]
}

// semver returns the version to check against a range.
func (k key) semver() *semver.Version {
	var numbers [3]uint64
	for i := range numbers {
		// On overflow ParseUint returns the largest uint64, which still compares correctly with a range's bounds.
		numbers[i], _ = strconv.ParseUint(k.number(i), 10, 64)
	}
	return semver.New(numbers[0], numbers[1], numbers[2], strings.Join(k.prerelease, "."), "")
}

// compareKeys follows SemVer 2 precedence, of which integers are a special case.
func compareKeys(a, b key) int {
	switch {
	case !a.exists() && !b.exists():
		return 0
	case a.rank != b.rank:
		return cmp.Compare(a.rank, b.rank)
	case a.negative && b.negative:
		return compareNumbers(b.number(0), a.number(0))
	case a.negative != b.negative:
		return higherIf(b.negative)
	}
	for i := range 3 {
		if c := compareNumbers(a.number(i), b.number(i)); c != 0 {
			return c
		}
	}
	if (a.prerelease == nil) != (b.prerelease == nil) {
		return higherIf(a.prerelease == nil)
	}
	return slices.CompareFunc(a.prerelease, b.prerelease, compareIdentifiers)
}

func higherIf(higher bool) int {
	if higher {
		return 1
	}
	return -1
}

func compareIdentifiers(a, b string) int {
	switch aNumber, bNumber := isNumber(a), isNumber(b); {
	case aNumber && bNumber:
		return compareNumbers(a, b)
	case aNumber != bNumber:
		return higherIf(bNumber)
	}
	return strings.Compare(a, b)
}

func compareNumbers(a, b string) int {
	a, b = strings.TrimLeft(a, "0"), strings.TrimLeft(b, "0")
	return cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b))
}

// compareText compares runs of digits as numbers and everything else byte by byte. Texts that
// differ only in leading zeros are ordered by their bytes, so the result is 0 only for equal
// texts.
func compareText(a, b string) int {
	x, y := a, b
	for x != "" && y != "" {
		xDigits, yDigits := leadingDigits(x), leadingDigits(y)
		var c int
		if xDigits != "" && yDigits != "" {
			c = compareNumbers(xDigits, yDigits)
			x, y = x[len(xDigits):], y[len(yDigits):]
		} else {
			c = cmp.Compare(x[0], y[0])
			x, y = x[1:], y[1:]
		}
		if c != 0 {
			return c
		}
	}
	return cmp.Or(cmp.Compare(len(x), len(y)), strings.Compare(a, b))
}
