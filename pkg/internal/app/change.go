package app

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/exit"
	"github.com/keelson-fn/keelson/pkg/internal/engine"
	"github.com/keelson-fn/keelson/pkg/internal/model/versions"
	"github.com/keelson-fn/keelson/pkg/internal/promotion"
	"github.com/keelson-fn/keelson/pkg/internal/promotion/discover"
	"github.com/keelson-fn/keelson/pkg/internal/report"
	"github.com/keelson-fn/keelson/pkg/internal/source"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// A Change replaces the locks of a tree's selected units. It is run again on a
// fresh tree if someone else writes first, so it prints nothing, and remembers
// nothing that it has asked a registry or a cluster.
type Change func(context.Context, *source.Tree) Changed

// Changed is what a Change has to say. Lines about a config start with its name and a slash.
type Changed struct {
	// News has a line for each thing that happened, and Waits for each that did not.
	News, Waits []string
	Findings    api.Findings
	// Err does not undo the changes that were made.
	Err error
}

// Failed reports whether the change met an error of any kind.
func (c *Changed) Failed() bool { return c.Err != nil || c.Findings.Has(api.Error) }

// Then runs another change after this one.
func (first Change) Then(second Change) Change {
	return func(ctx context.Context, tree *source.Tree) Changed {
		return first(ctx, tree).and(second(ctx, tree))
	}
}

func (c Changed) and(next Changed) Changed {
	return Changed{append(c.News, next.News...), append(c.Waits, next.Waits...), append(c.Findings, next.Findings...), cmp.Or(c.Err, next.Err)}
}

// Take gives a unit the lock of a decision.
func (c *Changed) Take(u *krm.Unit, outcome *promotion.Outcome) {
	u.Lock = outcome.Lock
	c.Findings = append(c.Findings, outcome.Findings...)
	for i, e := range outcome.Events() {
		if i < len(outcome.Moves) {
			c.News = append(c.News, report.Event(e))
		} else {
			c.Waits = append(c.Waits, report.Event(e))
		}
	}
}

// Union returns the lines, and after them those of more that they lack.
func Union(lines, more []string) []string {
	has := make(map[string]bool, len(lines))
	for _, line := range lines {
		has[line] = true
	}
	return append(lines, slices.DeleteFunc(slices.Clone(more), func(line string) bool { return has[line] })...)
}

// forget drops the lines about configs whose changes were undone.
func (c *Changed) forget(configs map[string]bool) {
	about := func(line string) bool {
		config, _, found := strings.Cut(line, "/")
		return found && configs[config]
	}
	c.News, c.Waits = slices.DeleteFunc(c.News, about), slices.DeleteFunc(c.Waits, about)
}

// Update resolves, and then promotes.
type Update struct {
	// Resolver makes the function for one run over that many units, and says when
	// it is done. It is nil to only promote.
	Resolver func(units int) (f krm.Func, done func())
	Now      func() time.Time
	// DespiteFailure promotes a config whose repository has failed from the
	// versions that it knows, so that a rollback still ships.
	DespiteFailure bool
}

// Change is the update as a Change.
func (up Update) Change(ctx context.Context, tree *source.Tree) (result Changed) {
	units := tree.Selected()
	var failures []error
	if up.Resolver != nil {
		resolve, done := up.Resolver(len(units))
		failures = engine.Each(ctx, units, resolve)
		done()
	} else {
		failures = engine.Each(ctx, units, takeSnapshot)
	}
	now := up.Now()
	for i, u := range units {
		if failures[i] != nil {
			result.Findings.Errorf(u.Config.Origin, "%v", failures[i])
			result.Err = exit.MarkOutside(exit.ErrReported)
		}
		switch {
		case u.Has(api.Error) || failures[i] != nil && (!up.DespiteFailure || u.Lock == nil):
		case u.Lock != nil:
			result.Take(u, promotion.Decide(u.Config, u.Lock, now))
		case len(u.Config.Artifacts) > 0 && !u.Config.Retired:
			u.Errorf(u.Config.Origin, "there is no lock to promote from; run keelson update without --offline")
		}
	}
	result.Findings = append(result.Findings, tree.Report(units)...)
	return result
}

// takeSnapshot is the part of resolving that needs no network.
func takeSnapshot(_ context.Context, u *krm.Unit) error {
	if !u.Config.PromoteConfig || u.Config.Retired || u.Lock == nil && len(u.Config.Artifacts) > 1 {
		return nil
	}
	listing, err := discover.Snapshot(u.Config)
	if err == nil {
		u.Lock = versions.CloneLock(u.Lock)
		listing.Record(u.Lock, api.ConfigArtifact)
	}
	return err
}
