// Package names checks, cleans and shortens the names of Kubernetes objects, label values and
// image tags. It also suggests the right name for a misspelt one, and finds paths that differ
// only in case.
package names

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// MaxLabel is the greatest length of a label value. It also limits the names of Jobs and Flux
// Kustomizations, which their controllers copy into labels.
const MaxLabel = 63

var (
	imageTag         = regexp.MustCompile(`^\w[\w.-]*$`)
	illegalCharacter = regexp.MustCompile(`[^a-z0-9.-]`)
	illegalDots      = regexp.MustCompile(`[.-]+\.[.-]*|\.[.-]+`)
)

// IsNamespace reports whether Kubernetes accepts s as a namespace.
func IsNamespace(s string) bool { return len(s) <= MaxLabel && isDNSPart(s) }

// IsObject reports whether Kubernetes accepts s as the name of most kinds.
func IsObject(s string) bool {
	for part := range strings.SplitSeq(s, ".") {
		if !isDNSPart(part) {
			return false
		}
	}
	return len(s) <= 253
}

// IsLabel reports whether s is a label value that is not empty. Such a value is also safe as
// one element of a path.
func IsLabel(s string) bool { return len(s) <= MaxLabel && isAlphanumeric(s, true, "-_.") }

func isDNSPart(s string) bool { return isAlphanumeric(s, false, "-") }

// isAlphanumeric reports whether s consists of letters and digits. The characters in
// allowInside may appear too, but not first or last. This avoids a regexp for speed: every
// label of every object is checked.
func isAlphanumeric(s string, allowUpper bool, allowInside string) bool {
	for i := range len(s) {
		switch b := s[i]; {
		case 'a' <= b && b <= 'z', '0' <= b && b <= '9', allowUpper && 'A' <= b && b <= 'Z':
		case i == 0, i == len(s)-1, strings.IndexByte(allowInside, b) < 0:
			return false
		}
	}
	return s != ""
}

// IsImageTag reports whether a registry accepts s as a tag.
func IsImageTag(s string) bool { return len(s) <= 128 && imageTag.MatchString(s) }

// Clean lower-cases s and replaces what an object name cannot hold.
func Clean(s string) string {
	if isDNSPart(s) {
		return s
	}
	s = illegalCharacter.ReplaceAllString(strings.ToLower(s), "-")
	return strings.Trim(illegalDots.ReplaceAllString(s, "-"), ".-")
}

// Truncate shortens a clean name to at most limit characters.
func Truncate(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	return strings.TrimRight(s[:limit], ".-_")
}

// TruncateUnique shortens a clean name like Cut, but ends it with a digest so that long names stay distinct.
func TruncateUnique(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	return Truncate(s, limit-9) + "-" + Digest(s)
}

// Digest returns a hash of s as eight hexadecimal digits.
func Digest(s string) string {
	sum := sha256.Sum256([]byte(s))
	return hex.EncodeToString(sum[:4])
}

// SortedUnique returns the names in all the lists, sorted and without duplicates.
func SortedUnique(lists ...[]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}

// Closest returns the choice that word is probably a misspelling of, or "". It allows two
// edits, and ignores case, dashes and underscores.
func Closest(word string, choices []string) string {
	dropSeparators := strings.NewReplacer("-", "", "_", "")
	word = dropSeparators.Replace(strings.ToLower(word))
	best := ""
	bestDistance := 3
	for _, choice := range choices {
		folded := dropSeparators.Replace(strings.ToLower(choice))
		distance := levenshtein.ComputeDistance(word, folded)
		// Two edits turn a short word into many unrelated ones, so accept them only if they swap letters.
		if distance == 2 && len(folded) < 6 && !sameLetters(word, folded) {
			continue
		}
		if distance < bestDistance {
			best, bestDistance = choice, distance
		}
	}
	return best
}

func sameLetters(a, b string) bool {
	return len(a) == len(b) && strings.Trim(a, b) == "" && strings.Trim(b, a) == ""
}

// Suggest returns the end of an error message about an unknown name: the valid choices, and a
// suggestion if word is close to one of them.
func Suggest(word string, choices []string) string {
	if len(choices) == 0 {
		return "there are none"
	}
	list := "choose from: " + strings.Join(choices, ", ")
	if closest := Closest(word, choices); closest != "" && len(choices) > 1 {
		return "did you mean " + closest + "? (" + list + ")"
	}
	return list
}
