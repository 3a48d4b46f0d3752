package engine

import (
	"context"
	"slices"
	"sync"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/output"
	"github.com/keelson-fn/keelson/pkg/internal/source"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// earlyUnit is a unit that was rendered while its tree was being read.
type earlyUnit struct {
	rendered *output.Rendered
	// parsed is how many findings it had by then.
	parsed int
}

// Early returns a visitor that renders each config as soon as it is read, and
// leaves only its outline in the tree. A parsed fleet would take twenty times the
// memory of its files. The tree is then good for r's Run or Check, and nothing else.
// hasPrevious says that r.Previous will not change any more, which saves more.
func (r *Render) Early(ctx context.Context, hasPrevious bool) source.Visitor {
	r.early = new(sync.Map)
	options := *r
	var chain Chain
	var once sync.Once
	return func(tree *source.Tree, u *krm.Unit) {
		once.Do(func() {
			chain = options.Chain(tree)
			options.adopt(&chain)
		})
		hasLock := !tree.LocksInOutput() && chain.Update == nil
		// Check renders a config with promoteConfig twice.
		if chain.Each == nil || chain.Findings.Has(api.Error) || !hasLock || u.Config.PromoteConfig {
			return
		}
		rendered, err := options.one(ctx, chain.Each, tree, u)
		if err != nil {
			return // Run meets it again
		}
		if hasPrevious {
			rendered.Shrink(options.Previous)
		}
		rendered.Config = u.Config.Outline()
		if u.Config, u.Lock = rendered.Config, rendered.Lock; u.Lock != nil {
			u.Lock.Origin = u.Lock.Origin.Detached()
		}
		options.early.Store(u, earlyUnit{rendered, len(u.Findings)})
	}
}

func (r *Render) unit(ctx context.Context, f krm.Func, u *krm.Unit) (*output.Rendered, error) {
	if r.early != nil {
		if stored, ok := r.early.Load(u); ok {
			e := stored.(earlyUnit)
			if late := u.Findings[e.parsed:]; len(late) > 0 {
				// They come from the checks across configs, and explain more than what followed.
				e.rendered.Findings = slices.Clone(u.Findings)
			}
			return e.rendered, nil
		}
	}
	return r.one(ctx, f, r.Tree, u)
}
