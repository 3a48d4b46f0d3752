package scaffold

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// manifestFile is one of the originals, on its way to being a copy.
type manifestFile struct {
	// name is its path from --from, and shown that from the working directory.
	name, shown string
	// objects are documents, with their aliases expanded.
	objects []*yaml.Node
	// text is edited along with them, to keep the layout. It is nil once it cannot be.
	text []byte
}

func expandedDocuments(text []byte) ([]*yaml.Node, error) {
	documents, err := node.Documents(text)
	for _, document := range documents {
		if document.Content[0], err = node.Expand(document.Content[0]); err != nil {
			return nil, err
		}
	}
	return documents, err
}

// replace sets a field named image.
func (f *manifestFile) replace(value *yaml.Node, reference string) {
	if lines := bytes.SplitAfter(f.text, []byte("\n")); 0 < value.Line && value.Line <= len(lines) {
		field := regexp.MustCompile(`^([^#]*?\bimage["']?\s*:\s*(?:&\S+\s+)?["']?)` + regexp.QuoteMeta(value.Value) + `(["'\s,}]|$)`)
		lines[value.Line-1] = field.ReplaceAll(lines[value.Line-1], []byte("${1}"+reference+"${2}"))
		f.text = bytes.Join(lines, nil)
	}
	value.Value, value.Tag, value.Style = reference, yaml.NodeTagString, 0
}

// content returns the edited text if that means what the objects do, and else
// prints them anew: as when an image shares its anchor with another field.
func (f *manifestFile) content() (data []byte, sameLines bool, err error) {
	same := func(a, b *yaml.Node) bool { return node.Hash(a.Content[0]) == node.Hash(b.Content[0]) }
	if edited, err := expandedDocuments(f.text); err == nil && !json.Valid(f.text) && slices.EqualFunc(edited, f.objects, same) {
		return f.text, true, nil
	}
	for i, document := range f.objects {
		object := node.Canonical(document.Content[0])
		kept := comments(object)
		if i > 0 {
			data = append(data, "---\n"...)
		}
		// What has no place in the new layout goes on top.
		for _, comment := range comments(document) {
			if at := slices.Index(kept, comment); at >= 0 {
				kept = slices.Delete(kept, at, at+1)
			} else {
				data = append(data, comment+"\n"...)
			}
		}
		text, err := node.Encode(object)
		if err != nil {
			return nil, false, err
		}
		data = append(data, text...)
	}
	return data, false, nil
}

// comments returns the lines of the comments in and below n.
func comments(n *yaml.Node) []string {
	lines := strings.FieldsFunc(n.HeadComment+"\n"+n.LineComment+"\n"+n.FootComment, func(r rune) bool { return r == '\n' })
	for _, child := range n.Content {
		lines = append(lines, comments(child)...)
	}
	return lines
}

// itemDocuments returns a list's items as documents. The first gets the comments of the list itself.
func itemDocuments(list *yaml.Node) []*yaml.Node {
	root := list.Content[0]
	holder := root
	if kube.IsList(root) {
		holder = node.Get(root, "items")
	}
	var documents []*yaml.Node
	for _, item := range node.Items(holder) {
		// The API server leaves these out of the items of a DeploymentList.
		if kind, typed := strings.CutSuffix(node.Text(root, "kind"), "List"); typed && kind != "" && node.IsMap(item) {
			node.SetDefault(item, node.Text(root, "apiVersion"), "apiVersion")
			node.SetDefault(item, kind, "kind")
		}
		documents = append(documents, &yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{item}})
	}
	if len(documents) > 0 {
		holder.Content = nil
		documents[0].HeadComment = strings.Join(comments(list), "\n")
	}
	return documents
}

// dropServerFields cleans an object from kubectl get, whose uid and
// resourceVersion no other cluster, or later apply, would accept.
func dropServerFields(object *yaml.Node) bool {
	if kube.Encrypted(object) || node.Text(object, "metadata", "uid")+node.Text(object, "metadata", "resourceVersion") == "" {
		return false
	}
	node.Delete(object, "status")
	for _, field := range []string{"uid", "resourceVersion", "generation", "creationTimestamp", "selfLink", "managedFields"} {
		node.Delete(object, "metadata", field)
	}
	kube.DeleteMetadata(object, "annotations", "kubectl.kubernetes.io/last-applied-configuration", "deployment.kubernetes.io/revision")
	return true
}
