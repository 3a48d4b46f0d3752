package app

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/app/lockstore"
	"github.com/keelson-fn/keelson/pkg/internal/app/notify"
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
	*attempt
	force  bool
	output *fetchedOutput
}

func (o repositoryOptions) open(ctx context.Context, a *attempt) (destination, error) {
	if err := a.revision.findCheckout(a.source.workspace); err != nil {
		return nil, err
	}
	platform := a.tree.Shared.Platform
	if a.tree.Findings.Has(api.Error) {
		// A Platform with errors may name the wrong repository.
		a.Findings = a.tree.Report(a.tree.Selected())
		return nil, nil
	}
	if o.mustHoldLocks && !a.tree.LocksInOutput() {
		return nil, errors.New("the Platform has output.locks: output here, but not on the source's branch; commit and push it first, or update this clone")
	}
	// The guard against a stale source reads the log once a file changes. That is
	// the rule for a publish, and the exception for a job that looks for new versions.
	withLog := a.change == nil && !o.force && a.revision.commit != ""
	fetched, err := o.target.fetch(ctx, platform, a.source.workspace, withLog)
	if err != nil {
		return nil, err
	}
	a.Branch = fetched.Branch
	if variable := platform.Webhook.URLFromEnv; variable != "" {
		a.webhook = &notify.Webhook{URL: os.Getenv(variable)}
	}
	// The output may have been published from a source commit that came after the one that was read.
	return &repository{attempt: a, force: o.force, output: fetched}, a.revision.checkCurrent(ctx)
}

func (r *repository) locks(context.Context) (lockstore.Store, error) {
	return &lockstore.InOutput{Live: r.output.liveFS(), Draft: r.output, Prune: r.render.Scope.HasEveryPlace()}, nil
}

// plan renders against what Flux reads, and adds the guard against a stale source.
func (r *repository) plan(ctx context.Context, render engine.Render) (*output.Plan, error) {
	var err error
	if render.Previous, err = output.Read(r.output.liveFS()); err != nil {
		return nil, err
	}
	plan, err := render.Run(ctx, r.tree)
	if err != nil {
		return nil, err
	}
	if r.force && plan.Findings.Has(api.Error) {
		// An older source commit has an older lock, and going back to that is the point of forcing it.
		stale, err := r.output.staleConfigs(ctx, r.revision, changedConfigs(plan))
		if err != nil {
			return nil, err
		}
		render.Scope.GoingBack = map[string]bool{}
		for config := range stale {
			render.Scope.GoingBack[config] = true
		}
		if plan, err = render.Run(ctx, r.tree); err != nil {
			return nil, err
		}
	}
	if r.output.Base != "" && !plan.Findings.Has(api.Error) {
		// The guards and the moves are about the base, but the files change on the pull request's branch.
		if render.Previous, err = output.Read(r.output.FS()); err != nil {
			return nil, err
		}
		onBranch, err := render.Run(ctx, r.tree)
		if err != nil {
			return nil, err
		}
		plan.Changes = onBranch.Changes
	}
	if r.force {
		return plan, nil
	}
	// This guard runs even where another has refused, since an old commit may be the cause of that.
	stale, err := r.output.staleConfigs(ctx, r.revision, changedConfigs(plan))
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
		r.output.Stage(change.Path, change.New)
	}
	if !r.output.draft.Changed() {
		return nil
	}
	// A veto that was pushed to the source meanwhile must be obeyed. The later
	// attempts do not look, so that a busy source cannot starve the output.
	if r.number <= maxAttempts/2 {
		if err := r.revision.checkCurrent(ctx); err != nil {
			return err
		}
	}
	commit, err := r.output.draft.Push(ctx, r.output.Branch, r.commitMessage(plan), r.author)
	if err != nil {
		return exit.MarkOutside(fmt.Errorf("pushing the output: %w", err))
	}
	r.Commit = commit.Hash
	// In a pull request nothing has moved yet.
	if r.webhook != nil && r.output.Base == "" {
		r.webhook.QueueMoves(plan)
	}
	r.notify(ctx)
	return nil
}
