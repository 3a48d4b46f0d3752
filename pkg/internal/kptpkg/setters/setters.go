// Package setters applies variables to the documents of a kpt package: the
// setters and substitutions of kpt 0.x, the `# kpt-set:` comments of kpt 1, and
// marked templates. It does no I/O, and keeps comments.
package setters

import (
	"cmp"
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

// Apply changes the documents in place, and returns the names that a field or a template has used.
// If two variables have the same name, the later one wins. A document takes its definitions from
// the nearest Kptfile in its folder or above, if there is one. A second Apply on the result does
// not render any template again.
func Apply(documents []Document, variables []Variable) (used map[string]bool, problems []Problem) {
	a := apply(documents, variables)
	return a.used, a.problems
}

// Vendor is Apply for a package that is to be stored. It also rewrites each
// Kptfile for kpt 1, in such a way that Apply still finds its definitions.
func Vendor(documents []Document, variables []Variable) (used map[string]bool, problems []Problem) {
	a := apply(documents, variables)
	for _, s := range a.scopes {
		if s.kptfile.Root != nil {
			s.upgradeKptfile()
		}
	}
	return a.used, a.problems
}

// applier is the state that all scopes share during one call of Apply or Vendor.
type applier struct {
	variables map[string]Variable
	scopes    []*scope
	used      map[string]bool
	problems  []Problem
}

func apply(documents []Document, variables []Variable) *applier {
	a := &applier{variables: map[string]Variable{}, used: map[string]bool{}}
	for _, v := range variables {
		a.variables[v.Name] = v
	}
	a.assignScopes(documents)
	for _, s := range a.scopes {
		s.defineSetters()
		var fields []*field
		for _, d := range s.documents {
			fields = append(fields, s.markedFields(d)...)
		}
		s.noteFormerValues(fields)
		for _, f := range fields {
			s.set(f)
			s.renderTemplates(f)
		}
		s.storeValues()
	}
	return a
}

// assignScopes makes a scope for each Kptfile, and puts every other document into the scope of the nearest Kptfile.
func (a *applier) assignScopes(documents []Document) {
	outside := &scope{applier: a}
	a.scopes = []*scope{outside}
	byFolder := map[string]*scope{}
	for _, d := range documents {
		if !d.IsKptfile() {
			continue
		}
		if byFolder[path.Dir(d.File)] != nil {
			a.fail(position{d.File, d.Root.Line}, "this folder has two Kptfiles; keep one")
			continue
		}
		s := &scope{applier: a, kptfile: d}
		byFolder[path.Dir(d.File)] = s
		a.scopes = append(a.scopes, s)
	}
	for _, d := range documents {
		folder := path.Dir(d.File)
		for byFolder[folder] == nil && folder != path.Dir(folder) {
			folder = path.Dir(folder)
		}
		if !d.IsKptfile() {
			s := cmp.Or(byFolder[folder], outside)
			s.documents = append(s.documents, d)
		}
	}
}

type position struct {
	file string
	line int
}

func (a *applier) fail(at position, format string, args ...any) {
	a.add(Problem{at.file, at.line, fmt.Sprintf(format, args...), true})
}

func (a *applier) warn(at position, format string, args ...any) {
	a.add(Problem{at.file, at.line, fmt.Sprintf(format, args...), false})
}

func (a *applier) add(p Problem) {
	if !slices.Contains(a.problems, p) {
		a.problems = append(a.problems, p)
	}
}
