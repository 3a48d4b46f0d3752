package app

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/concurrency"
	"github.com/keelson-fn/keelson/pkg/internal/base/exit"
	"github.com/keelson-fn/keelson/pkg/internal/engine"
	"github.com/keelson-fn/keelson/pkg/internal/output"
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
	chain := o.chain(tree)
	var scope output.Scope
	if chain.Options.Environment != "" {
		scope.Environments = []string{chain.Options.Environment} // the Kptfile deploys no other
	}
	work, err := emitRounds(ctx, chain, tree, rounds, scope)
	if err != nil {
		return Changes{Err: err}
	}
	if work.Findings.Has(api.Error) {
		return Changes{Findings: work.Findings}
	}
	errs, refused, err := work.Refusals()
	if err != nil {
		return Changes{Err: err}
	}
	// A render with an error may lack the very Job that has failed, so it can give no verdict.
	sound := slices.DeleteFunc(slices.Clone(observable), func(u *krm.Unit) bool { return refused[u.Config.Name] })
	changes.Findings = o.explainRefusals(observable, refused, errs)

	emitted := map[string]*krm.Unit{}
	for _, u := range work.Tree.Units() {
		emitted[u.Config.Name] = u
	}
	clusters := &health.Observer{Kubeconfig: o.kubeconfig}
	for _, observed := range concurrency.Map(sound, func(u *krm.Unit) Changes {
		return observeConfig(ctx, clusters, u, emitted[u.Config.Name], rounds[u], scope)
	}) {
		changes.add(observed)
	}
	changes.Findings = append(changes.Findings, tree.Report(units)...)
	return changes
}

// emitRounds renders the units that have a round, each with the lock that its round has begun with.
func emitRounds(ctx context.Context, chain engine.Chain, tree *source.Tree, rounds map[*krm.Unit]*promotion.Round, scope output.Scope) (*engine.Work, error) {
	observable := tree.Filter(func(u *krm.Unit) bool { return rounds[u] != nil }, func(source.Standalone) bool { return false })
	observable, err := observable.Map(func(u *krm.Unit) (*krm.Unit, error) {
		return &krm.Unit{Config: u.Config, Lock: rounds[u].Lock(), Shared: u.Shared}, nil
	})
	if err != nil {
		return nil, err
	}
	return chain.Emit(ctx, observable, scope.Environments...)
}

// explainRefusals says which configs are not observed. It adds the render's errors, unless the next update may mend them all.
func (o observer) explainRefusals(units []*krm.Unit, refused map[string]bool, errs api.Findings) (findings api.Findings) {
	needsMending := false
	for _, u := range units {
		if !refused[u.Config.Name] {
			continue
		}
		hasNewArtifact := slices.ContainsFunc(u.Config.Artifacts, func(a *api.Artifact) bool { return u.Lock.Artifacts[a.Reference] == nil })
		if o.updateFollows || hasNewArtifact {
			findings.Notef(u.Config.Origin, "%s is not observed, as it does not render with its lock as it is before the next update", u.Config.Name)
			continue
		}
		needsMending = true
		findings.Notef(u.Config.Origin, "%s is not observed until it renders, since only the render says what its clusters should have", u.Config.Name)
	}
	if needsMending {
		findings = append(findings, errs...)
	}
	return findings
}

// observeConfig compares one config's render with the clusters, and gives the unit the lock that results.
func observeConfig(ctx context.Context, clusters *health.Observer, u, emitted *krm.Unit, round *promotion.Round, scope output.Scope) Changes {
	// A step of the Kptfile may have dropped the config, or hidden it, so that its errors refuse nothing.
	if emitted == nil || emitted.Has(api.Error) {
		return Changes{}
	}
	emitted.Findings = nil // the warnings of a render are for the commands that render
	expected := flux.Expect(emitted)
	maps.DeleteFunc(expected, func(environment string, _ map[string]*health.Expectation) bool {
		return !scope.HasEnvironment(environment)
	})
	events, err := clusters.Observe(ctx, emitted, expected, round)
	if err != nil {
		return Changes{Err: exit.MarkExternal(err)}
	}
	u.Lock = round.Lock()
	changes := Changes{Events: events, Findings: emitted.Findings}
	if emitted.Has(api.Error) {
		changes.Err = exit.MarkExternal(exit.ErrReported)
	}
	return changes
}
