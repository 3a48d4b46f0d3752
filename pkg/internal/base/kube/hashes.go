package kube

import (
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// Annotations of the function hash-dependency.
const (
	// AnnotationHashPrefix starts each key that asks for the hash of one object.
	AnnotationHashPrefix = "kpt.seek.com/hash-dependency"
	// AnnotationHashAuto asks for the hashes of all that a workload's pods use.
	AnnotationHashAuto = "keelson.dev/hash-dependency"
	// AnnotationHashed tells emit, which removes it, that the function has run.
	// The hashes cannot: there may be none, or old ones that came with the source.
	AnnotationHashed = "keelson.dev/hashed"
)

// Part is what has metadata of its own: an object, or a template within it.
type Part struct {
	Node *yaml.Node
	Path []string // from the object
	Pod  bool     // it describes a pod
}

// Annotations returns the part's annotations, or nil.
func (p Part) Annotations() *yaml.Node { return node.Get(p.Node, "metadata", "annotations") }

// Parts returns an object and then its templates. They are known by their shape
// and not by the object's kind, so that custom workloads count too.
func Parts(object *yaml.Node) []Part {
	parts := []Part{{Node: object, Pod: Identify(object).Is("", "Pod")}}
	var search func(n *yaml.Node, path []string)
	search = func(n *yaml.Node, path []string) {
		if n.Kind == yaml.ScalarNode {
			return
		}
		if node.Text(n, "apiVersion") != "" && node.Get(n, "metadata", "name") != nil && n != object && !isNamedPodTemplate(n, path) {
			return // an embedded object has its own namespace, and maybe cluster
		}
		if n != object && node.IsMap(n) {
			if pod := node.IsSeq(node.Get(n, "spec", "containers")); pod || endsInTemplate(path) {
				parts = append(parts, Part{n, slices.Clone(path), pod})
			}
		}
		for key, value := range node.Fields(n) {
			search(value, append(path, key.Value))
		}
		for i, item := range node.Items(n) {
			search(item, append(path, strconv.Itoa(i)))
		}
	}
	search(object, make([]string, 0, 12))
	return parts
}

func endsInTemplate(path []string) bool {
	key := path[len(path)-1]
	return key == "template" || strings.HasSuffix(key, "Template")
}

// isNamedPodTemplate is for operators, such as Flink's, that take a whole Pod as the template.
func isNamedPodTemplate(n *yaml.Node, path []string) bool {
	return Identify(n).Is("", "Pod") && endsInTemplate(path)
}

// AsksForHash reports whether an object or one of its templates does.
func AsksForHash(object *yaml.Node) bool {
	for _, part := range Parts(object) {
		for key := range node.Fields(part.Annotations()) {
			if key.Value == AnnotationHashAuto || strings.HasPrefix(key.Value, AnnotationHashPrefix) {
				return true
			}
		}
	}
	return false
}
