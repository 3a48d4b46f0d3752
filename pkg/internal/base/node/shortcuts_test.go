package node

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// takesShortcuts has what the scanner and the printer must both know, or they gain nothing.
const takesShortcuts = `apiVersion: apps/v1
spec:
  replicas: 3
  paused: false
  empty: {}
  containers:
  - name: main
    image: registry.test:5000/web:1.0.0@sha256:ab
    args:
    - --port=80
    - "8080"
    - two words
    ports:
    - containerPort: 80
    env: []
  path: ./a/b
`

func addSeeds(f *testing.F) {
	for _, seed := range []string{
		takesShortcuts, "# head\n#\n# more \n" + takesShortcuts, "# apart\n\na: b\n", "#x\n a: b\n", "\n\na: b", "a: b\n\n\nc:\n\n  - d\n  - e: f\n    g:\n    - h\n",
		"a: |\n  one\n  two\nb:\n- c: |\n    three\n- |\n  four\n", "a: |-\n  one\n", "a: b\n  c\n", "a: b: c\n", "a:\nb:\n", "a:\n- - b\n", "a:\n-\n  b: c\n", "a:\n  - b\n  c: d\n",
		"a: b # c\n", "a: &x b\nc: *x\n", "a: b\n---\nc: d\n", "a:\tb\n", `"a: b": "c: d"`, `a: "b" c"`, "a :   b \n", "a:\n-   b: c\n    d: e\n  f: g\n", "a: [b]\n", "a:\n b\n",
	} {
		f.Add(seed)
	}
	for word := range strings.FieldsSeq("y on null ~ 0 010 0x1F 0b1 0o7 1_000 1e3 1.0 1.0.0 12:30 2026-12-25 2026-1-2T3:4:5Z 99999999999999999999 True << = --- -1 .5 _1 $a é a, a] a?") {
		f.Add(word + ": " + word + "\nlist:\n- " + word + "\n- \"" + word + "\"\n")
	}
}

func agreesWithLibrary(t *testing.T, text string) (scanned bool) {
	t.Helper()
	got := scan([]byte(text))
	if got == nil {
		return false
	}
	if want, err := parseWithLibrary([]byte(text)); err != nil || !reflect.DeepEqual(want, []*yaml.Node{got}) {
		t.Fatalf("the library reads %q differently (%v)", text, err)
	}
	return true
}

func FuzzScanner(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, text string) { agreesWithLibrary(t, text) })
}

func FuzzPrinter(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, text string) {
		nodes := []*yaml.Node{Map(text, text, "list", Seq(text, Map("key", text)))}
		roots, _ := Parse([]byte(text))
		for _, root := range roots {
			if root, err := Expand(root); err == nil {
				nodes = append(nodes, root, Canonical(root))
				if IsCanonical(root) && len(Changed(root, Canonical(root))) > 0 {
					t.Errorf("%q is not canonical", text)
				}
			}
		}
		for _, n := range nodes {
			got, _ := Encode(n)
			if want, _ := appendWithLibrary(nil, n); string(got) != string(want) {
				t.Errorf("got:\n%s\nthe library prints:\n%s", got, want)
			}
		}
	})
}

func TestOrdinaryYAMLTakesTheShortcuts(t *testing.T) {
	document := scan([]byte(takesShortcuts))
	if document == nil {
		t.Fatal("the scanner gave up")
	}
	var p printer
	if !p.mapping(Canonical(document.Content[0]), 0) || string(p.text) != takesShortcuts {
		t.Errorf("the printer gave:\n%s", p.text)
	}
}

// Fuzzing bytes seldom finds odd indentation, which is where the scanner could go wrong.
func TestScannerAgreesOnAnyIndentation(t *testing.T) {
	lines := []string{"a:", "b: c", "- d", "- e:", "- f: g", "-  h: []", "", "i", `- "j"`, `"k": {}`, "-", "l: m n"}
	random := rand.New(rand.NewPCG(1, 2))
	scanned := 0
	for range 200_000 {
		text := "top:\n"
		for range 1 + random.IntN(5) {
			text += strings.Repeat(" ", []int{0, 0, 1, 2, 2, 3, 4}[random.IntN(7)]) + lines[random.IntN(len(lines))] + "\n"
		}
		if agreesWithLibrary(t, text) {
			scanned++
		}
	}
	if scanned < 1000 {
		t.Errorf("only %d texts took the shortcut", scanned)
	}
}
