package patch

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// pointer is a JSON pointer, split and unescaped. It starts at a mapping that
// holds the object under rootKey, so that the object too has a parent.
type pointer []string

const rootKey = ""

var (
	pointerSyntax = regexp.MustCompile(`^(/([^~]|~[01])*)?$`)
	unescape      = strings.NewReplacer("~1", "/", "~0", "~")
	escape        = strings.NewReplacer("/", "~1", "~", "~0")
)

func parsePointer(operation *yaml.Node, field string) (pointer, error) {
	text := node.Get(operation, field)
	if node.IsNull(text) || text.Kind != yaml.ScalarNode || !pointerSyntax.MatchString(text.Value) {
		return nil, fmt.Errorf("%s must look like /spec/replicas; within a key, write ~1 for / and ~0 for ~", field)
	}
	p := strings.Split(text.Value, "/")
	for i := range p {
		p[i] = unescape.Replace(p[i])
	}
	return p, nil
}

func (p pointer) String() string {
	escaped := make([]string, len(p))
	for i := range p {
		escaped[i] = escape.Replace(p[i])
	}
	return strings.Join(escaped, "/")
}

func (p pointer) parent() pointer { return p[:len(p)-1] }
func (p pointer) last() string    { return p[len(p)-1] }

// locate returns the mapping or list that p points into and, for a list, the
// index. When inserting, the index may also be just past the last entry.
func (p pointer) locate(root *yaml.Node, inserting bool) (parent *yaml.Node, index int, err error) {
	parent, err = p.parent().get(root)
	if err != nil || node.IsMap(parent) {
		return parent, 0, err
	}
	if !node.IsSeq(parent) {
		return nil, 0, fmt.Errorf("%s is not a mapping or a list", p.parent())
	}
	positions := len(parent.Content)
	if inserting {
		positions++
	}
	index, err = strconv.Atoi(p.last())
	if inserting && p.last() == "-" {
		index, err = -1, nil
	}
	if index < 0 {
		// kustomize counts a negative index from the end, though RFC 6902 does not.
		index += positions
	}
	if err != nil || index < 0 || index >= positions {
		return nil, 0, fmt.Errorf("%s is a list of %d, with no position %q; count from 0, or add at - to append", p.parent(), len(parent.Content), p.last())
	}
	return parent, index, nil
}

func (p pointer) get(root *yaml.Node) (*yaml.Node, error) {
	if len(p) == 0 {
		return root, nil
	}
	parent, index, err := p.locate(root, false)
	if err != nil {
		return nil, err
	}
	if node.IsSeq(parent) {
		return parent.Content[index], nil
	}
	if value := node.Get(parent, p.last()); value != nil {
		return value, nil
	}
	return nil, fmt.Errorf("the object has no %s; correct the path, or add that first", p)
}

func (p pointer) add(root, value *yaml.Node) error {
	parent, index, err := p.locate(root, true)
	if err != nil {
		return err
	}
	if node.IsMap(parent) {
		return p.replace(root, value)
	}
	parent.Content = slices.Insert(parent.Content, index, value)
	return nil
}

// replace also sets a field that is absent, as kustomize does.
func (p pointer) replace(root, value *yaml.Node) error {
	parent, index, err := p.locate(root, false)
	switch {
	case err != nil:
		return err
	case node.IsSeq(parent):
		parent.Content[index] = keepComments(parent.Content[index], value)
	default:
		node.Set(parent, keepComments(node.Get(parent, p.last()), value), p.last())
	}
	return nil
}

func (p pointer) remove(root *yaml.Node) error {
	parent, index, err := p.locate(root, false)
	switch {
	case err != nil:
		return err
	case node.IsSeq(parent):
		parent.Content = slices.Delete(parent.Content, index, index+1)
	case node.Delete(parent, p.last()) == nil:
		return fmt.Errorf("the object has no %s; correct the path, or narrow the target", p)
	}
	return nil
}
