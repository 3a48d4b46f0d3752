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

// manifestFile is a file under --from, which is edited in memory to become its copy.
type manifestFile struct {
	// name is the path from the --from folder, and displayPath the path as findings give it.
	name, displayPath string
	// objects are the documents to deploy, with their aliases expanded.
	objects []*yaml.Node
	// text is edited along with objects, to keep the user's layout. It is nil
	// once a document has been left out or taken apart.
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

// replaceImage sets the value of a field named image, in both the text and the object.
func (f *manifestFile) replaceImage(value *yaml.Node, reference string) {
	if lines := bytes.SplitAfter(f.text, []byte("\n")); 0 < value.Line && value.Line <= len(lines) {
		field := regexp.MustCompile(`^([^#]*?\bimage["']?\s*:\s*(?:&\S+\s+)?["']?)` + regexp.QuoteMeta(value.Value) + `(["'\s,}]|$)`)
		lines[value.Line-1] = field.ReplaceAll(lines[value.Line-1], []byte("${1}"+reference+"${2}"))
		f.text = bytes.Join(lines, nil)
	}
	value.Value = reference
	value.Tag = yaml.NodeTagString
	value.Style = 0
}

// content returns the edited text if it is YAML that means the same as the objects. Otherwise,
// as for JSON or an image that shares its anchor with another field, it prints the objects anew.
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
		// Comments that the new layout has lost go above the object.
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
	items := root
	if kube.IsList(root) {
		items = node.Get(root, "items")
	}
	var documents []*yaml.Node
	for _, item := range node.Items(items) {
		// The API server leaves apiVersion and kind out of the items of a typed list, such as a DeploymentList.
		if kind, typed := strings.CutSuffix(node.Text(root, "kind"), "List"); typed && kind != "" && node.IsMap(item) {
			node.SetDefault(item, node.Text(root, "apiVersion"), "apiVersion")
			node.SetDefault(item, kind, "kind")
		}
		documents = append(documents, &yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{item}})
	}
	if len(documents) > 0 {
		items.Content = nil // so that the items' own comments are not collected twice
		documents[0].HeadComment = strings.Join(comments(list), "\n")
	}
	return documents
}

// dropServerFields cleans an object from kubectl get, whose uid and
// resourceVersion no other cluster, or later apply, would accept. It reports
// whether the object came from a cluster.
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
