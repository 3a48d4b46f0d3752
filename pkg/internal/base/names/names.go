// Package names makes text fit where Kubernetes and people read it: object
// names, label values, and suggestions for a misspelt word.
package names

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// MaxLabel is the longest label value, and so the longest name of anything
// that a controller copies into one: Jobs and Flux Kustomizations.
const MaxLabel = 63

var (
	imageTag    = regexp.MustCompile(`^\w[\w.-]*$`)
	illegal     = regexp.MustCompile(`[^a-z0-9.-]`)
	illegalDots = regexp.MustCompile(`[.-]+\.[.-]*|\.[.-]+`)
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

// IsLabel reports whether s is a label value that is not empty. Such a value is
// also safe as one element of a path.
func IsLabel(s string) bool { return len(s) <= MaxLabel && isWord(s, true, "-_.") }

func isDNSPart(s string) bool { return isWord(s, false, "-") }

// isWord reports whether s is letters and digits, with the inner characters
// between them. It is no regexp, as every label of every object passes here.
func isWord(s string, capitals bool, inner string) bool {
	for i := range len(s) {
		switch b := s[i]; {
		case 'a' <= b && b <= 'z', '0' <= b && b <= '9', capitals && 'A' <= b && b <= 'Z':
		case i == 0, i == len(s)-1, strings.IndexByte(inner, b) < 0:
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
	s = illegal.ReplaceAllString(strings.ToLower(s), "-")
	return strings.Trim(illegalDots.ReplaceAllString(s, "-"), ".-")
}

// Cut shortens a clean name to at most limit characters.
func Cut(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	return strings.TrimRight(s[:limit], ".-_")
}

// Fit shortens a clean name like Cut, but keeps long names distinct.
func Fit(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	return Cut(s, limit-9) + "-" + Digest(s)
}

// Digest returns eight characters that stand for s.
func Digest(s string) string {
	sum := sha256.Sum256([]byte(s))
	return hex.EncodeToString(sum[:4])
}

// Set returns the names in some lists, sorted, and each once.
func Set(lists ...[]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}

// Closest returns the choice that word looks like a slip for, or "".
func Closest(word string, choices []string) string {
	fold := strings.NewReplacer("-", "", "_", "")
	word = fold.Replace(strings.ToLower(word))
	best, bestDistance := "", 3
	for _, choice := range choices {
		folded := fold.Replace(strings.ToLower(choice))
		distance := levenshtein.ComputeDistance(word, folded)
		// Two edits turn one short word into many others, unless they are a swap.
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

// Choices words the way out of a name that is not among the choices.
func Choices(word string, choices []string) string {
	if len(choices) == 0 {
		return "there are none"
	}
	list := "choose from: " + strings.Join(choices, ", ")
	if closest := Closest(word, choices); closest != "" && len(choices) > 1 {
		return "did you mean " + closest + "? (" + list + ")"
	}
	return list
}
