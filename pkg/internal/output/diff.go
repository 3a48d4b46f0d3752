package output

import (
	"bytes"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// Count returns how many files the changes add, change and remove.
func Count(changes []Change) (added, changed, removed int) {
	for _, change := range changes {
		switch {
		case change.Old == nil:
			added++
		case change.New == nil:
			removed++
		default:
			changed++
		}
	}
	return added, changed, removed
}

// Diff returns the changes as a unified diff that shows no Secret's data.
func Diff(changes []Change) string {
	var out strings.Builder
	for _, c := range changes {
		from, to := "a/"+c.Path, "b/"+c.Path
		if c.Old == nil {
			from = "/dev/null"
		}
		if c.New == nil {
			to = "/dev/null"
		}
		before, after := mask(c.Old, c.New, "before"), mask(c.New, c.Old, "after")
		if before == after {
			out.WriteString("--- " + from + "\n+++ " + to + "\n(the difference is not shown, as it could reveal a secret)\n")
		}
		out.WriteString(udiff.Unified(from, to, before, after))
	}
	return out.String()
}

// mask returns a file with the values of its Secrets hidden. A value that differs from the one
// in the other file is marked with side, "before" or "after", so that the diff still shows a change.
func mask(data, other []byte, side string) string {
	if !bytes.Contains(data, []byte("Secret")) {
		return string(data)
	}
	const hidden = "# not shown: this does not parse, and may hold a secret\n"
	documents, err := node.Parse(data)
	if err != nil {
		return hidden
	}
	var counterpart *yaml.Node
	if others, _ := node.Parse(other); len(others) > 0 {
		counterpart = others[0]
	}
	masked := false
	for _, document := range documents {
		if node.Text(document, "kind") != "Secret" {
			continue
		}
		masked = true
		for _, path := range [][]string{{"data"}, {"stringData"}, {"metadata", "annotations", "kubectl.kubernetes.io/last-applied-configuration"}} {
			hide(node.Get(document, path...), node.Get(counterpart, path...), side)
		}
	}
	if !masked {
		return string(data)
	}
	text, err := node.Encode(documents...)
	if err != nil {
		return hidden
	}
	return string(text)
}

func hide(value, counterpart *yaml.Node, side string) {
	switch {
	case value == nil:
	case node.IsMap(value):
		for key, child := range node.Fields(value) {
			*key = *node.String(key.Value) // a comment here is often the value in the clear
			hide(child, node.Get(counterpart, key.Value), side)
		}
	case counterpart == nil || node.Hash(value) == node.Hash(counterpart):
		*value = *node.String("***")
	default:
		*value = *node.String("*** (" + side + ")")
	}
}
