package setters

import (
	"strings"
	"testing"

	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

const testKptfile = `apiVersion: kpt.dev/v1alpha1
kind: Kptfile
metadata: {name: p}
openAPI:
  definitions:
    io.k8s.cli.setters.size:
      x-k8s-cli: {setter: {name: size, value: small, enumValues: {small: 1Gi, large: 8Gi}}}
    io.k8s.cli.setters.host:
      x-k8s-cli: {setter: {name: host, value: example.test}}
    io.k8s.cli.substitutions.url:
      x-k8s-cli: {substitution: {pattern: "https://H", values: [{marker: H, ref: "#/definitions/io.k8s.cli.setters.host"}]}}
    io.k8s.cli.substitutions.twice:
      x-k8s-cli:
        substitution:
          pattern: A B
          values:
          - {marker: A, ref: "#/definitions/io.k8s.cli.substitutions.url"}
          - {marker: B, ref: "#/definitions/io.k8s.cli.substitutions.url"}
    io.k8s.cli.substitutions.loop:
      x-k8s-cli: {substitution: {pattern: L, values: [{marker: L, ref: "#/definitions/io.k8s.cli.substitutions.loop"}]}}
`

func parsePackage(t *testing.T, field string) []Document {
	t.Helper()
	roots, err := node.Parse([]byte(testKptfile + "---\napiVersion: apps/v1\nkind: Deployment\nspec:\n  " + field + "\n"))
	if err != nil {
		t.Fatal(err)
	}
	return []Document{{"Kptfile", roots[0]}, {"object.yaml", roots[1]}}
}

func TestApply(t *testing.T) {
	const template = ` # {"$kpt-template":"true"}`
	for _, c := range []struct {
		field, variable string
		want            any
		fault           string
	}{
		{field: `x: a # {"$kpt-set":"size"}`, variable: "size=large", want: "8Gi"},
		{field: `x: a # {"$kpt-set":"size"}`, variable: "size=huge", fault: `cannot be "huge"`},
		{field: `x: a # {"$kpt-set":"size"}`, want: "a"},
		{field: `x: a # {"$kpt-set":"twice"}`, variable: "host=h", want: "https://h https://h"},
		{field: `x: a # {"$kpt-set":"loop"}`, fault: "loop → loop"},
		{field: `x: a # {"$kpt-set":"size"} and more`, fault: "not one JSON object"},
		{field: `x: 1 # kpt-set: ${n}`, variable: "n=2", want: 2},
		{field: `x: a # kpt-set: ${n}`, variable: "n=2", want: "2"},
		{field: `x: a-b-c # kpt-set: ${l}-${r}`, variable: "r=z", fault: "cannot tell which part"},
		{field: `replicas: "1" # kpt-set: ${n}`, variable: "n=2", want: 2},
		{field: `replicas: 1 # kpt-set: ${n}`, variable: "n=many", fault: "must be of type integer"},
		{field: `x: '{{ value "size" }} {{ .Values.host }}'` + template, want: "1Gi example.test"},
		{field: `x: '{{ value "t" }}'` + template, variable: "t={{ nargs }}", want: "{{ nargs }}"},
		{field: `x: '{{ value "hots" }}'` + template, fault: `no variable or setter "hots"`},
		{field: `x: '{{ render "t" "a" }}'` + template, variable: "t={{ args 1 }}", fault: "no argument 1"},
		{field: `x: '{{ env "HOME" }}'` + template, fault: "env"},
	} {
		t.Run(c.field+" "+c.variable, func(t *testing.T) {
			documents := parsePackage(t, c.field)
			var variables []Variable
			if name, value, given := strings.Cut(c.variable, "="); given {
				variables = []Variable{{Name: name, Value: value}}
			}
			// A second run must change nothing.
			for range 2 {
				_, problems := Apply(documents, variables)
				if c.fault != "" {
					if len(problems) != 1 || !problems[0].Fatal || !strings.Contains(problems[0].Message, c.fault) {
						t.Fatalf("got %v, want the error %q", problems, c.fault)
					}
					return
				}
				if got := node.Value(node.Get(documents[1].Root, "spec").Content[1]); got != c.want || problems != nil {
					t.Fatalf("got %#v and %v, want %#v", got, problems, c.want)
				}
			}
		})
	}
}

func TestVendoredPackageKeepsItsDefinitions(t *testing.T) {
	documents := parsePackage(t, `x: a # {"$kpt-set":"url"}`)
	if _, problems := Vendor(documents, []Variable{{Name: "host", Value: "first"}}); problems != nil || node.Get(documents[0].Root, "openAPI") != nil {
		t.Fatalf("got %v, or a Kptfile that kpt 1 refuses", problems)
	}
	used, problems := Apply(documents, []Variable{{Name: "host", Value: "second"}})
	if got := node.Text(documents[1].Root, "spec", "x"); got != "https://second" || !used["host"] || problems != nil {
		t.Errorf("got %q, %v and %v", got, used, problems)
	}
}
