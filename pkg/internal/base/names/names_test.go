package names

import (
	"testing"

	"pgregory.net/rapid"
)

func TestCleanNamesAreAccepted(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := "x" + rapid.StringMatching(`[aZ9._+/é-]{0,90}`).Draw(t, "s")
		if got := TruncateUnique(Clean(s), MaxLabel); !IsObject(got) || !IsLabel(got) {
			t.Fatalf("%q became %q", s, got)
		}
	})
}

func TestClosest(t *testing.T) {
	choices := []string{"name", "type", "constraints", "verifyWith"}
	for word, want := range map[string]string{
		"tpye": "type", "constraint": "constraints", "contraint": "constraints", "verify_with": "verifyWith",
		"time": "", "team": "", "description": "",
	} {
		if got := Closest(word, choices); got != want {
			t.Errorf("Closest(%q) = %q, want %q", word, got, want)
		}
	}
}
