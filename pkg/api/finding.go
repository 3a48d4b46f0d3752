package api

import (
	"fmt"
	"slices"
	"strconv"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/base/urls"
)

// Origin is a place in a source file. File is slash-separated and starts at the
// source tree's root. Line is 0 and Field is empty where they are not known.
type Origin struct {
	File  string `json:"file,omitempty"`
	Line  int    `json:"line,omitempty"`
	Field string `json:"field,omitempty"`
	node  *yaml.Node
}

// At returns the origin of a field, or a list position, below o. If the file does not have that
// field, the line is that of the closest one that it has.
func (o Origin) At(path ...string) Origin {
	for _, name := range path {
		if node.IsSeq(o.node) {
			if i, err := strconv.Atoi(name); err == nil && i >= 0 {
				o = o.Item(i)
				continue
			}
		}
		if o.Field == "" {
			o.Field = name
		} else {
			o.Field += "." + name
		}
		parent := o.node
		o.node = nil
		for key, value := range node.Fields(parent) {
			if key.Value == name {
				o.Line, o.node = key.Line, value
			}
		}
	}
	return o
}

// Item returns the origin of an entry in the list at o.
func (o Origin) Item(i int) Origin {
	o.Field += "[" + strconv.Itoa(i) + "]"
	items := node.Items(o.node)
	o.node = nil
	if i < len(items) {
		o.Line, o.node = items[i].Line, items[i]
	}
	return o
}

// Written returns what stands at o, or nil. It must not be changed.
func (o Origin) Written() *yaml.Node { return o.node }

// Detached returns o without its hold on the document, after which At finds no lines.
func (o Origin) Detached() Origin {
	o.node = nil
	return o
}

// Position returns "file:line", or the file and field where the line is not known.
func (o Origin) Position() string {
	switch {
	case o.Line > 0:
		return o.File + ":" + strconv.Itoa(o.Line)
	case o.Field != "":
		return o.File + " (" + o.Field + ")"
	}
	return o.File
}

// Severity says what a finding does to a run. The values are those of KRM results.
type Severity string

// An Error stops the run from writing. A Warning does so only when asked to.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Note    Severity = "info"
)

// Finding is one thing to tell the user. Its message names the way out.
type Finding struct {
	Severity Severity
	Origin   Origin
	Message  string
}

// Findings collects what a run has to say, so that it is reported together.
type Findings []Finding

// Errorf adds an error.
func (f *Findings) Errorf(at Origin, format string, args ...any) { f.addf(Error, at, format, args...) }

// Warnf adds a warning.
func (f *Findings) Warnf(at Origin, format string, args ...any) { f.addf(Warning, at, format, args...) }

// Notef adds a note.
func (f *Findings) Notef(at Origin, format string, args ...any) { f.addf(Note, at, format, args...) }

func (f *Findings) addf(severity Severity, at Origin, format string, args ...any) {
	// Detached, findings compare equal.
	*f = append(*f, Finding{severity, at.Detached(), urls.RedactText(fmt.Sprintf(format, args...))})
}

// Has reports whether any finding has the severity.
func (f *Findings) Has(severity Severity) bool {
	return slices.ContainsFunc(*f, func(x Finding) bool { return x.Severity == severity })
}
