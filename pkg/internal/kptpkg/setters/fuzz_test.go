package setters

import (
	"bytes"
	"slices"
	"testing"
	"unicode/utf8"

	k8syaml "sigs.k8s.io/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

const fuzzedObject = `kind: Thing
plain: a # kpt-set: ${v}
single: 'a' # kpt-set: ${v}
double: "a" # kpt-set: <${v}>
untouched: a
`

// Whatever else the package holds, a value reaches Kubernetes as the same
// string, adds no key, and leaves nothing for a second run to change.
func FuzzApply(f *testing.F) {
	for field, value := range map[string]string{
		`x: a # {"$kpt-set":"size"}`:                                         "1.10",
		`x: a # {"$kpt-set":"twice"}`:                                        "a\nb: c",
		`x: a-b # kpt-set: ${l}-${v}`:                                        "${v}",
		"x: # kpt-set: ${v}\n- a":                                            "[1, b]",
		"x: &a 1 # kpt-set: ${host}\ny: *a":                                  "2",
		"x: | # kpt-set: ${v}\n  a":                                          " it's\n",
		`x: '{{ value "v" }} {{ value "host" }}' # {"$kpt-template":"true"}`: "{{ no }}",
	} {
		f.Add(testKptfile, field, value)
	}
	f.Fuzz(func(t *testing.T, kptfile, other, value string) {
		var documents []Document
		for _, file := range [][2]string{{"ours/object.yaml", fuzzedObject}, {"theirs/Kptfile", kptfile}, {"theirs/other.yaml", other}} {
			roots, err := node.Parse([]byte(file[1]))
			if err != nil || len(roots) != 1 || !utf8.ValidString(value) {
				return
			}
			if _, err := node.Expand(roots[0]); err != nil {
				return
			}
			documents = append(documents, Document{file[0], roots[0]})
		}
		variables := []Variable{{Name: "v", Value: value}, {Name: "host", Value: value}}
		apply := func() (printed [][]byte, ok bool) {
			_, problems := Apply(documents, variables)
			for _, d := range documents {
				data, _ := node.Encode(d.Root)
				printed = append(printed, data)
			}
			return printed, !slices.ContainsFunc(problems, func(p Problem) bool { return p.Fatal })
		}

		first, ok := apply()
		var got map[string]any
		if err := k8syaml.UnmarshalStrict(first[0], &got); err != nil || len(got) != 5 ||
			got["plain"] != value || got["single"] != value || got["double"] != "<"+value+">" || got["untouched"] != "a" {
			t.Fatalf("%q was set as\n%s\nand read as %#v (%v)", value, first[0], got, err)
		}
		if second, stillOK := apply(); ok && stillOK && !slices.EqualFunc(first, second, bytes.Equal) {
			t.Fatalf("the first run gave\n%s\nand the second\n%s", first, second)
		}
	})
}
