package node

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"hash"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// Canonical returns a copy of n in block style, with one spelling for each value that
// Kubernetes would read from n. Keys become strings, as they do in Kubernetes. A comment is
// kept only where every host prints it back in the same place: above a key or list entry, or
// at the end of the line of a key or a one-line value.
func Canonical(n *yaml.Node) *yaml.Node { return arenaFor(n).canonical(n) }

func (a *arena) canonical(n *yaml.Node) *yaml.Node {
	c := a.node()
	c.Kind, c.Line, c.Column = n.Kind, n.Line, n.Column
	switch n.Kind {
	case yaml.MappingNode:
		c.Tag = yaml.NodeTagMap
		c.Content = a.list(len(n.Content))[:0]
		for key, value := range Fields(n) {
			k := a.node()
			k.Kind, k.Tag = yaml.ScalarNode, yaml.NodeTagString
			k.Value = keyText(key)
			k.Style = stringStyle(k.Value)
			k.Line = key.Line
			k.HeadComment = withoutBlankLines(key.HeadComment)
			v := a.canonical(value)
			comment := cmp.Or(key.LineComment, value.LineComment)
			if v.Kind != yaml.ScalarNode && !strings.Contains(comment, "\n") {
				// The comment goes on whatever ends the key's line: the key itself, or an empty {} or [].
				if len(v.Content) > 0 {
					k.LineComment = comment
				} else {
					v.LineComment = comment
				}
			}
			c.Content = append(c.Content, k, v)
		}
	case yaml.SequenceNode:
		c.Tag = yaml.NodeTagSeq
		c.Content = a.list(len(n.Content))
		for i, item := range n.Content {
			entry := a.canonical(item)
			comment := item.HeadComment
			if IsMap(entry) && len(entry.Content) > 0 {
				// Move the first key's comment above the entry. Left on the key, it would be printed after the
				// dash, where kpt duplicates it.
				comment += "\n" + entry.Content[0].HeadComment
				entry.Content[0].HeadComment = ""
			}
			entry.HeadComment = withoutBlankLines(comment)
			c.Content[i] = entry
		}
	default:
		c.Tag, c.Value = Scalar(n)
		if c.Tag == yaml.NodeTagString {
			c.Style = stringStyle(c.Value)
		}
		if !strings.Contains(c.Value, "\n") && !strings.Contains(n.LineComment, "\n") {
			c.LineComment = n.LineComment
		}
	}
	return c
}

// IsCanonical reports whether Canonical would leave n as it is, so that a caller that only
// reads n can skip the copy. It returns false for anything with a comment.
func IsCanonical(n *yaml.Node) bool {
	if !isUnadorned(n) {
		return false
	}
	if n.Kind == yaml.ScalarNode {
		tag, value := Scalar(n)
		var style yaml.Style
		if tag == yaml.NodeTagString {
			style = stringStyle(value)
		}
		return n.Tag == tag && n.Value == value && n.Style == style
	}
	for i, child := range n.Content {
		isKey := IsMap(n) && i%2 == 0
		if isKey && child.Tag != yaml.NodeTagString || !IsCanonical(child) {
			return false
		}
	}
	return true
}

// keyText returns the string that Kubernetes makes of a key, such as "true" for an unquoted on.
func keyText(key *yaml.Node) string {
	tag, text := Scalar(key)
	if tag != yaml.NodeTagFloat {
		return text
	}
	if f, err := strconv.ParseFloat(text, 64); err == nil {
		// Kubernetes prints a float key with 32 bits.
		return strings.NewReplacer("+Inf", ".inf", "-Inf", "-.inf").Replace(strconv.FormatFloat(f, 'g', -1, 32))
	}
	return text
}

// withoutBlankLines drops a comment's blank lines, which hosts move from one node to another.
func withoutBlankLines(comment string) string {
	if comment == "" || comment == "\n" {
		return ""
	}
	return strings.Join(strings.FieldsFunc(comment, func(r rune) bool { return r == '\n' || r == '\r' }), "\n")
}

// Hash returns a digest of what the nodes mean, ignoring key order, comments and spelling.
// Locks and Job names store these digests, so the algorithm must never change.
func Hash(nodes ...*yaml.Node) string {
	h := sha256.New()
	for _, n := range nodes {
		writeHash(h, n)
	}
	return hex.EncodeToString(h.Sum(nil))
}

func writeHash(h hash.Hash, n *yaml.Node) {
	write := func(kind byte, size int, text string) {
		h.Write(append(binary.AppendUvarint([]byte{kind}, uint64(size)), text...))
	}
	switch {
	case IsMap(n):
		type field struct {
			key   string
			value *yaml.Node
		}
		var fields []field
		for key, value := range Fields(n) {
			fields = append(fields, field{keyText(key), value})
		}
		slices.SortFunc(fields, func(a, b field) int { return cmp.Compare(a.key, b.key) })
		write('m', len(fields), "")
		for _, f := range fields {
			write('k', len(f.key), f.key)
			writeHash(h, f.value)
		}
	case IsSeq(n):
		write('l', len(n.Content), "")
		for _, item := range n.Content {
			writeHash(h, item)
		}
	case n == nil:
		writeHash(h, &yaml.Node{Kind: yaml.ScalarNode})
	default:
		tag, value := Scalar(n)
		write(tag[2], len(value), value) // tag[2] is the type's initial, as in !!str
	}
}
