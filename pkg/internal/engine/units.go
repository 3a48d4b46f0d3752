package engine

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/concurrency"
	"github.com/keelson-fn/keelson/pkg/internal/output"
	"github.com/keelson-fn/keelson/pkg/internal/source"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// render leaves the chain with all findings that concern the whole tree, and r with the tree as the steps have left it.
func (r *Render) render(ctx context.Context, chain *Chain) ([]*output.Rendered, error) {
	var tasks []func() (*output.Rendered, error)
	if chain.Each != nil && !chain.Findings.Has(api.Error) {
		for _, u := range r.Tree.Units {
			tasks = append(tasks, func() (*output.Rendered, error) { return r.unit(ctx, chain.Each, u) })
		}
		for _, s := range r.Tree.Standalone {
			tasks = append(tasks, func() (*output.Rendered, error) {
				s.Unit = copyStandalone(s)
				if err := chain.Each(ctx, s.Unit); err != nil {
					return nil, err
				}
				return collectStandalone(r.Tree, s)
			})
		}
	} else {
		work, err := chain.emit(ctx, r.Tree, r.AsWritten)
		if r.Tree, chain.Findings = work.Tree, work.Findings; err != nil || work.Findings.Has(api.Error) {
			return nil, err
		}
		for i, u := range work.Units {
			tasks = append(tasks, func() (*output.Rendered, error) { return r.collect(r.Tree, u, len(r.Tree.Units[i].Findings)) })
		}
		for _, s := range work.Standalone {
			tasks = append(tasks, func() (*output.Rendered, error) { return collectStandalone(r.Tree, s) })
		}
	}
	type result struct {
		rendered *output.Rendered
		err      error
	}
	var units []*output.Rendered
	var failure error
	for _, result := range concurrency.Map(tasks, func(task func() (*output.Rendered, error)) (r result) {
		r.rendered, r.err = task()
		return r
	}) {
		units, failure = append(units, result.rendered), errors.Join(failure, result.err)
	}
	return units, failure
}

// one renders a unit of a tree, which it does not change.
func (r *Render) one(ctx context.Context, f krm.Func, tree *source.Tree, parsed *krm.Unit) (*output.Rendered, error) {
	u := bind(*parsed, r.AsWritten)
	if err := errors.Join(ctx.Err(), f(ctx, u)); err != nil {
		return nil, err
	}
	return r.collect(tree, u, len(parsed.Findings))
}

// collect reduces an emitted unit to its files. So many of its findings are from parsing.
func (r *Render) collect(tree *source.Tree, u *krm.Unit, parsed int) (*output.Rendered, error) {
	if r.OnlyObjects && len(u.Machines) > 0 {
		u.Notef(u.Config.Origin, "the plugins' files for machines are left out here; keelson render --out writes them")
		u.Machines = nil
	}
	// What keeps another environment from rendering does not concern this run.
	own := []string{r.Environment}
	if e := u.Config.Environment(r.Environment); e != nil && e.PreviewOf != nil {
		own = append(own, e.PreviewOf.Name)
	}
	u.Findings = slices.Concat(u.Findings[:parsed], slices.DeleteFunc(u.Findings[parsed:], func(f api.Finding) bool {
		return r.Environment != "" && slices.ContainsFunc(u.Config.Environments, func(e *api.Environment) bool {
			return !slices.Contains(own, e.Name) && e.PreviewOf == nil && strings.HasPrefix(f.Origin.Field, e.Origin.Field)
		})
	}))
	return output.Collect(u, tree.Selects(u.Config.Name, u.Config.Origin.File))
}
