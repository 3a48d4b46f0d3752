package fluxapi

import (
	"fmt"
	"slices"
	"strconv"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// upgrade is the conversion of one object.
type upgrade struct {
	object   *yaml.Node
	problems []Problem
}

// field is a place in the object, which may be empty, and knows its own path.
type field struct {
	*upgrade
	path []string
}

func (f field) get(keys ...string) field {
	return field{f.upgrade, slices.Concat(f.path, keys)}
}

func (f field) value() *yaml.Node { return node.At(f.object, f.path...) }

func (f field) isSet() bool { return !node.IsNull(f.value()) }

func (f field) text() string { return node.Text(f.value()) }

func (f field) items() []field {
	var items []field
	for i := range node.Items(f.value()) {
		items = append(items, f.get(strconv.Itoa(i)))
	}
	return items
}

// isList reports whether the field is a list or empty, and refuses it otherwise.
func (f field) isList() bool {
	if f.isSet() && !node.IsSeq(f.value()) {
		f.refuse("write %s as a list", f.path[len(f.path)-1])
		return false
	}
	return true
}

func (f field) refuse(format string, args ...any) {
	f.problems = append(f.problems, Problem{Path: f.path, Message: fmt.Sprintf(format, args...), Fatal: true})
}

// drop removes a key of this mapping that Flux no longer has, and says why it is not missed.
func (f field) drop(key, why string) {
	if !node.IsNull(node.Delete(f.value(), key)) {
		message := fmt.Sprintf("Flux no longer has %s, so it is left out (%s); remove it", key, why)
		f.problems = append(f.problems, Problem{Path: f.get(key).path, Message: message})
	}
}

// refuseRemoved refuses a key of this mapping that has no mechanical conversion.
func (f field) refuseRemoved(key, wayOut string) {
	if removed := f.get(key); removed.isSet() {
		removed.refuse("Flux no longer has %s: %s", key, wayOut)
	}
}
