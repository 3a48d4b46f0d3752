package node

import (
	"bytes"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// scanner is a shortcut past the YAML library, which takes six times as long. It
// knows one document in block style, with ASCII values of one line each, and
// comments only at the top: every lock, and many configs. Its methods return nil
// for anything else, also for faults. FuzzScanner holds it to the library's nodes.
type scanner struct {
	arena
	rest []byte
	// line is what is left of line number, from column on, which counts from 0.
	line           []byte
	number, column int
	depth          int
	pending        []*yaml.Node // the content of the collections that are open
}

// scan returns the document in some text, or nil.
func scan(text []byte) *yaml.Node {
	s := scanner{rest: text}
	var comment []string
	for bytes.HasPrefix(s.rest, []byte("#")) {
		s.advance()
		if bytes.ContainsFunc(s.line, func(r rune) bool { return r < ' ' || r > '~' }) || bytes.HasPrefix(s.rest, []byte(" ")) {
			return nil
		}
		comment = append(comment, string(s.line))
	}
	if s.advance(); s.column != 0 || s.number != len(comment)+1 {
		return nil
	}
	root := s.mapping()
	if root == nil || s.line != nil {
		return nil
	}
	root.Content[0].HeadComment = strings.Join(comment, "\n")
	return &yaml.Node{Kind: yaml.DocumentNode, Line: root.Line, Column: 1, Content: []*yaml.Node{root}}
}

// advance goes to the next line that is not blank. At the end, line is nil and column -1.
func (s *scanner) advance() {
	for len(s.rest) > 0 {
		s.line, s.rest, _ = bytes.Cut(s.rest, []byte("\n"))
		s.number, s.column = s.number+1, 0
		if s.skip(0); len(s.line) > 0 {
			return
		}
	}
	s.line, s.column = nil, -1
}

// skip passes some characters, and the spaces behind them.
func (s *scanner) skip(count int) {
	for count < len(s.line) && s.line[count] == ' ' {
		count++
	}
	s.line, s.column = s.line[count:], s.column+count
}

func (s *scanner) start(kind yaml.Kind, tag string) *yaml.Node {
	n := s.node()
	n.Kind, n.Tag, n.Line, n.Column = kind, tag, s.number, s.column+1
	return n
}

// collection calls entry for as long as that finds one at the current column.
func (s *scanner) collection(kind yaml.Kind, tag string, entry func(column int) (ok, more bool)) *yaml.Node {
	n, column, first := s.start(kind, tag), s.column, len(s.pending)
	if s.depth++; s.depth > maxDepth/2 {
		return nil
	}
	for more := true; more && s.column == column; {
		var ok bool
		if ok, more = entry(column); !ok || s.column > column {
			return nil
		}
	}
	n.Content = s.list(len(s.pending) - first)
	copy(n.Content, s.pending[first:])
	s.pending, s.depth = s.pending[:first], s.depth-1
	return n
}

func (s *scanner) atDash() bool { return bytes.HasPrefix(s.line, []byte("- ")) }

// keyLength returns -1 if the line does not start with a key.
func (s *scanner) keyLength() int {
	for i, c := range s.line {
		if c == ':' && (i+1 == len(s.line) || s.line[i+1] == ' ') {
			return i
		}
	}
	return -1
}

func (s *scanner) mapping() *yaml.Node {
	return s.collection(yaml.MappingNode, yaml.NodeTagMap, func(column int) (ok, more bool) {
		length := s.keyLength()
		if length < 0 || length > maxKey {
			return false, false
		}
		key := s.word(length)
		var value *yaml.Node
		if s.skip(length + 1); len(s.line) > 0 {
			value = s.leaf()
		} else if s.advance(); s.column >= column && s.atDash() {
			value = s.sequence()
		} else if s.column > column {
			value = s.mapping()
		}
		s.pending = append(s.pending, key, value)
		return key != nil && value != nil, true
	})
}

func (s *scanner) sequence() *yaml.Node {
	return s.collection(yaml.SequenceNode, yaml.NodeTagSeq, func(int) (ok, more bool) {
		var item *yaml.Node
		if s.skip(1); s.keyLength() >= 0 {
			item = s.mapping()
		} else {
			item = s.leaf()
		}
		s.pending = append(s.pending, item)
		return item != nil, s.atDash()
	})
}

// leaf takes the rest of the line as a scalar, or as an empty mapping or list.
func (s *scanner) leaf() (n *yaml.Node) {
	switch string(s.line) {
	case "{}":
		n = s.start(yaml.MappingNode, yaml.NodeTagMap)
		n.Style = yaml.FlowStyle
	case "[]":
		n = s.start(yaml.SequenceNode, yaml.NodeTagSeq)
		n.Style = yaml.FlowStyle
	default:
		n = s.word(len(s.line))
	}
	s.advance()
	return n
}

// word takes the first characters of the line as a scalar.
func (s *scanner) word(length int) *yaml.Node {
	n := s.start(yaml.ScalarNode, yaml.NodeTagString)
	switch text := string(s.line[:length]); {
	case isPlain(text):
		if n.Value, n.Tag = text, plainTag(text); n.Tag == "" {
			n.Tag = n.ShortTag()
		}
	case length >= 2 && text[0] == '"' && text[length-1] == '"' && needsNoEscape(text[1:length-1]):
		n.Value, n.Style = text[1:length-1], yaml.DoubleQuotedStyle
	default:
		return nil
	}
	return n
}
