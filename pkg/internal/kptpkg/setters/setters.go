// Package setters applies variables to the documents of a kpt package: the
// setters and substitutions of kpt 0.x, the `# kpt-set:` comments of kpt 1, and
// marked templates. It does no I/O, and keeps comments.
package setters

import (
	"fmt"
	"path"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// A Variable is a value for the setter of that name.
type Variable struct {
	Name, Value string
	List        []string
	IsList      bool
	// SetBy is recorded in a Kptfile that defines the setter. It may be empty.
	SetBy string
}

// A Document is one YAML document of a package, as parsed, with its comments.
type Document struct {
	File string
	Root *yaml.Node
}

// IsKptfile reports whether the document describes a package.
func (d Document) IsKptfile() bool { return node.Text(d.Root, "kind") == "Kptfile" }

// A Problem is a fault in a package or in its variables. One that is not Fatal
// is a warning.
type Problem struct {
	File    string
	Line    int
	Message string
	Fatal   bool
}

// Apply changes documents in place, and returns the names that a field or a
// template has used. Of two variables with one name the later wins. A document
// takes its definitions from the nearest Kptfile at or above it, if there is one.
// Applying to the result renders no template a second time.
func Apply(documents []Document, variables []Variable) (used map[string]bool, problems []Problem) {
	r := apply(documents, variables)
	return r.used, r.problems
}

// Vendor is Apply for a package that is to be stored. It also rewrites each
// Kptfile for kpt 1, in such a way that Apply still finds its definitions.
func Vendor(documents []Document, variables []Variable) (used map[string]bool, problems []Problem) {
	r := apply(documents, variables)
	for _, s := range r.scopes {
		if s.kptfile.Root != nil {
			s.upgrade()
		}
	}
	return r.used, r.problems
}

// run is the state of one Apply.
type run struct {
	variables map[string]Variable
	scopes    []*scope
	used      map[string]bool
	problems  []Problem
}

func apply(documents []Document, variables []Variable) *run {
	r := &run{variables: map[string]Variable{}, used: map[string]bool{}}
	for _, v := range variables {
		r.variables[v.Name] = v
	}
	r.divide(documents)
	for _, s := range r.scopes {
		s.define()
		var fields []*field
		for _, d := range s.documents {
			fields = append(fields, s.markedFields(d)...)
		}
		s.learn(fields)
		for _, f := range fields {
			s.set(f)
			s.render(f)
		}
		s.record()
	}
	return r
}

// divide gives each document to the scope of its Kptfile.
func (r *run) divide(documents []Document) {
	outside := &scope{run: r}
	r.scopes = []*scope{outside}
	byFolder := map[string]*scope{}
	for _, d := range documents {
		if !d.IsKptfile() {
			continue
		}
		if byFolder[path.Dir(d.File)] != nil {
			r.fail(place{d.File, d.Root.Line}, "this folder has two Kptfiles; keep one")
			continue
		}
		s := &scope{run: r, kptfile: d}
		byFolder[path.Dir(d.File)], r.scopes = s, append(r.scopes, s)
	}
	for _, d := range documents {
		folder := path.Dir(d.File)
		for byFolder[folder] == nil && folder != path.Dir(folder) {
			folder = path.Dir(folder)
		}
		s := byFolder[folder]
		if s == nil {
			s = outside
		}
		if !d.IsKptfile() {
			s.documents = append(s.documents, d)
		}
	}
}

type place struct {
	file string
	line int
}

func (r *run) fail(at place, format string, args ...any) {
	r.add(Problem{at.file, at.line, fmt.Sprintf(format, args...), true})
}

func (r *run) warn(at place, format string, args ...any) {
	r.add(Problem{at.file, at.line, fmt.Sprintf(format, args...), false})
}

func (r *run) add(p Problem) {
	if !slices.Contains(r.problems, p) {
		r.problems = append(r.problems, p)
	}
}
