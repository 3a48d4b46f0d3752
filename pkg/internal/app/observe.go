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
	"github.com/keelson-fn/keelson/pkg/internal/source"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// Observe is keelson observe: it reads health from the clusters into the locks.
type Observe struct {
	LockOptions
	// Kubeconfig is a file, or "" for the usual places.
	Kubeconfig string
}

// Run observes the configs of a workspace.
func (o Observe) Run(ctx context.Context, w *source.Workspace) (Result, error) {
	change := observer{chain: o.render(w.Folder).Chain, kubeconfig: o.Kubeconfig, now: o.Now}.change
	return o.runChange(ctx, w, job{change: change, isolate: true})
}

// observer is the change that observe and reconcile make.
type observer struct {
	// chain renders the locks, which says what each cluster should have.
	chain      engine.ChainFor
	kubeconfig string
	now        func() time.Time
	// updateFollows is set if the job goes on to update the locks and render them. That may mend a
	// config that does not render yet, such as one with a new artifact, and reports its errors if not.
	updateFollows bool
}

func (o observer) change(ctx context.Context, tree *source.Tree) (changes Changes) {
	units, now := tree.Selected(), o.now()
	observable := slices.DeleteFunc(slices.Clone(units), func(u *krm.Unit) bool { return u.Lock == nil || u.Has(api.Error) })
	rounds := map[*krm.Unit]*promotion.Round{}
	for _, u := range observable {
		rounds[u] = promotion.Begin(u.Config, u.Lock, now)
	}
	work, err := o.emit(ctx, tree, rounds)
	if err != nil {
		return Changes{Err: err}
	}
	if work.Findings.Has(api.Error) {
		return Changes{Findings: work.Findings}
	}
	emitted := map[string]*krm.Unit{}
	for _, u := range work.Tree.Units() {
		emitted[u.Config.Name] = u
	}
	clusters := &health.Observer{Kubeconfig: o.kubeconfig}
	for _, observed := range concurrency.Map(observable, func(u *krm.Unit) Changes {
		return o.observe(ctx, clusters, u, emitted[u.Config.Name], rounds[u])
	}) {
		changes.add(observed)
	}
	changes.Findings = append(changes.Findings, tree.Report(units)...)
	return changes
}

// emit renders the units that have a round, each with the lock that its round has begun with.
func (o observer) emit(ctx context.Context, tree *source.Tree, rounds map[*krm.Unit]*promotion.Round) (*engine.Work, error) {
	observable := tree.Filter(func(u *krm.Unit) bool { return rounds[u] != nil }, func(source.Standalone) bool { return false })
	observable, err := observable.Map(func(u *krm.Unit) (*krm.Unit, error) {
		return &krm.Unit{Config: u.Config, Lock: rounds[u].Lock(), Shared: u.Shared}, nil
	})
	if err != nil {
		return nil, err
	}
	return o.chain(tree).Emit(ctx, observable)
}

// observe compares one config's render with the clusters, and gives the unit the lock that results.
func (o observer) observe(ctx context.Context, clusters *health.Observer, u, emitted *krm.Unit, round *promotion.Round) (changes Changes) {
	if emitted == nil {
		return changes // a step of the Kptfile has dropped the config
	}
	if emitted.Has(api.Error) {
		// The render may lack the very Job that has failed, so it can give no verdict.
		if o.updateFollows {
			changes.Findings.Notef(u.Config.Origin, "%s is not observed, as it does not render with its lock as it was before this cycle", u.Config.Name)
			return changes
		}
		changes.Findings = slices.DeleteFunc(emitted.Findings, func(f api.Finding) bool { return f.Severity != api.Error })
		changes.Findings.Notef(u.Config.Origin, "%s is not observed until it renders, since only the render says what its clusters should have", u.Config.Name)
		return changes
	}
	emitted.Findings = nil // the warnings of a render are for the commands that render
	events, err := clusters.Observe(ctx, emitted, flux.Expect(emitted), round)
	if err != nil {
		return Changes{Err: exit.MarkExternal(err)}
	}
	u.Lock = round.Lock()
	changes = Changes{Events: events, Findings: emitted.Findings}
	if emitted.Has(api.Error) {
		changes.Err = exit.MarkExternal(exit.ErrReported)
	}
	return changes
}
