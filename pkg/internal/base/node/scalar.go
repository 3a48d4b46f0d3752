package node

import (
	"encoding/base64"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// keywords maps each unquoted word that YAML 1.1, and so Kubernetes, does not read as a
// string to its type and canonical spelling.
var keywords = map[string]typedValue{}

type typedValue struct{ tag, value string }

func init() {
	for _, group := range []struct{ tag, value, spellings string }{
		{yaml.NodeTagBool, "true", "y Y yes Yes YES true True TRUE on On ON"},
		{yaml.NodeTagBool, "false", "n N no No NO false False FALSE off Off OFF"},
		{yaml.NodeTagNull, "null", " ~ null Null NULL"}, // the leading space adds the empty string
		{yaml.NodeTagFloat, ".nan", ".nan .NaN .NAN"},
		{yaml.NodeTagFloat, ".inf", ".inf .Inf .INF +.inf +.Inf +.INF"},
		{yaml.NodeTagFloat, "-.inf", "-.inf -.Inf -.INF"},
	} {
		for spelling := range strings.SplitSeq(group.spellings, " ") {
			keywords[spelling] = typedValue{group.tag, group.value}
		}
	}
}

var (
	floatSyntax = regexp.MustCompile(`^[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?$`)
	// ambiguousString matches text that Kubernetes reads as a string but other YAML readers do
	// not: dates, base-60 numbers, and numbers that are too large for Go.
	ambiguousString = regexp.MustCompile(`^(\d{4}-\d\d?-\d\d?([Tt ].*)?|[-+]?[0-9][0-9_]*(:[0-5]?[0-9])+(\.[0-9_]*)?|[-+]?0[xXoObB][-+]?[0-9a-fA-F_]+|[-+]?[0-9._]*[0-9][0-9._]*[eE][-+]?[0-9]+|[-+]?[0-9_]*\.?[0-9_]+)$`)
)

// looksNumeric is a quick test that lets most text skip the parsing of numbers and dates.
func looksNumeric(s string) bool {
	if s == "" || (s[0] < '0' || s[0] > '9') && s[0] != '-' && s[0] != '+' && s[0] != '.' {
		return false
	}
	return len(s) > 4 && s[4] == '-' || strings.Trim(s, "0123456789abcdefABCDEFxXoOpP_.:+-") == ""
}

// mayBeKeyword is a quick test that lets most text skip the lookup in keywords.
func mayBeKeyword(s string) bool {
	return len(s) <= len("false") && (s == "" || strings.IndexByte("yYtToOnNfF~.+-", s[0]) >= 0)
}

// resolveUnquoted returns the type that Kubernetes gives unquoted text, and a spelling of the
// value on which YAML 1.1 and 1.2 agree.
func resolveUnquoted(text string) (tag, value string) {
	if mayBeKeyword(text) {
		if keyword, ok := keywords[text]; ok {
			return keyword.tag, keyword.value
		}
	}
	if !looksNumeric(text) {
		return yaml.NodeTagString, text
	}
	digits := text
	if text[0] != '.' {
		digits = strings.ReplaceAll(text, "_", "")
		if i, err := strconv.ParseInt(digits, 0, 64); err == nil {
			return yaml.NodeTagInt, strconv.FormatInt(i, 10)
		}
		if u, err := strconv.ParseUint(digits, 0, 64); err == nil {
			return yaml.NodeTagInt, strconv.FormatUint(u, 10)
		}
	}
	if text[0] == '.' || floatSyntax.MatchString(digits) {
		if f, err := strconv.ParseFloat(digits, 64); err == nil {
			return yaml.NodeTagFloat, formatFloat(f)
		}
	}
	return yaml.NodeTagString, text
}

// formatFloat always writes a dot, because YAML 1.1 does not read a number without one as a float.
func formatFloat(f float64) string {
	format := byte('f')
	if abs := math.Abs(f); abs >= 1e21 || abs != 0 && abs < 1e-6 {
		format = 'e'
	}
	mantissa, exponent, hasExponent := strings.Cut(strconv.FormatFloat(f, format, -1, 64), "e")
	if !strings.Contains(mantissa, ".") {
		mantissa += ".0"
	}
	if hasExponent {
		return mantissa + "e" + exponent
	}
	return mantissa
}

// Scalar returns the type that Kubernetes gives a scalar, and its value.
func Scalar(n *yaml.Node) (tag, value string) {
	if n.Style&yaml.TaggedStyle != 0 {
		switch n.ShortTag() {
		case yaml.NodeTagBool, yaml.NodeTagInt, yaml.NodeTagFloat, yaml.NodeTagNull:
			return resolveUnquoted(n.Value)
		case "!!binary":
			if decoded, err := base64.StdEncoding.DecodeString(n.Value); err == nil {
				return yaml.NodeTagString, strings.ToValidUTF8(string(decoded), "\uFFFD")
			}
		}
		return yaml.NodeTagString, n.Value
	}
	if n.Style&(yaml.DoubleQuotedStyle|yaml.SingleQuotedStyle|yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
		return yaml.NodeTagString, n.Value
	}
	return resolveUnquoted(n.Value)
}

// stringStyle returns the style in which every YAML reader takes s as that same string. The
// zero style leaves it to the YAML library, which quotes only where the syntax demands it.
func stringStyle(s string) yaml.Style {
	if strings.Contains(s, "\n") {
		if safeAsBlock(s) && !holdsWorkflowCommand(s) {
			return yaml.LiteralStyle
		}
		return yaml.DoubleQuotedStyle
	}
	tag, _ := resolveUnquoted(s)
	readsAsOtherType := tag != yaml.NodeTagString || s == "<<" || s == "=" || looksNumeric(s) && ambiguousString.MatchString(s)
	if readsAsOtherType || !needsNoEscape(s) && strings.ContainsFunc(s, unprintable) {
		return yaml.DoubleQuotedStyle
	}
	return 0
}

// safeAsBlock reports whether s survives being printed as a "|" block. The YAML library, here
// or in a host, gets leading white space and extra final line breaks wrong, and a block cannot
// escape an unprintable character.
func safeAsBlock(s string) bool {
	return !strings.ContainsAny(s[:1], " \t\n") && !strings.HasSuffix(s, "\n\n") &&
		!strings.ContainsFunc(s, func(r rune) bool { return r != '\n' && r != '\t' && unprintable(r) })
}

var workflowCommand = regexp.MustCompile(`(?m)^\s*::[A-Za-z].*::`)

// holdsWorkflowCommand reports whether GitHub Actions would run a line of s as a command if s
// appeared in a log as a block.
func holdsWorkflowCommand(s string) bool {
	return strings.Contains(s, "::") && workflowCommand.MatchString(s)
}

func unprintable(r rune) bool { return (r < ' ' || r > '~') && !unicode.IsPrint(r) }
