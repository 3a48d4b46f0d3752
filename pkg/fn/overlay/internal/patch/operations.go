package patch

import (
	"errors"
	"fmt"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// operations is a JSON 6902 patch.
type operations []operation

type operation struct {
	op         string
	path, from pointer
	value      *yaml.Node
}

func parseOperations(list *yaml.Node) (operations, error) {
	if len(list.Content) == 0 {
		return nil, errors.New("this patch has no operations; add one, or remove it")
	}
	parsed := make(operations, len(list.Content))
	for i, entry := range list.Content {
		var err error
		if parsed[i], err = parseOperation(entry); err != nil {
			return nil, fmt.Errorf("operation %d: %w", i+1, err)
		}
	}
	return parsed, nil
}

func parseOperation(entry *yaml.Node) (o operation, err error) {
	o = operation{op: node.Text(entry, "op"), value: node.Get(entry, "value")}
	switch o.op {
	case "add", "replace", "test":
		if o.value == nil {
			return o, fmt.Errorf("%s needs a value", o.op)
		}
	case "move", "copy":
		if o.from, err = parsePointer(entry, "from"); err != nil {
			return o, err
		}
	case "remove":
	default:
		return o, fmt.Errorf("op must be add, remove, replace, move, copy or test, not %q", o.op)
	}
	o.path, err = parsePointer(entry, "path")
	return o, err
}

func (list operations) apply(object *yaml.Node) (*yaml.Node, error) {
	// In kustomize every object has annotations while it is patched, and patches rely on it.
	addedAnnotations := node.IsNull(node.Get(object, "metadata", "annotations"))
	if addedAnnotations {
		node.Set(object, node.Map(), "metadata", "annotations")
	}
	root := node.Map(rootKey, object)
	for i, o := range list {
		if err := o.apply(root); err != nil {
			return nil, fmt.Errorf("operation %d (%s %s): %w", i+1, o.op, o.path, err)
		}
	}
	object = node.Get(root, rootKey)
	if !node.IsMap(object) {
		return nil, errors.New("the operations leave no object; to delete it, use $patch: delete")
	}
	annotations := node.Get(object, "metadata", "annotations")
	if addedAnnotations && node.IsMap(annotations) && len(annotations.Content) == 0 {
		node.Delete(object, "metadata", "annotations")
	}
	return object, nil
}

func (o operation) apply(root *yaml.Node) error {
	switch o.op {
	case "add":
		return o.path.add(root, node.Copy(o.value))
	case "replace":
		return o.path.replace(root, node.Copy(o.value))
	case "remove":
		return o.path.remove(root)
	case "test":
		return o.test(root)
	}
	value, err := o.from.get(root)
	switch {
	case err != nil:
		return err
	case o.op == "copy":
		return o.path.add(root, node.Copy(value))
	case len(o.from) < len(o.path) && slices.Equal(o.from, o.path[:len(o.from)]):
		return fmt.Errorf("%s cannot move into itself", o.from)
	}
	if err := o.from.remove(root); err != nil {
		return err
	}
	return o.path.add(root, value)
}

func (o operation) test(root *yaml.Node) error {
	found, err := o.path.get(root)
	if err != nil && node.IsNull(o.value) {
		// As in kustomize, null also stands for a field that is absent.
		_, err = o.path.parent().get(root)
	}
	if err == nil && node.Hash(found) != node.Hash(o.value) {
		// The value is not shown: it may be a Secret's.
		return errors.New("the object has another value there")
	}
	return err
}
