package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/app/notify"
	"github.com/keelson-fn/keelson/pkg/internal/base/exit"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/model/event"
	"github.com/keelson-fn/keelson/pkg/internal/output"
	"github.com/keelson-fn/keelson/pkg/internal/promotion"
	"github.com/keelson-fn/keelson/pkg/internal/source"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// attempt is one try at a job, from fresh state.
type attempt struct {
	Job
	Result
	// insist publishes although the source has moved since the output was read,
	// so that a busy one cannot starve the output.
	insist bool

	revision *revision
	tree     *source.Tree
	output   *Output
	webhook  string
	messages []notify.Message // to send once the locks are stored
}

func (a *attempt) run(ctx context.Context) (err error) {
	// The output is fetched while the configs are read, which takes about as long.
	var fetch background[*Output]
	defer fetch.stop()
	startFetch := func(platform *api.Platform, inGit bool) {
		// The guard against a stale source reads the log once a file changes. That is
		// the rule for a publish, and the exception for a job that looks for news.
		withLog := a.Change == nil && !a.Force && inGit
		fetch.start(ctx, func(ctx context.Context) (*Output, error) {
			return a.Target.fetch(ctx, platform, a.Source.Workspace, withLog)
		})
	}
	if a.revision, err = a.Source.read(ctx, startFetch); err != nil {
		return err
	}
	a.tree = a.revision.tree
	a.tree.Only = a.Only
	if a.tree.Findings.Has(api.Error) {
		a.Findings = a.tree.Report(a.tree.Selected())
		return nil
	}
	if a.Change != nil && a.Source.Workspace != nil && !a.tree.LocksInOutput() {
		return errors.New("the Platform has output.locks: output here, but not on the source's branch; commit and push it first, or update this clone")
	}
	startFetch(a.tree.Shared.Platform, a.revision.commit != "") // for a tree without configs
	if a.output, err = fetch.wait(); err != nil {
		return err
	}
	a.Branch = a.output.Branch
	// The output may have been published from a source commit that came since.
	if err := a.revision.checkCurrent(ctx); err != nil {
		return err
	}
	var outputLocks *source.OutputLocks
	if a.tree.LocksInOutput() {
		if outputLocks, err = a.tree.UseOutputLocks(a.output.FS()); err != nil {
			return err
		}
	}
	var errDecide error
	lockFiles, err := a.tree.EditLocks(func() { errDecide = a.decide(ctx) })
	if err = errors.Join(errDecide, err); err != nil || a.Plan == nil || a.DryRun {
		return err
	}
	if outputLocks != nil {
		if lockFiles, err = outputLocks.Changes(a.output.treeIn(a.output.draft), a.everyPlace()); err != nil {
			return err
		}
		for file, data := range lockFiles {
			a.output.stage(file, data)
		}
	} else if len(lockFiles) > 0 {
		if err := a.revision.pushLocks(ctx, lockFiles, lockMessage(a.News), a.Author); err != nil {
			return err
		}
		a.LockCommit = a.revision.commit
		a.send(ctx)
	}
	return a.pushOutput(ctx)
}

// everyPlace reports whether the job covers all environments and accounts of its configs.
func (a *attempt) everyPlace() bool { return a.Render.Environment == "" && a.Render.Account == "" }

// decide runs the change and renders. It leaves Plan nil if nothing may be pushed.
func (a *attempt) decide(ctx context.Context) error {
	before := map[*krm.Unit]*api.DeliveryLock{}
	for _, u := range a.tree.Selected() {
		before[u] = u.Lock
	}
	if a.Change != nil {
		a.Changed = a.Change(ctx, a.tree)
		if ctx.Err() != nil {
			return exit.MarkOutside(ctx.Err())
		}
		if !a.Isolate && a.Failed() {
			return nil
		}
	}
	for {
		plan, err := a.plan(ctx)
		if err != nil {
			return err
		}
		// Of a plan that is not the last, only the errors hold.
		failed := plan.Findings.Has(api.Error)
		a.Findings = append(a.Findings, slices.DeleteFunc(plan.Findings, func(f api.Finding) bool { return failed && a.Isolate && f.Severity != api.Error })...)
		if !failed {
			a.Plan = plan
			a.announce(before)
			return nil
		}
		if !a.Isolate || len(plan.Refused) == 0 {
			a.News, a.Waits = nil, nil
			return nil
		}
		a.exclude(plan.Refused, before)
	}
}

// exclude leaves configs as they were, lock and output.
func (a *attempt) exclude(configs map[string]bool, before map[*krm.Unit]*api.DeliveryLock) {
	for u, lock := range before {
		if configs[u.Config.Name] {
			u.Lock = lock
		}
	}
	a.forget(configs)
	only := a.tree.Only
	a.tree.Only = func(config string) bool { return !configs[config] && (only == nil || only(config)) }
}

// plan renders against what Flux reads, and adds the guard against a stale source.
func (a *attempt) plan(ctx context.Context) (*output.Plan, error) {
	render := a.Render
	var err error
	if render.Previous, err = a.output.Previous(); err != nil {
		return nil, err
	}
	render.Tree, render.Updated = a.tree, a.Change != nil // a job that changes locks has promoted, and stores them
	plan, err := render.Run(ctx)
	if err != nil {
		return nil, err
	}
	if a.Force && plan.Findings.Has(api.Error) {
		// An older source commit has its older lock, which is the point of forcing it.
		stale, err := a.output.stale(ctx, a.revision, changedConfigs(plan))
		if err != nil {
			return nil, err
		}
		render.GoingBack = map[string]bool{}
		for config := range stale {
			render.GoingBack[config] = true
		}
		if plan, err = render.Run(ctx); err != nil {
			return nil, err
		}
	}
	if a.Target.Base != "" && !plan.Findings.Has(api.Error) {
		// The guards and the moves are about the base; the files change on the branch.
		if render.Previous, err = read(a.output.treeIn(a.output.draft)); err != nil {
			return nil, err
		}
		onBranch, err := render.Run(ctx)
		if err != nil {
			return nil, err
		}
		plan.Changes = onBranch.Changes
	}
	if a.Force {
		return plan, nil
	}
	// Also where another guard has refused, since an old commit may be the cause.
	stale, err := a.output.stale(ctx, a.revision, changedConfigs(plan))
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

func (a *attempt) pushOutput(ctx context.Context) error {
	for _, change := range a.Plan.Changes {
		a.output.stage(change.Path, change.New)
	}
	if !a.output.draft.Changed() {
		return nil
	}
	// A veto that was pushed meanwhile must be obeyed.
	if !a.insist {
		if err := a.revision.checkCurrent(ctx); err != nil {
			return err
		}
	}
	commit, err := a.output.draft.Push(ctx, a.output.Branch, a.outputMessage(), a.Author)
	if err != nil {
		return exit.MarkOutside(fmt.Errorf("pushing the output: %w", err))
	}
	a.Commit = commit.Hash
	if a.Target.Base == "" {
		a.announceMoves()
	}
	a.send(ctx)
	return nil
}

func (a *attempt) announceMoves() {
	moves := map[string][]event.Move{}
	for _, move := range a.Plan.Moves {
		moves[move.Config] = append(moves[move.Config], move)
	}
	for _, u := range a.tree.Selected() {
		for _, move := range moves[u.Config.Name] {
			config := u.Config.At(u.Lock, new(api.Findings)) // with its new previews
			a.messages = append(a.messages, notify.Messages(config, move)...)
		}
	}
}

// announce marks in the locks what the webhook is about to hear.
func (a *attempt) announce(before map[*krm.Unit]*api.DeliveryLock) {
	platform := a.tree.Shared.Platform
	variable := platform.Webhook.URLFromEnv
	if a.webhook = os.Getenv(variable); a.webhook == "" {
		if variable != "" {
			a.Findings.Notef(platform.Origin.At("webhook"), "%s is not set, so this run sends no notifications", variable)
		}
		return
	}
	for _, u := range a.tree.Selected() {
		// Only a lock that the change has made is this job's to store.
		if u.Lock != before[u] {
			for _, e := range promotion.Announce(u.Config, u.Lock) {
				a.messages = append(a.messages, notify.Messages(u.Config, e)...)
			}
		}
	}
}

func (a *attempt) send(ctx context.Context) {
	if a.webhook != "" {
		if err := notify.Send(ctx, a.webhook, a.messages); err != nil {
			a.Findings.Warnf(a.tree.Shared.Platform.Origin.At("webhook"), "the webhook was not told: %v", err)
		}
	}
	a.messages = nil
}
