package validate

import (
	"slices"
	"strings"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// locate returns where a person wrote the field at a path of keys and list indexes, which may
// be in a patch, and the subject that starts a finding, such as "Service/web: spec.ports[0]".
func locate(o *krm.Object, path []string) (at api.Origin, subject string) {
	at = api.Origin{File: o.Origin.File, Line: o.Origin.Line, Field: o.Origin.Field}
	// Nodes copied from a source file keep their lines, even where a patch has moved them within a list.
	fromSource := o.Node.Line > 0
	var spelled strings.Builder
	n := o.Node
	for _, step := range path {
		line := 0
		if i, isEntry := node.Index(n, step); isEntry {
			spelled.WriteString("[" + step + "]")
			n = n.Content[i]
			line = n.Line
		} else {
			spelled.WriteString("." + step)
			for key := range node.Fields(n) {
				if key.Value == step {
					line = key.Line
				}
			}
			n = node.Get(n, step)
		}
		if fromSource && line > 0 {
			at.Line = line
		}
	}
	id := kube.Identify(o.Node)
	subject = id.Kind + "/" + id.Name
	if len(path) > 0 {
		subject += ": " + strings.TrimPrefix(spelled.String(), ".")
	}
	address := node.Address(o.Node, path...)
	for _, p := range slices.Backward(o.Patches) {
		if len(path) > 0 && slices.ContainsFunc(p.Changed, func(changed string) bool { return node.Overlap(changed, address) }) {
			return p.Origin, subject
		}
	}
	return at, subject
}
