package node_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"pgregory.net/rapid"
	"sigs.k8s.io/kustomize/kyaml/yaml"
	k8syaml "sigs.k8s.io/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

func read(text string) (*yaml.Node, error) {
	roots, err := node.Parse([]byte(text))
	if err != nil {
		return nil, err
	}
	return node.Expand(roots[0])
}

func rewrite(t rapid.TB, text string) []byte {
	t.Helper()
	root, err := read(text)
	if err != nil {
		t.Fatal(err)
	}
	out, err := node.Encode(node.Canonical(root))
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func TestCanonicalSpelling(t *testing.T) {
	for in, want := range map[string]string{
		`on`: `true`, `"on"`: `"on"`, `No`: `false`, `'012'`: `"012"`, `"1e3"`: `"1e3"`, `1e3`: `1000.0`,
		`0644`: `420`, `1_000`: `1000`, `2024-01-15`: `"2024-01-15"`, `22:22`: `"22:22"`, `~`: `null`,
		`!!str 5`: `"5"`, `1.2.3`: `1.2.3`, `100m`: `100m`, `=`: `"="`, `"plain"`: `plain`, `1 # why`: `1 # why`,
	} {
		if got := string(rewrite(t, "a: "+in)); got != "a: "+want+"\n" {
			t.Errorf("%s became %q, want %s", in, got, want)
		}
	}
}

func TestUnquotedTextMeansTheSameToKubernetes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`[-+.]?[0-9][0-9_.:exob-]{0,7}|[yYnN]|o(n|ff)|\.[0-9e_]{1,4}`).Draw(t, "text")
		in := "list:\n- " + text + "\n" + text + ": key\n"
		want, err := k8syaml.YAMLToJSON([]byte(in))
		if err != nil {
			t.Skip("Kubernetes refuses it")
		}
		got, err := k8syaml.YAMLToJSON(rewrite(t, in))
		if err != nil || !bytes.Equal(got, want) {
			t.Fatalf("got %s (%v), want %s", got, err, want)
		}
	})
}

func TestAnyStringSurvives(t *testing.T) {
	awkward := rapid.StringOf(rapid.RuneFrom([]rune("a1.e-_: #'\"\t\n\r|\u0085\u2028\uFEFF")))
	rapid.Check(t, func(t *rapid.T) {
		s := rapid.OneOf(rapid.String(), awkward).Draw(t, "s")
		out, err := node.Encode(node.Seq(node.Map(s, node.Seq(s))))
		if err != nil {
			t.Fatal(err)
		}
		asJSON, err := k8syaml.YAMLToJSON(out)
		var got []map[string][]string
		if err := errors.Join(err, json.Unmarshal(asJSON, &got)); err != nil || len(got[0][s]) != 1 || got[0][s][0] != s {
			t.Fatalf("%q was printed as %q and read as %q (%v)", s, out, got, err)
		}
	})
}

func TestMergeKeys(t *testing.T) {
	got := rewrite(t, "a: &a {p: 1, q: 1}\nb: &b {q: 2, r: 2}\nc: {p: 3, <<: [*a, *b]}\nd: {!!merge <<: *b}")
	if want := "c:\n  p: 3\n  q: 1\n  r: 2\nd:\n  q: 2\n  r: 2\n"; !strings.HasSuffix(string(got), want) {
		t.Errorf("got\n%s", got)
	}
}

func TestRefusals(t *testing.T) {
	bomb := "a: &a [x,x,x,x,x,x,x,x,x,x]\n"
	for c := 'b'; c < 'm'; c++ {
		bomb += string(c) + ": &" + string(c) + " [" + strings.Repeat("*"+string(c-1)+",", 9) + "x]\n"
	}
	for text, want := range map[string]string{
		"a: 1\nb: 2\na: 3": `line 3: the key "a" is repeated (first on line 1)`,
		"a:\n\tb: 1":       "line 2: this line is indented with a tab",
		"a: 1\n<<<<<<< HEAD\nb: 1\n=======\nb: 2": "line 2: this file has merge-conflict markers",
		"a: !Ref b":  "the YAML tag !Ref",
		"a: {{ b }}": "a key must be plain text",
		"a: &a [*a]": "nested more than",
		bomb:         "aliases expand",
	} {
		if _, err := read(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestHashIsOfTheMeaning(t *testing.T) {
	hash := func(text string) string {
		root, err := read(text)
		if err != nil {
			t.Fatal(err)
		}
		return node.Hash(root)
	}
	base := hash("a: [1, true]\nb: x")
	if hash("b: 'x' # why\na:\n- 0x1\n- on") != base {
		t.Error("spelling or order changed the hash")
	}
	for _, other := range []string{"a: ['1', true]\nb: x", "a: [true, 1]\nb: x", "a: [1, true, b, x]"} {
		if hash(other) == base {
			t.Errorf("%q has the same hash", other)
		}
	}
}
