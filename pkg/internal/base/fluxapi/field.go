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

// field is a path into the object that is being upgraded. The object need not have a value there.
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

// requireList reports whether the field is a list or unset, and records a fatal problem otherwise.
func (f field) requireList() bool {
	if f.isSet() && !node.IsSeq(f.value()) {
		f.refuse("write %s as a list", f.path[len(f.path)-1])
		return false
	}
	return true
}

func (f field) refuse(format string, args ...any) {
	f.problems = append(f.problems, Problem{Path: f.path, Message: fmt.Sprintf(format, args...), Fatal: true})
}

// drop removes a key that Flux no longer has, and records a problem that is not fatal. why
// tells the user why the key is not needed.
func (f field) drop(key, why string) {
	if !node.IsNull(node.Delete(f.value(), key)) {
		message := fmt.Sprintf("Flux no longer has %s, so it is left out (%s); remove it", key, why)
		f.problems = append(f.problems, Problem{Path: f.get(key).path, Message: message})
	}
}

// refuseRemoved records a fatal problem if the mapping has a key that Flux no longer has and
// that cannot be converted automatically.
func (f field) refuseRemoved(key, wayOut string) {
	if removed := f.get(key); removed.isSet() {
		removed.refuse("Flux no longer has %s: %s", key, wayOut)
	}
}
