package app

import (
	"context"
	"time"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/fn/resolve"
	"github.com/keelson-fn/keelson/pkg/internal/base/exit"
	"github.com/keelson-fn/keelson/pkg/internal/engine"
	"github.com/keelson-fn/keelson/pkg/internal/model/versions"
	"github.com/keelson-fn/keelson/pkg/internal/promotion"
	"github.com/keelson-fn/keelson/pkg/internal/promotion/discover"
	"github.com/keelson-fn/keelson/pkg/internal/source"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// Update is keelson update: it looks for new versions, and promotes.
type Update struct {
	LockOptions
	// Offline only promotes the versions that the locks know.
	Offline bool
	// Progress may be nil.
	Progress Progress
}

// Progress is told how many configs are about to be resolved. It returns what to call
// after each of them, which must be safe for concurrent use, and what to call at the end.
type Progress func(configs int) (afterEach, atEnd func())

// Run updates the locks of a workspace.
func (u Update) Run(ctx context.Context, w *source.Workspace) (Result, error) {
	change := updater{now: u.Now, offline: u.Offline, progress: u.Progress}.change
	return u.runChange(ctx, w, job{change: change, isolate: true})
}

// updater is the change that update and reconcile make.
type updater struct {
	now      func() time.Time
	offline  bool
	progress Progress
	// despiteOutage promotes a config whose repository has failed from the
	// versions that its lock knows, so that a rollback still ships.
	despiteOutage bool
}

func (up updater) change(ctx context.Context, tree *source.Tree) (changes Changes) {
	units := tree.Selected()
	failures := up.resolve(ctx, units)
	now := up.now()
	for i, u := range units {
		if failures[i] != nil {
			changes.Findings.Errorf(u.Config.Origin, "%v", failures[i])
			changes.Err = exit.MarkExternal(exit.ErrReported)
		}
		heldByOutage := failures[i] != nil && (!up.despiteOutage || u.Lock == nil)
		switch {
		case u.Has(api.Error) || heldByOutage:
		case u.Lock != nil:
			changes.take(u, promotion.Promote(u.Config, u.Lock, now))
		case len(u.Config.Artifacts) > 0 && !u.Config.Retired:
			u.Errorf(u.Config.Origin, "there is no lock to promote from; run keelson update without --offline")
		}
	}
	changes.Findings = append(changes.Findings, tree.Report(units)...)
	return changes
}

// resolve adds the new versions to the units' locks, and returns each unit's failure.
func (up updater) resolve(ctx context.Context, units []*krm.Unit) []error {
	if up.offline {
		return engine.Each(ctx, units, takeSnapshot)
	}
	resolveUnit := resolve.New()
	if up.progress == nil {
		return engine.Each(ctx, units, resolveUnit)
	}
	afterEach, atEnd := up.progress(len(units))
	defer atEnd()
	return engine.Each(ctx, units, func(ctx context.Context, u *krm.Unit) error {
		defer afterEach()
		return resolveUnit(ctx, u)
	})
}

// takeSnapshot is the part of resolving that needs no network.
func takeSnapshot(_ context.Context, u *krm.Unit) error {
	// A first lock with only the snapshot in it would hide that the other artifacts were never resolved.
	needsNetworkFirst := u.Lock == nil && len(u.Config.Artifacts) > 1
	if !u.Config.PromoteConfig || u.Config.Retired || needsNetworkFirst {
		return nil
	}
	listing, err := discover.ConfigListing(u.Config)
	if err == nil {
		u.Lock = versions.CloneLock(u.Lock)
		listing.Record(u.Lock, api.ConfigArtifact)
	}
	return err
}
