package node

import (
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// isPlain reports whether s is ASCII that YAML's block style allows without quotes. It returns
// false in doubtful cases, which the shortcuts then leave to the YAML library.
func isPlain(s string) bool {
	if s == "" || s[len(s)-1] == ' ' || s[len(s)-1] == ':' {
		return false
	}
	switch first := s[0]; {
	case isLetter(first), first >= '0' && first <= '9', first == '/', first == '_', first == '$':
	case strings.HasPrefix(s, "./"), len(s) > 2 && s[:2] == "--" && isLetter(s[2]):
	default:
		return false
	}
	for i := 1; i < len(s); i++ {
		if c := s[i]; c < ' ' || c > '~' || c == '#' || c == ' ' && s[i-1] == ':' {
			return false
		}
	}
	return true
}

func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }

// needsNoEscape reports whether s is ASCII that can go between double quotes as it is.
func needsNoEscape(s string) bool {
	for i := range len(s) {
		if c := s[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			return false
		}
	}
	return true
}

// plainTag returns the type of unquoted text that has passed isPlain. It returns "" unless
// every YAML reader agrees on the type.
func plainTag(s string) string {
	switch {
	case s == "true" || s == "false":
		return yaml.NodeTagBool
	case isDecimal(s):
		return yaml.NodeTagInt
	case stringStyle(s) == 0:
		return yaml.NodeTagString
	}
	return ""
}

// isDecimal reports whether s is a decimal integer without sign or leading zero that fits an int64.
func isDecimal(s string) bool {
	const maxDigits = 18
	if s == "" || len(s) > maxDigits || s[0] == '0' && s != "0" {
		return false
	}
	for i := range len(s) {
		if s[i] < '0' || s[i] > '9' {
			return false
		}
	}
	return true
}
