package app

import (
	"context"
	"errors"
	"fmt"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/app/lockstore"
	"github.com/keelson-fn/keelson/pkg/internal/base/exit"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/engine"
	"github.com/keelson-fn/keelson/pkg/internal/output"
)

// repositoryOptions say how a job pushes to the output repository.
type repositoryOptions struct {
	target Target
	// force publishes although a newer source commit has been published.
	force bool
	// mustHoldLocks is set by a command that has found output.locks: output in its working tree.
	mustHoldLocks bool
}

// repository is the destination of every job that pushes the output.
type repository struct {
	attempt *attempt
	force   bool
	fetched *fetchedOutput
}

// open fetches the output.
func (o repositoryOptions) open(ctx context.Context, a *attempt) (destination, error) {
	if o.mustHoldLocks && !a.tree.LocksInOutput() {
		return nil, errors.New("the Platform has output.locks: output here, but not on the source's branch; commit and push it first, or update this clone")
	}
	// The guard against a stale source reads the output's log if a file changes. A publish
	// usually changes files, so its log is fetched now. Other jobs fetch it when they need it.
	withLog := a.job.change == nil && !o.force && a.revision.commit != ""
	fetched, err := o.target.fetch(ctx, a.tree.Shared.Platform, a.job.source.workspace, withLog)
	if err != nil {
		return nil, err
	}
	a.result.Branch = fetched.Branch
	// The output may have been published from a source commit that came after the one that was read.
	return &repository{attempt: a, force: o.force, fetched: fetched}, a.revision.checkCurrent(ctx)
}

func (r *repository) lockStore(context.Context) (lockstore.Store, error) {
	return &lockstore.InOutput{Live: r.fetched.liveFS(), Draft: r.fetched, Prune: r.attempt.job.render.Scope.HasEveryPlace()}, nil
}

// plan renders against what Flux reads, and adds the guard against a stale source.
func (r *repository) plan(ctx context.Context, render engine.Render) (*output.Plan, error) {
	var err error
	if render.Previous, err = output.Read(r.fetched.liveFS()); err != nil {
		return nil, err
	}
	plan, err := render.Run(ctx, r.attempt.tree)
	if err != nil {
		return nil, err
	}
	if r.force && plan.Findings.Has(api.Error) {
		// An older source commit has an older lock, and going back to that is the point of forcing it.
		stale, err := r.fetched.staleConfigs(ctx, r.attempt.revision, changedConfigs(plan))
		if err != nil {
			return nil, err
		}
		render.Scope.GoingBack = map[string]bool{}
		for config := range stale {
			render.Scope.GoingBack[config] = true
		}
		if plan, err = render.Run(ctx, r.attempt.tree); err != nil {
			return nil, err
		}
	}
	if r.fetched.Base != "" && !plan.Findings.Has(api.Error) {
		// The guards and the moves are about the base, but the files change on the pull request's branch.
		if render.Previous, err = output.Read(r.fetched.FS()); err != nil {
			return nil, err
		}
		onBranch, err := render.Run(ctx, r.attempt.tree)
		if err != nil {
			return nil, err
		}
		plan.Changes = onBranch.Changes
	}
	if r.force {
		return plan, nil
	}
	// This guard runs even where another has refused, since an old commit may be the cause of that.
	stale, err := r.fetched.staleConfigs(ctx, r.attempt.revision, changedConfigs(plan))
	for config, why := range stale {
		plan.Refused[config] = true
		plan.Findings.Errorf(api.Origin{}, "%s: %s; publish from the branch's head, or pass --force to go back on purpose", config, why)
	}
	return plan, err
}

func changedConfigs(plan *output.Plan) []string {
	var configs []string
	for _, change := range plan.Changes {
		if change.Place.Config != "" {
			configs = append(configs, change.Place.Config)
		}
	}
	return names.SortedUnique(configs)
}

// store pushes one commit with the plan's changes, and with the locks if they were staged for it.
func (r *repository) store(ctx context.Context, plan *output.Plan) error {
	for _, change := range plan.Changes {
		r.fetched.Stage(change.Path, change.New)
	}
	if !r.fetched.draft.Changed() {
		return nil
	}
	// A veto that was pushed to the source meanwhile must be obeyed. The later
	// attempts do not look, so that a busy source cannot starve the output.
	if r.attempt.number <= maxAttempts/2 {
		if err := r.attempt.revision.checkCurrent(ctx); err != nil {
			return err
		}
	}
	commit, err := r.fetched.draft.Push(ctx, r.fetched.Branch, r.commitMessage(plan), r.attempt.job.author)
	if err != nil {
		return exit.MarkExternal(fmt.Errorf("pushing the output: %w", err))
	}
	r.attempt.result.Commit = commit.Hash
	// In a pull request nothing has moved yet.
	if r.attempt.webhook != nil && r.fetched.Base == "" {
		r.attempt.webhook.QueueMoves(plan)
	}
	r.attempt.notify(ctx)
	return nil
}
