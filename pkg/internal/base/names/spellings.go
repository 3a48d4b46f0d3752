package names

import (
	"strings"
)

// Spellings finds the paths that are one on a file system that ignores case, as
// those of macOS and Windows do.
type Spellings map[string]string

// Add records a file and the folders above it. If one of them is known in
// another spelling, it returns both.
func (s Spellings) Add(file string) (own, other string) {
	for ; file != "." && file != ""; file = file[:max(0, strings.LastIndexByte(file, '/'))] {
		folded := strings.ToLower(file)
		switch known, taken := s[folded]; {
		case !taken:
			s[folded] = file
		case known == file:
			return own, other
		default:
			own, other = file, known // the topmost is the one to rename
		}
	}
	return own, other
}
