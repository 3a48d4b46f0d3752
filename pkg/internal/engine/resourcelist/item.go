package resourcelist

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/kio/kioutil"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/model/krmfile"
	"github.com/keelson-fn/keelson/pkg/internal/output/layout"
)

// Item is one entry of a ResourceList.
type Item struct {
	Root *yaml.Node
	File string // "" under a host that tells no paths
}

// Hosts still read and write the annotations' older spelling.
const (
	legacyPath  = "config.kubernetes.io/path"
	legacyIndex = "config.kubernetes.io/index"
	legacyID    = "config.k8s.io/id"
)

// ItemOf returns an object as an item, in the file that its annotations name.
func ItemOf(root *yaml.Node) Item {
	return Item{root, cmp.Or(kube.Annotation(root, kioutil.PathAnnotation), kube.Annotation(root, legacyPath))}
}

// Sort restores the order of each file's documents, and of the work in
// progress. Functions built on the SDK return them sorted by name.
func Sort(items []Item) {
	slices.SortStableFunc(items, func(a, b Item) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Index(), b.Index()))
	})
}

// Index is the item's position in its file, or 0 where the host does not tell.
func (it Item) Index() int {
	index, _ := strconv.Atoi(cmp.Or(kube.Annotation(it.Root, kioutil.IndexAnnotation), kube.Annotation(it.Root, legacyIndex)))
	return index
}

// Placed annotates an object with its position in a file, which may be "".
func Placed(root *yaml.Node, file string, index int) Item {
	if file != "" {
		kube.SetAnnotation(root, kioutil.PathAnnotation, file)
		kube.SetAnnotation(root, legacyPath, file)
		kube.SetAnnotation(root, kioutil.IndexAnnotation, strconv.Itoa(index))
		kube.SetAnnotation(root, legacyIndex, strconv.Itoa(index))
	}
	return Item{root, file}
}

// Plain returns a copy of the item as its file has it: without the host's
// annotations, and without line numbers, which are those of the ResourceList.
func (it Item) Plain() *yaml.Node {
	root := node.WithoutLines(it.Root)
	added := []string{legacyPath, legacyIndex, legacyID}
	for key := range node.Fields(node.Get(root, "metadata", "annotations")) {
		if strings.HasPrefix(key.Value, "internal.config.kubernetes.io/") {
			added = append(added, key.Value)
		}
	}
	kube.DeleteMetadata(root, "annotations", added...)
	return root
}

// Generated reports whether the item belongs to the previous output.
func (it Item) Generated() bool {
	if !layout.Holds(it.File) {
		return false
	}
	_, hasHeader := it.Header()
	return hasHeader || kube.Annotation(it.Root, kube.AnnotationGeneratedBy) != ""
}

// Header returns the header comment, which only the first item of a generated file has.
func (it Item) Header() (krmfile.Header, bool) {
	data, _ := node.Encode(it.Plain())
	return krmfile.ReadHeader(data)
}
