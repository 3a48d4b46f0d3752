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
	// AnnotationHashPrefix starts the key of each annotation that asks for the hash of one object.
	AnnotationHashPrefix = "kpt.seek.com/hash-dependency"
	// AnnotationHashAuto asks for the hashes of all the objects that a workload's pods use.
	AnnotationHashAuto = "keelson.dev/hash-dependency"
	// AnnotationHashed tells emit that hash-dependency has run on an object, and emit removes it.
	// The hashes themselves are no proof: there may be none, or old ones that came with the
	// source.
	AnnotationHashed = "keelson.dev/hashed"
)

// Part is an object, or a template inside an object. Each has its own metadata.
type Part struct {
	Node *yaml.Node
	Path []string // the keys and list indexes from the object to Node
	Pod  bool     // the part is a Pod or a pod template
}

// Annotations returns the part's annotations, or nil.
func (p Part) Annotations() *yaml.Node { return node.Get(p.Node, "metadata", "annotations") }

// Parts returns an object and then its templates. Templates are recognised by their shape and
// not by the object's kind, so that custom workloads have them too.
func Parts(object *yaml.Node) []Part {
	parts := []Part{{Node: object, Pod: Identify(object).Is("", "Pod")}}
	var search func(n *yaml.Node, path []string)
	search = func(n *yaml.Node, path []string) {
		if n.Kind == yaml.ScalarNode {
			return
		}
		isWholeObject := node.Text(n, "apiVersion") != "" && node.Get(n, "metadata", "name") != nil
		if isWholeObject && n != object && !isNamedPodTemplate(n, path) {
			return // an embedded object may be meant for another namespace or cluster
		}
		if n != object && node.IsMap(n) {
			if isPod := node.IsSeq(node.Get(n, "spec", "containers")); isPod || endsInTemplate(path) {
				parts = append(parts, Part{n, slices.Clone(path), isPod})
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

// isNamedPodTemplate reports whether n is a whole Pod in a template field, as Flink's operator takes it.
func isNamedPodTemplate(n *yaml.Node, path []string) bool {
	return Identify(n).Is("", "Pod") && endsInTemplate(path)
}

// AsksForHash reports whether an object or one of its templates has a hash-dependency annotation.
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
