package app

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/model/event"
	"github.com/keelson-fn/keelson/pkg/internal/promotion"
	"github.com/keelson-fn/keelson/pkg/internal/source"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// change replaces the locks of a tree's selected units, and never edits a lock in place.
// It is run again on a fresh tree if someone else writes first, so it prints nothing,
// and remembers nothing that it has asked a registry or a cluster.
type change func(context.Context, *source.Tree) Changes

// Changes is what a change of the locks has to tell.
type Changes struct {
	// Events are what has happened, and Waiting has the versions that have not moved.
	Events, Waiting []event.Event
	Findings        api.Findings
	// Err, like an error among the Findings, stops the job before it stores anything. A job
	// that isolates goes on, and stores what has changed for the other configs.
	Err error
}

// Failed reports whether there was an error of any kind.
func (c *Changes) Failed() bool { return c.Err != nil || c.Findings.Has(api.Error) }

func (c *Changes) add(more Changes) {
	c.Events = append(c.Events, more.Events...)
	c.Waiting = append(c.Waiting, more.Waiting...)
	c.Findings = append(c.Findings, more.Findings...)
	c.Err = cmp.Or(c.Err, more.Err)
}

// take gives a unit the lock that a round of promotion has ended with.
func (c *Changes) take(u *krm.Unit, outcome *promotion.Outcome) {
	u.Lock = outcome.Lock
	c.Findings = append(c.Findings, outcome.Findings...)
	for _, e := range outcome.Events() {
		if _, waits := e.(event.Waiting); waits {
			c.Waiting = append(c.Waiting, e)
		} else {
			c.Events = append(c.Events, e)
		}
	}
}

// inOrder joins changes into one.
func inOrder(changes ...change) change {
	return func(ctx context.Context, tree *source.Tree) (all Changes) {
		for _, next := range changes {
			all.add(next(ctx, tree))
		}
		return all
	}
}

// LockOptions are the options of every command that changes the locks of a working tree.
type LockOptions struct {
	RenderOptions
	Now    func() time.Time
	DryRun bool
	// Target and Source count only where the locks are in the output.
	Target Target
	Source RemoteSource
}

// runChange completes a job that has its change, for wherever the workspace's Platform keeps the locks, and runs it.
//
// Locks in the source are changed on disk, and nothing is rendered: the user commits them,
// and publishes. Locks in the output are changed together with the manifests, in one commit.
// That renders from the source's branch, since a working tree may hold anything.
func (o LockOptions) runChange(ctx context.Context, w *source.Workspace, j job) (Result, error) {
	j.render, j.dryRun = o.render(w.Folder), o.DryRun
	tree := w.Read("")
	if tree.LocksInOutput() {
		var err error
		if j.source, err = remoteSourceOf(w, o.Source); err != nil {
			return Result{}, err
		}
		return j.pushingTo(repositoryOptions{target: o.Target, mustHoldLocks: true}, commitAuthor(ctx, w.Folder)).run(ctx)
	}
	if (o.Target != Target{} || o.Source != RemoteSource{}) {
		if findings, sound := checkTree(tree); !sound {
			return Result{Changes: Changes{Findings: findings}}, nil
		}
		return Result{}, errors.New("the locks are beside their configs, so this command pushes nothing; leave out --repo, --branch and --source, and commit the lock")
	}
	j.source, j.needsConfigs = sourceLocation{workspace: w}, true
	if o.DryRun {
		j.openDestination = openRehearsal
	}
	return j.run(ctx)
}
