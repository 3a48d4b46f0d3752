package node

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf16"
)

func TestSpellingsOfOneFile(t *testing.T) {
	const clean = "a: é/😀\n---\nb: |\n  x\n  y\n"
	want, err := Parse([]byte(clean))
	if err != nil {
		t.Fatal(err)
	}
	windows := "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n")
	var little, big []byte
	for _, unit := range utf16.Encode([]rune(windows)) {
		little, big = append(little, byte(unit), byte(unit>>8)), append(big, byte(unit>>8), byte(unit))
	}
	for _, text := range []string{
		windows, string(little), string(big), strings.ReplaceAll(clean, "\n", "\r"),
		"---\n---\n# none\n---\n" + clean + "---\n",
		strings.Replace(clean, "---", "...", 1) + "...\n",
		strings.Replace(clean, "---\n", "---\n\uFEFF", 1),
		"%YAML 1.2\n---\n" + clean,
	} {
		if got, err := Parse([]byte(text)); err != nil || Hash(got...) != Hash(want...) {
			t.Errorf("%q is read as something else (%v)", text, err)
		}
	}
	const asPythonWritesIt = "\t{\n\t\"a\":\t\"\\u00e9\\/\\ud83d\\ude00\"\n}"
	if got, err := Parse([]byte(asPythonWritesIt)); err != nil || Hash(got...) != Hash(want[0]) {
		t.Errorf("JSON is read as something else (%v)", err)
	}
}

func TestParseNamesTheCause(t *testing.T) {
	// This adds 12,000 values, which one document may.
	tens := "a: &a [x,x,x,x,x,x,x,x,x,x]\n"
	for c := 'b'; c < 'e'; c++ {
		tens += fmt.Sprintf("%c: &%[1]c [%s]\n", c, strings.Repeat("*"+string(c-1)+",", 10))
	}
	if _, err := Parse([]byte(tens)); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ text, want string }{
		{"a: 1\nb: caf\xe9\n", "line 2: the byte 0xE9 is not UTF-8"},
		{"a\x00:\x00 \x001\x00", "line 1: the byte 0x00 is not UTF-8"},
		{"a: 1\nb: \x1b[0m\n", "line 2: this line has the control character U+001B"},
		{"a:\u00a01\nb: 2\n", "line 1: this line has a no-break space"},
		{"```yaml\na: 1\n```\n", "line 1: this line is a Markdown code fence"},
		{"a: 1\n---\n<<<<<<< HEAD\n=======\n>>>>>>> other\n", "line 3: this file has merge-conflict markers"},
		{strings.Repeat(tens+"---\n", 30), "aliases expand"},
		{"a: &a " + strings.Repeat("x", 1<<20) + "\nb: [" + strings.Repeat("*a,", 17) + "]", "line 2: aliases expand"},
		{strings.Repeat("[", 300) + strings.Repeat("]", 300), "line 1: values are nested more than 200 deep"},
		{strings.Repeat("[", 20_000), "line 1: values are nested more than 200 deep"},
		{"[" + strings.Repeat("x,", maxSeparators) + "]", "lines, keys and list entries"},
		{strings.Repeat("---\n", maxDocuments+1), "20000 documents"},
		{strings.Repeat("x", 16<<20+1), "limit of 16 MiB"},
	} {
		if _, err := Parse([]byte(c.text)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.40q: got %v, want %s", c.text, err, c.want)
		}
	}
}
