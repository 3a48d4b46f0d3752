package names

import "strings"

// Spellings finds paths that collide on a file system that ignores case, as on macOS and
// Windows. It maps each path in lower case to the spelling that was added first.
type Spellings map[string]string

// Add records a file and the folders above it. If one of these paths was added before in a
// different case, Add returns the new spelling and the existing one.
func (s Spellings) Add(file string) (added, existing string) {
	for ; file != "." && file != ""; file = file[:max(0, strings.LastIndexByte(file, '/'))] {
		folded := strings.ToLower(file)
		switch known, taken := s[folded]; {
		case !taken:
			s[folded] = file
		case known == file:
			return added, existing
		default:
			added, existing = file, known // keep going: the topmost collision is the one to report
		}
	}
	return added, existing
}
