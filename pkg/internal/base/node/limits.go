package node

import (
	"bytes"
	"fmt"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// MaxFileMiB limits a file's size. It is several times the largest published bundles of CRDs.
const MaxFileMiB = 16

const (
	// maxSeparators limits the number of values, which the file size alone does not: a value takes
	// about 200 bytes in memory, but as few as two in a file.
	maxSeparators = 1_000_000
	maxDocuments  = 20_000
	maxDepth      = 200
	// These limit the values and the text that expanding aliases may add. Real files add little.
	maxAliased    = 250_000
	maxAliasedMiB = 16
)

// CheckSize refuses text that would take too much memory to parse. The error is an *Error.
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

// AliasMeter measures how much expanding their aliases would add to a series of documents, without
// expanding them. The zero value is ready for use.
type AliasMeter struct {
	aliased  treeSize                // the total that aliases add
	anchored map[*yaml.Node]treeSize // the expanded size of each node that has an anchor
	err      *Error
}

type treeSize struct{ values, bytes int }

// Add measures a document, and refuses it if it is nested too deep or takes the total over a
// limit. The error is an *Error.
func (m *AliasMeter) Add(root *yaml.Node) error {
	m.measure(root, 0)
	if m.err != nil {
		return m.err
	}
	return nil
}

func (m *AliasMeter) measure(n *yaml.Node, depth int) treeSize {
	if depth > maxDepth && m.err == nil {
		m.err = tooDeep(n.Line)
	}
	if m.err != nil {
		return treeSize{}
	}
	if n.Kind == yaml.AliasNode {
		return m.measureAlias(n, depth)
	}
	size := treeSize{1, len(n.Value) + len(n.HeadComment) + len(n.LineComment)}
	for _, child := range n.Content {
		part := m.measure(child, depth+1)
		size.values += part.values
		size.bytes += part.bytes
	}
	if n.Anchor != "" {
		if m.anchored == nil {
			m.anchored = map[*yaml.Node]treeSize{}
		}
		m.anchored[n] = size
	}
	return size
}

func (m *AliasMeter) measureAlias(n *yaml.Node, depth int) treeSize {
	size, known := m.anchored[n.Alias]
	if !known {
		// The alias is inside the node that it refers to, or that node's document was never added.
		size = m.measure(n.Alias, depth+1)
	}
	m.aliased.values += size.values
	m.aliased.bytes += size.bytes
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
