package node

import (
	"bytes"
	"fmt"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// MaxFileMiB is several times the largest bundles of CRDs that projects publish.
const MaxFileMiB = 16

const (
	// A value takes some 200 bytes in memory, and as few as two in a file.
	maxSeparators = 1_000_000
	maxDocuments  = 20_000
	maxDepth      = 200
	// What aliases add to a file, which is little in a real one.
	maxAliased    = 250_000
	maxAliasedMiB = 16
)

// CheckSize refuses text that is too much to parse. The error is an *Error.
func CheckSize(data []byte) error {
	if len(data) > MaxFileMiB<<20 {
		return &Error{Message: fmt.Sprintf("it is larger than the limit of %d MiB; split it", MaxFileMiB)}
	}
	if len(data) <= maxSeparators {
		return nil
	}
	count := 0
	for _, separator := range []string{"\n", "\r", ",", "[", "{", ": ", "- ", "? "} {
		count += bytes.Count(data, []byte(separator))
	}
	if count > maxSeparators {
		return &Error{Message: fmt.Sprintf("it has more than the limit of %d lines, keys and list entries; split it", maxSeparators)}
	}
	return nil
}

// Meter finds what aliases would add to some documents, without expanding them.
// The zero value is ready.
type Meter struct {
	aliased  extent
	anchored map[*yaml.Node]extent
	err      *Error
}

type extent struct{ values, bytes int }

// Add counts a document, and refuses it if it is nested too deep or takes the
// sum over a limit. The error is an *Error.
func (m *Meter) Add(root *yaml.Node) error {
	if m.measure(root, 0); m.err != nil {
		return m.err
	}
	return nil
}

func (m *Meter) measure(n *yaml.Node, depth int) extent {
	if depth > maxDepth && m.err == nil {
		m.err = tooDeep(n.Line)
	}
	if m.err != nil {
		return extent{}
	}
	if n.Kind == yaml.AliasNode {
		return m.alias(n, depth)
	}
	size := extent{1, len(n.Value) + len(n.HeadComment) + len(n.LineComment)}
	for _, child := range n.Content {
		part := m.measure(child, depth+1)
		size.values, size.bytes = size.values+part.values, size.bytes+part.bytes
	}
	if n.Anchor != "" {
		if m.anchored == nil {
			m.anchored = map[*yaml.Node]extent{}
		}
		m.anchored[n] = size
	}
	return size
}

func (m *Meter) alias(n *yaml.Node, depth int) extent {
	size, known := m.anchored[n.Alias]
	if !known { // its anchor is around it, or in no document that was added
		size = m.measure(n.Alias, depth+1)
	}
	m.aliased.values, m.aliased.bytes = m.aliased.values+size.values, m.aliased.bytes+size.bytes
	if m.err == nil && (m.aliased.values > maxAliased || m.aliased.bytes > maxAliasedMiB<<20) {
		m.err = tooManyAliases(n.Line)
	}
	return size
}

func tooDeep(line int) *Error {
	return &Error{Line: line, Message: fmt.Sprintf("values are nested more than %d deep; flatten them, or remove an alias that refers to itself", maxDepth)}
}

func tooManyAliases(line int) *Error {
	return &Error{Line: line, Message: fmt.Sprintf("aliases expand to more than the limit of %d values or %d MiB; use fewer nested aliases", maxAliased, maxAliasedMiB)}
}
