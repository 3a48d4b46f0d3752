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

// Canonical returns a copy of n in block style with one spelling for each
// value: the one that Kubernetes reads from n. Keys become strings, as they do
// in Kubernetes. Comments stay where every host prints them back in place:
// above a key, and behind a key or a one-line value.
func Canonical(n *yaml.Node) *yaml.Node { return arenaFor(n).canonical(n) }

func (a *arena) canonical(n *yaml.Node) *yaml.Node {
	c := a.node()
	c.Kind, c.Line, c.Column = n.Kind, n.Line, n.Column
	switch n.Kind {
	case yaml.MappingNode:
		c.Tag, c.Content = yaml.NodeTagMap, a.list(len(n.Content))[:0]
		for key, value := range Fields(n) {
			k := a.node()
			k.Kind, k.Tag, k.Value = yaml.ScalarNode, yaml.NodeTagString, keyText(key)
			k.Style, k.Line, k.HeadComment = stringStyle(k.Value), key.Line, commentLines(key.HeadComment)
			v := a.canonical(value)
			if comment := cmp.Or(key.LineComment, value.LineComment); v.Kind != yaml.ScalarNode && !strings.Contains(comment, "\n") {
				// An empty list or mapping is printed on its key's line.
				if len(v.Content) > 0 {
					k.LineComment = comment
				} else {
					v.LineComment = comment
				}
			}
			c.Content = append(c.Content, k, v)
		}
	case yaml.SequenceNode:
		c.Tag, c.Content = yaml.NodeTagSeq, a.list(len(n.Content))
		for i, item := range n.Content {
			entry, comment := a.canonical(item), item.HeadComment
			if IsMap(entry) && len(entry.Content) > 0 {
				// On the first key it would be printed behind the dash, where kpt doubles it.
				comment, entry.Content[0].HeadComment = comment+"\n"+entry.Content[0].HeadComment, ""
			}
			entry.HeadComment = commentLines(comment)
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

// IsCanonical reports whether n is its own Canonical, so that a reader needs no
// copy. It says no to anything with a comment.
func IsCanonical(n *yaml.Node) bool {
	if !isBare(n) {
		return false
	}
	if n.Kind == yaml.ScalarNode {
		tag, value := Scalar(n)
		return n.Tag == tag && n.Value == value && (tag == yaml.NodeTagString && n.Style == stringStyle(value) || tag != yaml.NodeTagString && n.Style == 0)
	}
	for i, child := range n.Content {
		if IsMap(n) && i%2 == 0 && child.Tag != yaml.NodeTagString || !IsCanonical(child) {
			return false
		}
	}
	return true
}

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

// commentLines drops blank lines, which hosts move from one node to another.
func commentLines(comment string) string {
	if comment == "" || comment == "\n" {
		return ""
	}
	return strings.Join(strings.FieldsFunc(comment, func(r rune) bool { return r == '\n' || r == '\r' }), "\n")
}

// Hash digests what the nodes mean: key order, comments and spelling do not
// count. Locks and Job names hold its results, so they must never change.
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
		write(tag[2], len(value), value)
	}
}
