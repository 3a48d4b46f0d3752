package node

import (
	"bytes"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// scanner is a shortcut that parses simple files without the YAML library, which takes six
// times as long. It handles a single document in block style, with one-line ASCII values and
// comments only at the top. That covers every lock and many configs. Its methods return nil
// for anything else, invalid YAML included, and parse then calls the library. FuzzScanner
// checks that both give the same nodes.
type scanner struct {
	arena
	rest       []byte       // the text after the current line
	line       []byte       // the unread part of the current line
	lineNumber int          // counts from 1
	column     int          // where the unread part starts, from 0
	depth      int          // how many mappings and lists are open
	pending    []*yaml.Node // the children read so far of all open mappings and lists, as a stack
}

// scan returns the document node for text, or nil if the YAML library must parse it.
func scan(text []byte) *yaml.Node {
	s := scanner{rest: text}
	var comment []string
	for bytes.HasPrefix(s.rest, []byte("#")) {
		s.nextLine()
		if bytes.ContainsFunc(s.line, func(r rune) bool { return r < ' ' || r > '~' }) || bytes.HasPrefix(s.rest, []byte(" ")) {
			return nil
		}
		comment = append(comment, string(s.line))
	}
	s.nextLine()
	// The first key must follow the comment directly, or the library may attach the comment elsewhere.
	if s.column != 0 || s.lineNumber != len(comment)+1 {
		return nil
	}
	root := s.mapping()
	if root == nil || s.line != nil {
		return nil
	}
	root.Content[0].HeadComment = strings.Join(comment, "\n")
	return &yaml.Node{Kind: yaml.DocumentNode, Line: root.Line, Column: 1, Content: []*yaml.Node{root}}
}

// nextLine moves to the first character of the next line that is not blank. At the end of the
// text, line is nil and column is -1.
func (s *scanner) nextLine() {
	for len(s.rest) > 0 {
		s.line, s.rest, _ = bytes.Cut(s.rest, []byte("\n"))
		s.lineNumber++
		s.column = 0
		s.skip(0)
		if len(s.line) > 0 {
			return
		}
	}
	s.line, s.column = nil, -1
}

// skip moves past count characters and any spaces that follow them.
func (s *scanner) skip(count int) {
	for count < len(s.line) && s.line[count] == ' ' {
		count++
	}
	s.line = s.line[count:]
	s.column += count
}

func (s *scanner) newNode(kind yaml.Kind, tag string) *yaml.Node {
	n := s.node()
	n.Kind, n.Tag, n.Line, n.Column = kind, tag, s.lineNumber, s.column+1
	return n
}

// collection reads a mapping or list whose entries start at the current column. readEntry
// pushes one entry's nodes onto s.pending, and reports whether it could read the entry and
// whether another may follow.
func (s *scanner) collection(kind yaml.Kind, tag string, readEntry func(column int) (ok, more bool)) *yaml.Node {
	n := s.newNode(kind, tag)
	column := s.column
	first := len(s.pending)
	s.depth++
	if s.depth > maxDepth/2 {
		return nil // parseWithLibrary enforces the exact limit
	}
	for more := true; more && s.column == column; {
		var ok bool
		ok, more = readEntry(column)
		if !ok || s.column > column {
			return nil
		}
	}
	n.Content = s.list(len(s.pending) - first)
	copy(n.Content, s.pending[first:])
	s.pending = s.pending[:first]
	s.depth--
	return n
}

func (s *scanner) atDash() bool { return bytes.HasPrefix(s.line, []byte("- ")) }

// keyLength returns the length of the key that starts the unread part of the line, or -1.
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
		if length < 0 || length > maxKeyLength {
			return false, false
		}
		key := s.scalar(length)
		s.skip(length + 1)
		var value *yaml.Node
		if len(s.line) > 0 {
			value = s.leaf()
		} else {
			s.nextLine()
			if s.column >= column && s.atDash() {
				value = s.sequence()
			} else if s.column > column {
				value = s.mapping()
			}
		}
		s.pending = append(s.pending, key, value)
		return key != nil && value != nil, true
	})
}

func (s *scanner) sequence() *yaml.Node {
	return s.collection(yaml.SequenceNode, yaml.NodeTagSeq, func(int) (ok, more bool) {
		s.skip(1) // the dash
		var item *yaml.Node
		if s.keyLength() >= 0 {
			item = s.mapping()
		} else {
			item = s.leaf()
		}
		s.pending = append(s.pending, item)
		return item != nil, s.atDash()
	})
}

// leaf reads the rest of the line as a scalar, or as an empty mapping or list, and moves to the next line.
func (s *scanner) leaf() (n *yaml.Node) {
	switch string(s.line) {
	case "{}":
		n = s.newNode(yaml.MappingNode, yaml.NodeTagMap)
		n.Style = yaml.FlowStyle
	case "[]":
		n = s.newNode(yaml.SequenceNode, yaml.NodeTagSeq)
		n.Style = yaml.FlowStyle
	default:
		n = s.scalar(len(s.line))
	}
	s.nextLine()
	return n
}

// scalar returns the next length characters as a scalar, without moving past them.
func (s *scanner) scalar(length int) *yaml.Node {
	n := s.newNode(yaml.ScalarNode, yaml.NodeTagString)
	switch text := string(s.line[:length]); {
	case isPlain(text):
		n.Value = text
		n.Tag = plainTag(text)
		if n.Tag == "" {
			n.Tag = n.ShortTag() // readers disagree on the type, so take the library's answer
		}
	case length >= 2 && text[0] == '"' && text[length-1] == '"' && needsNoEscape(text[1:length-1]):
		n.Value, n.Style = text[1:length-1], yaml.DoubleQuotedStyle
	default:
		return nil
	}
	return n
}
