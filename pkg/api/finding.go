package api

import (
	"fmt"
	"slices"
	"strconv"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/base/urls"
)

// Origin is a position in a source file. File is slash-separated and starts at the source tree's root.
// Field is a path such as environments[0].name. Line is 0 and Field is empty where they are not known.
type Origin struct {
	File  string     `json:"file,omitempty"`
	Line  int        `json:"line,omitempty"`
	Field string     `json:"field,omitempty"`
	node  *yaml.Node // the value at this position, if known
}

// At returns the origin of a field below o. A number in the path selects an entry of a list. If the
// file lacks the field, the line is that of its nearest parent that the file has.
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
				o.Line = key.Line
				o.node = value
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
		o.Line = items[i].Line
		o.node = items[i]
	}
	return o
}

// Written returns the value that is written at o, or nil. The caller must not change it.
func (o Origin) Written() *yaml.Node { return o.node }

// Detached returns o without its pointer into the document, so that the document can be freed. On the
// result, Written returns nil, and At and Item keep o's line.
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

// Severity says how serious a finding is. The values are those of a KRM function's results.
type Severity string

// After an Error, nothing is written. A Warning fails only keelson check --strict, and a Note fails nothing.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Note    Severity = "info"
)

// Finding is an error, warning or note for the user. Its message says what is wrong and what to do about it.
type Finding struct {
	Severity Severity
	Origin   Origin
	Message  string
}

// Findings collects findings, so that all of them can be reported together. Its methods hide the login
// and the query of any URL in a message.
type Findings []Finding

// Errorf adds an error.
func (f *Findings) Errorf(at Origin, format string, args ...any) { f.addf(Error, at, format, args...) }

// Warnf adds a warning.
func (f *Findings) Warnf(at Origin, format string, args ...any) { f.addf(Warning, at, format, args...) }

// Notef adds a note.
func (f *Findings) Notef(at Origin, format string, args ...any) { f.addf(Note, at, format, args...) }

func (f *Findings) addf(severity Severity, at Origin, format string, args ...any) {
	// The origin is detached so that the same finding about two copies of a node compares equal.
	*f = append(*f, Finding{severity, at.Detached(), urls.RedactText(fmt.Sprintf(format, args...))})
}

// Has reports whether any finding has the severity.
func (f *Findings) Has(severity Severity) bool {
	return slices.ContainsFunc(*f, func(x Finding) bool { return x.Severity == severity })
}
