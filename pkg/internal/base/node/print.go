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

// Append is Encode to the end of some text.
func Append(text []byte, documents ...*yaml.Node) ([]byte, error) {
	for i, document := range documents {
		if i > 0 {
			text = append(text, "---\n"...)
		}
		p := printer{text}
		if IsMap(document) && len(document.Content) > 0 && isBare(document) && p.mapping(document, 0) {
			text = p.text
			continue
		}
		var err error
		if text, err = appendAny(text, document); err != nil {
			return nil, err
		}
	}
	return text, nil
}

func appendAny(text []byte, document *yaml.Node) ([]byte, error) {
	out := bytes.NewBuffer(text)
	encoder := yaml.NewEncoder(out)
	if err := errors.Join(encoder.Encode(document), encoder.Close()); err != nil {
		return nil, fmt.Errorf("printing YAML: %w", err)
	}
	return out.Bytes(), nil
}

// printer is a shortcut past the YAML library, which takes twenty times as long.
// It knows block style and ordinary ASCII values, and its methods return false
// for anything else. FuzzPrinter holds it to the library's bytes.
type printer struct{ text []byte }

// isBare reports whether there is nothing to print of a node but its content.
func isBare(n *yaml.Node) bool {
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

// maxKey is below the length at which the library writes "? key".
const maxKey = 100

// mapping starts where the text ends, as does list: behind a dash, or an indent.
func (p *printer) mapping(n *yaml.Node, indent int) bool {
	for i := 0; i+1 < len(n.Content); i += 2 {
		if i > 0 {
			p.indent(indent)
		}
		key, value := n.Content[i], n.Content[i+1]
		if key.Kind != yaml.ScalarNode || len(key.Value) > maxKey || !isBare(key) || !isBare(value) || !p.word(key) {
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

func (p *printer) list(n *yaml.Node, indent int) bool {
	for i, item := range n.Content {
		if i > 0 {
			p.indent(indent)
		}
		p.write("- ")
		ok := isBare(item)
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
		return p.block(n, indent)
	case !p.word(n):
		return false
	}
	p.write("\n")
	return true
}

func (p *printer) block(n *yaml.Node, indent int) bool {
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

// word writes a scalar of one line.
func (p *printer) word(n *yaml.Node) bool {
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
