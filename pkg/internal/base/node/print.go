package node

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// Encode prints the nodes as a stream of documents.
func Encode(documents ...*yaml.Node) ([]byte, error) { return Append(nil, documents...) }

// Append is like Encode, but appends the documents to text.
func Append(text []byte, documents ...*yaml.Node) ([]byte, error) {
	for i, document := range documents {
		if i > 0 {
			text = append(text, "---\n"...)
		}
		p := printer{text}
		if IsMap(document) && len(document.Content) > 0 && isUnadorned(document) && p.mapping(document, 0) {
			text = p.text
			continue
		}
		var err error
		if text, err = appendWithLibrary(text, document); err != nil {
			return nil, err
		}
	}
	return text, nil
}

func appendWithLibrary(text []byte, document *yaml.Node) ([]byte, error) {
	out := bytes.NewBuffer(text)
	encoder := yaml.NewEncoder(out)
	if err := errors.Join(encoder.Encode(document), encoder.Close()); err != nil {
		return nil, fmt.Errorf("printing YAML: %w", err)
	}
	return out.Bytes(), nil
}

// printer is a shortcut that prints simple documents without the YAML library, which takes
// twenty times as long. It handles block style with ordinary ASCII values and no comments. Its
// methods return false for anything else, and Append then discards the partial text and calls
// the library. FuzzPrinter checks that both print the same bytes.
type printer struct{ text []byte }

// isUnadorned reports whether n has no anchor and no comment and, unless it is a scalar, is a
// mapping or list in block style with the standard tag.
func isUnadorned(n *yaml.Node) bool {
	if n.Anchor != "" || n.HeadComment != "" || n.LineComment != "" || n.FootComment != "" {
		return false
	}
	return n.Kind == yaml.ScalarNode || n.Style == 0 && (IsMap(n) && n.Tag == yaml.NodeTagMap || IsSeq(n) && n.Tag == yaml.NodeTagSeq)
}

func (p *printer) write(s string) { p.text = append(p.text, s...) }

func (p *printer) indent(columns int) {
	for range columns {
		p.text = append(p.text, ' ')
	}
}

// maxKeyLength is the longest key that the shortcuts handle. It is safely below the length at
// which the library switches to the "? key" form.
const maxKeyLength = 100

// mapping prints a mapping that is not empty. The caller has already written the indentation
// or the dash of the first line.
func (p *printer) mapping(n *yaml.Node, indent int) bool {
	for i := 0; i+1 < len(n.Content); i += 2 {
		if i > 0 {
			p.indent(indent)
		}
		key, value := n.Content[i], n.Content[i+1]
		if key.Kind != yaml.ScalarNode || len(key.Value) > maxKeyLength || !isUnadorned(key) || !isUnadorned(value) || !p.scalar(key) {
			return false
		}
		var ok bool
		switch {
		case len(value.Content) == 0:
			p.write(": ")
			ok = p.leaf(value, indent+2)
		case IsMap(value):
			p.write(":\n")
			p.indent(indent + 2)
			ok = p.mapping(value, indent+2)
		default:
			p.write(":\n")
			p.indent(indent)
			ok = p.list(value, indent)
		}
		if !ok {
			return false
		}
	}
	return true
}

// list prints a list that is not empty. The caller has already indented the first line.
func (p *printer) list(n *yaml.Node, indent int) bool {
	for i, item := range n.Content {
		if i > 0 {
			p.indent(indent)
		}
		p.write("- ")
		ok := isUnadorned(item)
		if len(item.Content) == 0 {
			ok = ok && item.Style != yaml.LiteralStyle && p.leaf(item, 0)
		} else {
			ok = ok && IsMap(item) && p.mapping(item, indent+2)
		}
		if !ok {
			return false
		}
	}
	return true
}

// leaf ends the line with a scalar, or with an empty mapping or list.
func (p *printer) leaf(n *yaml.Node, indent int) bool {
	switch {
	case IsMap(n):
		p.write("{}")
	case IsSeq(n):
		p.write("[]")
	case n.Style == yaml.LiteralStyle:
		return p.literalBlock(n, indent)
	case !p.scalar(n):
		return false
	}
	p.write("\n")
	return true
}

// literalBlock prints a string of whole lines in the "|" style.
func (p *printer) literalBlock(n *yaml.Node, indent int) bool {
	if n.Tag != yaml.NodeTagString || !strings.HasSuffix(n.Value, "\n") {
		return false
	}
	p.write("|\n")
	for line := range strings.Lines(n.Value) {
		if !isPlain(line[:len(line)-1]) {
			return false
		}
		p.indent(indent)
		p.write(line)
	}
	return true
}

// scalar prints a scalar that fits on one line, either unquoted or in double quotes.
func (p *printer) scalar(n *yaml.Node) bool {
	switch {
	case n.Style == yaml.DoubleQuotedStyle && n.Tag == yaml.NodeTagString && needsNoEscape(n.Value):
		p.write(`"`)
		p.write(n.Value)
		p.write(`"`)
		return true
	case n.Style == 0 && isPlain(n.Value) && n.Tag != "" && n.Tag == plainTag(n.Value):
		p.write(n.Value)
		return true
	}
	return false
}
