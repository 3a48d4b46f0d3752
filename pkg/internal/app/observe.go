package app

import (
	"context"
	"slices"
	"time"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/concurrency"
	"github.com/keelson-fn/keelson/pkg/internal/base/exit"
	"github.com/keelson-fn/keelson/pkg/internal/engine"
	"github.com/keelson-fn/keelson/pkg/internal/output/flux"
	"github.com/keelson-fn/keelson/pkg/internal/promotion"
	"github.com/keelson-fn/keelson/pkg/internal/promotion/health"
	"github.com/keelson-fn/keelson/pkg/internal/report"
	"github.com/keelson-fn/keelson/pkg/internal/source"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// Observe reads health from the clusters into the locks.
type Observe struct {
	// Chain renders, which says what each cluster should have.
	Chain      func(*source.Tree) engine.Chain
	Kubeconfig string
	Now        func() time.Time
}

// Change is the observation as a Change.
func (o Observe) Change(ctx context.Context, tree *source.Tree) (result Changed) {
	units, now := tree.Selected(), o.Now()
	observed := slices.DeleteFunc(slices.Clone(units), func(u *krm.Unit) bool { return u.Lock == nil || u.Has(api.Error) })
	decisions := map[string]*promotion.Round{}
	settled := *tree
	settled.Units, settled.Standalone = nil, nil
	for _, u := range observed {
		decisions[u.Config.Name] = promotion.Begin(u.Config, u.Lock, now)
		settled.Units = append(settled.Units, &krm.Unit{Config: u.Config, Lock: decisions[u.Config.Name].Lock(), Shared: u.Shared})
	}
	work, err := o.Chain(tree).Emit(ctx, &settled)
	if err != nil || work.Findings.Has(api.Error) {
		return Changed{Findings: work.Findings, Err: err}
	}
	emitted := map[string]*krm.Unit{}
	for _, u := range work.Units {
		emitted[u.Config.Name] = u
	}
	observer := &health.Observer{Kubeconfig: o.Kubeconfig}
	for _, seen := range concurrency.Map(observed, func(u *krm.Unit) Changed {
		return observe(ctx, observer, u, emitted[u.Config.Name], decisions[u.Config.Name])
	}) {
		result = result.and(seen)
	}
	result.Findings = append(result.Findings, tree.Report(units)...)
	return result
}

func observe(ctx context.Context, observer *health.Observer, u, emitted *krm.Unit, decision *promotion.Round) (seen Changed) {
	if emitted == nil {
		return seen // a step of the Kptfile has dropped the config
	}
	emitted.Findings = nil // those of rendering are for a render to report
	lines, err := observer.Observe(ctx, emitted, flux.Expect(emitted), decision)
	if err != nil {
		return Changed{Err: exit.MarkOutside(err)}
	}
	u.Lock, seen.Findings = decision.Lock(), emitted.Findings
	for _, line := range lines {
		seen.News = append(seen.News, report.Event(line))
	}
	if emitted.Has(api.Error) {
		seen.Err = exit.MarkOutside(exit.ErrReported)
	}
	return seen
}
