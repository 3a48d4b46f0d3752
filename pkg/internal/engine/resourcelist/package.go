package resourcelist

import (
	"context"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/model/krmfile"
	"github.com/keelson-fn/keelson/pkg/internal/output/layout"
	"github.com/keelson-fn/keelson/pkg/internal/source"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// runOnPackage runs a function's Alone on some items, and returns the items that it leaves.
func (c *call) runOnPackage(ctx context.Context, f Function, items []Item) (left []Item) {
	u := &krm.Unit{Shared: &krm.Shared{Options: c.given}}
	for _, it := range items {
		o := &krm.Object{Node: it.Root, Origin: api.Origin{File: it.File}}
		if f.Checks && it.Generated() {
			o.Place, _ = layout.PlaceOf(it.File) // the settings of the place's account apply to it
		}
		u.Objects = append(u.Objects, o)
	}
	var shared []source.Document
	for _, it := range c.items {
		if krmfile.IsOurs(it.Root) && node.Text(it.Root, "kind") == api.KindPlatform || source.IsDefinition(it.Root) {
			shared = append(shared, source.Document{File: it.File, Root: it.Plain()})
		}
	}
	tree := source.Assemble(shared, nil)
	u.Shared.Platform, u.Shared.CRDs = tree.Shared.Platform, tree.Shared.CRDs
	u.Findings = tree.Report(nil)
	if !u.Has(api.Error) {
		c.fail(api.Origin{}, f.Alone(ctx, u))
	}
	c.Findings = append(c.Findings, u.Findings...)
	for _, o := range u.Objects {
		left = append(left, ItemOf(o.Node))
	}
	return left
}
