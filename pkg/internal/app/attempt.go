package app

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/app/lockstore"
	"github.com/keelson-fn/keelson/pkg/internal/app/notify"
	"github.com/keelson-fn/keelson/pkg/internal/base/exit"
	"github.com/keelson-fn/keelson/pkg/internal/model/event"
	"github.com/keelson-fn/keelson/pkg/internal/promotion"
	"github.com/keelson-fn/keelson/pkg/internal/source"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// attempt is one try at a job, from fresh state.
type attempt struct {
	job
	Result
	// number counts from 1.
	number int

	revision *revision
	tree     *source.Tree
	locks    lockstore.Store
	// destination is nil for a job that renders nothing.
	destination destination
	// lockBefore has each selected unit's lock as it was before the change.
	lockBefore map[*krm.Unit]*api.DeliveryLock
	locksSaved bool
	// webhook is nil unless the destination has set it up.
	webhook *notify.Webhook
}

// run takes the job through its steps. A step that refuses leaves its findings, and no error.
func (a *attempt) run(ctx context.Context) error {
	if err := a.read(ctx); err != nil || a.Failed() {
		return err
	}
	if err := a.changeLocks(ctx); err != nil || a.Failed() && !a.isolate {
		return err
	}
	if a.destination != nil {
		if err := a.renderAndGuard(ctx); err != nil || a.Plan == nil {
			return err
		}
	}
	if a.dryRun {
		return nil
	}
	return a.store(ctx)
}

// read reads the source, opens the destination, and loads the locks.
func (a *attempt) read(ctx context.Context) (err error) {
	if a.revision, err = a.source.read(ctx); err != nil {
		return err
	}
	a.tree = a.revision.tree
	a.tree.Only = a.only
	a.DryRun, a.LocksInOutput = a.dryRun, a.tree.LocksInOutput()
	if a.openDestination != nil {
		if a.destination, err = a.openDestination(ctx, a); err != nil || a.Failed() {
			return err
		}
	}
	if a.locks, err = a.lockStore(ctx); err != nil {
		return err
	}
	return a.locks.Load(a.tree)
}

// lockStore chooses where the locks are kept.
func (a *attempt) lockStore(ctx context.Context) (lockstore.Store, error) {
	switch r := a.revision; {
	// A Platform with errors may be wrong about the output, and nothing will be stored anyway.
	case a.LocksInOutput && !a.tree.Findings.Has(api.Error):
		if a.destination == nil {
			return nil, errors.New("the Platform has changed to output.locks: output while this ran; run it again")
		}
		return a.destination.locks(ctx)
	case r.head != nil:
		return lockstore.OnBranch{Repo: r.repo, Head: r.head, Folder: r.folder, Author: a.author}, nil
	}
	return lockstore.OnDisk{Workspace: a.source.workspace}, nil
}

func (a *attempt) changeLocks(ctx context.Context) error {
	change := a.change
	if a.followKptfile {
		change = kptfileUpdate(a.render.Chain(a.tree))
	}
	if change == nil {
		return nil
	}
	a.lockBefore = map[*krm.Unit]*api.DeliveryLock{}
	for _, u := range a.tree.Selected() {
		a.lockBefore[u] = u.Lock
	}
	a.SingleConfig = len(a.lockBefore) == 1
	a.Changes = change(ctx, a.tree)
	a.render.LocksUpdated = true
	return exit.MarkOutside(ctx.Err())
}

// renderAndGuard sets Plan, unless nothing may be stored. With isolate, it leaves out the
// configs that are refused, and renders again. Each round has fewer configs, so the rounds end.
func (a *attempt) renderAndGuard(ctx context.Context) error {
	leftOut := map[string]bool{}
	for {
		plan, err := a.destination.plan(ctx, a.render)
		if err != nil {
			return err
		}
		if !plan.Findings.Has(api.Error) {
			a.Findings = append(a.Findings, plan.Findings...)
			a.Plan = plan
			a.collectAlerts()
			return nil
		}
		if a.isolate {
			// This plan will be made again without the refused configs, so keep only its errors.
			plan.Findings = slices.DeleteFunc(plan.Findings, func(f api.Finding) bool { return f.Severity != api.Error })
		}
		a.Findings = append(a.Findings, plan.Findings...)
		before := len(leftOut)
		maps.Copy(leftOut, plan.Refused)
		if !a.isolate || len(leftOut) == before {
			a.Events, a.Waiting = nil, nil
			return nil
		}
		a.leaveOut(plan.Refused)
	}
}

// leaveOut undoes the change for some configs, and keeps their output as it is.
func (a *attempt) leaveOut(configs map[string]bool) {
	for u, lock := range a.lockBefore {
		if configs[u.Config.Name] {
			u.Lock = lock
		}
	}
	isUndone := func(e event.Event) bool { return configs[e.About().Config] }
	a.Events = slices.DeleteFunc(a.Events, isUndone)
	a.Waiting = slices.DeleteFunc(a.Waiting, isUndone)
	a.tree.LeaveOut(configs)
}

// store saves the locks, and then the output, so that the output is never ahead of the locks.
func (a *attempt) store(ctx context.Context) error {
	saved, err := a.locks.Save(ctx, a.tree, lockMessage(a.Events))
	a.LockFiles = saved.Files
	if err != nil {
		a.Overtaken = len(saved.Files) > 0
		return err
	}
	a.locksSaved = len(saved.Files) > 0
	if saved.Commit != nil {
		a.revision.moveTo(saved.Commit)
		a.LockCommit = saved.Commit.Hash
		a.notify(ctx)
	}
	if a.destination == nil {
		return nil
	}
	return a.destination.store(ctx, a.Plan)
}

// collectAlerts queues what the webhook has not heard of yet, and marks that in the locks that are about to be stored.
func (a *attempt) collectAlerts() {
	if a.webhook == nil {
		return
	}
	platform := a.tree.Shared.Platform
	if a.webhook.URL == "" {
		a.Findings.Notef(platform.Origin.At("webhook"), "%s is not set, so this run sends no notifications", platform.Webhook.URLFromEnv)
		return
	}
	if a.lockBefore == nil {
		return
	}
	for _, u := range a.tree.Selected() {
		// Only a lock that the change has made is this job's to store.
		if u.Lock != a.lockBefore[u] {
			a.webhook.Queue(u.Config, promotion.TakeUnannounced(u.Config, u.Lock)...)
		}
	}
}

// notify sends what is queued. Call it only once git has what the messages tell of.
func (a *attempt) notify(ctx context.Context) {
	if a.webhook == nil || a.webhook.URL == "" {
		return
	}
	if err := a.webhook.Send(ctx); err != nil {
		a.Findings.Warnf(a.tree.Shared.Platform.Origin.At("webhook"), "the webhook was not told: %v", err)
	}
}
