package escape

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestOneLine(t *testing.T) {
	for text, want := range map[string]string{
		"Zoë → 東京 [::1]:80":   "Zoë → 東京 [::1]:80",
		"a\nKey: b":           `a\nKey: b`,
		"\x1b[2J\u009b\u202e": `\x1b[2J\u009b\u202e`,
		"  ::error::x":        `  \u003a:error::x`,
		"see ###[error]x":     `see ##\u0023[error]x`,
	} {
		if got := OneLine(text); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestQuotedKeepsTheMeaning(t *testing.T) {
	const text = "é \x7f\u009b\U000E0001 \\##[error]"
	var out strings.Builder
	if err := json.NewEncoder(RecordWriter(&out)).Encode(text); err != nil {
		t.Fatal(err)
	}
	if want := `"é \u007f\u009b\udb40\udc01 \\#\u0023[error]"` + "\n"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
	var back string
	if err := json.Unmarshal([]byte(out.String()), &back); err != nil || back != text {
		t.Errorf("it reads back as %q (%v)", back, err)
	}
}
