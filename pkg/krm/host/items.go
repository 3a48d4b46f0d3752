package host

import (
	"errors"

	"github.com/kptdev/krm-functions-sdk/go/fn"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/engine/resourcelist"
)

func itemsOf(list *fn.ResourceList) []resourcelist.Item {
	var items []resourcelist.Item
	for _, object := range list.Items {
		items = append(items, resourcelist.Of(object.CopyToResourceNode().YNode()))
	}
	return items
}

// measure holds the items of each file to the limits that the file itself would meet.
func (c *call) measure() {
	meters := map[string]*node.AliasMeter{}
	for _, it := range append([]resourcelist.Item{{Root: c.config}}, c.items...) {
		if meters[it.File] == nil {
			meters[it.File] = &node.AliasMeter{}
		}
		if fault, failed := errors.AsType[*node.Error](meters[it.File].Add(it.Root)); failed {
			c.Errorf(api.Origin{File: it.File}, "%s", fault.Message)
			return
		}
	}
}

// add appends the documents of a file.
func (c *call) add(file string, data []byte) {
	roots, err := node.Parse(data)
	c.fail(api.Origin{File: file}, err)
	for i, root := range roots {
		c.items = append(c.items, resourcelist.Placed(root, file, i))
	}
}
