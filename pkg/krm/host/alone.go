package host

import (
	"context"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/engine/resourcelist"
	"github.com/keelson-fn/keelson/pkg/internal/model/krmfile"
	"github.com/keelson-fn/keelson/pkg/internal/output/layout"
	"github.com/keelson-fn/keelson/pkg/internal/source"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// alone runs a function on some of the package's own items, and returns what it leaves.
func (c *call) alone(ctx context.Context, f Function, items []resourcelist.Item) (left []resourcelist.Item) {
	u := &krm.Unit{Shared: &krm.Shared{Options: c.given}}
	for _, it := range items {
		o := &krm.Object{Node: it.Root, Origin: api.Origin{File: it.File}}
		if f.Checks && it.Generated() {
			o.Place, _ = layout.PlaceOf(it.File) // whose account has the settings
		}
		u.Objects = append(u.Objects, o)
	}
	var shared []source.Document
	for _, it := range c.items {
		if krmfile.IsOurs(it.Root) && node.Text(it.Root, "kind") == api.KindPlatform || source.IsDefinition(it.Root) {
			shared = append(shared, source.Document{File: it.File, Root: it.Plain()})
		}
	}
	tree := source.Assemble(shared, nil, krmfile.Everything)
	u.Shared.CRDs = tree.Shared.CRDs
	if u.Shared.Platform, u.Findings = tree.Shared.Platform, tree.Findings; !u.Has(api.Error) {
		c.fail(api.Origin{}, f.Alone(ctx, u))
	}
	c.Findings = append(c.Findings, u.Findings...)
	for _, o := range u.Objects {
		left = append(left, resourcelist.Of(o.Node))
	}
	return left
}
