package escape

import (
	"regexp"
	"strings"
)

var safeInShell = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// ShellWord returns s as one word of a shell command, in quotes only if it needs them.
func ShellWord(s string) string {
	if safeInShell.MatchString(s) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}
