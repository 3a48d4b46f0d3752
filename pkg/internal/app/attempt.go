package app

import (
	"context"
	"errors"
	"maps"
	"os"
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
	job    job
	result Result
	// number counts from 1.
	number int

	revision *revision
	tree     *source.Tree
	locks    lockstore.Store
	// destination is nil for a job that renders nothing.
	destination destination
	// lockBefore has each selected unit's lock as it was before the change.
	lockBefore map[*krm.Unit]*api.DeliveryLock
	// locksSavedInSource is set once the changed locks are on disk, or on the source's branch.
	locksSavedInSource bool
	// webhook is nil unless the job pushes, and the Platform has one.
	webhook *notify.Webhook
}

// run takes the job through its steps. A step that refuses says why in the result, and returns no error.
func (a *attempt) run(ctx context.Context) error {
	if err := a.read(ctx); err != nil || a.result.Failed() {
		return err
	}
	a.result.DryRun = a.job.dryRun
	if err := a.changeLocks(ctx); err != nil || a.result.Failed() && !a.job.isolate {
		return err
	}
	if a.destination != nil {
		if err := a.renderAndGuard(ctx); err != nil || a.result.Plan == nil {
			return err
		}
	}
	if a.job.dryRun {
		return nil
	}
	return a.store(ctx)
}

// read reads the source, opens the destination, and loads the locks.
func (a *attempt) read(ctx context.Context) (err error) {
	if a.revision, err = a.job.source.read(ctx); err != nil {
		return err
	}
	a.tree = a.revision.tree
	a.tree.Only = a.job.only
	a.result.LocksInOutput = a.tree.LocksInOutput()
	if a.job.needsConfigs {
		if findings, sound := checkTree(a.tree); !sound {
			a.result.Findings = findings
			return nil
		}
	}
	if a.job.pushes {
		if err := a.prepareToPush(); err != nil || a.result.Failed() {
			return err
		}
	}
	if a.job.openDestination != nil {
		if a.destination, err = a.job.openDestination(ctx, a); err != nil {
			return err
		}
	}
	if a.locks, err = a.chooseLockStore(ctx); err != nil {
		return err
	}
	return a.locks.Load(a.tree)
}

// prepareToPush finds the source commit and the webhook. It refuses a tree that has errors
// as a whole, since a faulty Platform may name the wrong repository.
func (a *attempt) prepareToPush() error {
	if err := a.revision.findCheckout(a.job.source.workspace); err != nil {
		return err
	}
	if a.tree.Findings.Has(api.Error) {
		a.result.Findings = a.tree.Report(a.tree.Selected())
	}
	if variable := a.tree.Shared.Platform.Webhook.URLFromEnv; variable != "" {
		a.webhook = &notify.Webhook{URL: os.Getenv(variable)}
	}
	return nil
}

// chooseLockStore chooses where the locks are kept.
func (a *attempt) chooseLockStore(ctx context.Context) (lockstore.Store, error) {
	switch r := a.revision; {
	// A Platform with errors may be wrong about the output, and nothing will be stored anyway.
	case a.result.LocksInOutput && !a.tree.Findings.Has(api.Error):
		if a.destination == nil {
			return nil, errors.New("the Platform has changed to output.locks: output while this ran; run it again")
		}
		return a.destination.lockStore(ctx)
	case r.head != nil:
		return lockstore.OnBranch{Repo: r.repo, Head: r.head, Folder: r.folder, Author: a.job.author}, nil
	}
	return lockstore.OnDisk{Workspace: a.job.source.workspace}, nil
}

func (a *attempt) changeLocks(ctx context.Context) error {
	change := a.job.change
	if a.job.followKptfile {
		change = kptfileUpdate(a.job.render.Chain(a.tree))
	}
	if change == nil {
		return nil
	}
	a.lockBefore = map[*krm.Unit]*api.DeliveryLock{}
	for _, u := range a.tree.Selected() {
		a.lockBefore[u] = u.Lock
	}
	a.result.SingleConfig = len(a.lockBefore) == 1
	a.result.Changes = change(ctx, a.tree)
	a.job.render.LocksUpdated = true
	return exit.MarkExternal(ctx.Err())
}

// renderAndGuard sets Plan, unless nothing may be stored. With isolate, it leaves out the
// configs that are refused, and renders again. Each pass has fewer configs, so the loop ends.
func (a *attempt) renderAndGuard(ctx context.Context) error {
	leftOut := map[string]bool{}
	for {
		plan, err := a.destination.plan(ctx, a.job.render)
		if err != nil {
			return err
		}
		if !plan.Findings.Has(api.Error) {
			a.result.Findings = append(a.result.Findings, plan.Findings...)
			a.result.Plan = plan
			a.collectAlerts()
			return nil
		}
		if a.job.isolate {
			// This plan will be made again without the refused configs, so keep only its errors.
			plan.Findings = slices.DeleteFunc(plan.Findings, func(f api.Finding) bool { return f.Severity != api.Error })
		}
		a.result.Findings = append(a.result.Findings, plan.Findings...)
		before := len(leftOut)
		maps.Copy(leftOut, plan.Refused)
		if !a.job.isolate || len(leftOut) == before {
			a.result.Events, a.result.Waiting = nil, nil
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
	a.result.Events = slices.DeleteFunc(a.result.Events, isUndone)
	a.result.Waiting = slices.DeleteFunc(a.result.Waiting, isUndone)
	a.tree.LeaveOut(configs)
}

// store saves the locks, and then the output, so that the output is never ahead of the locks.
// Locks in the output are only staged by their store: the destination pushes them with the manifests, in one commit.
func (a *attempt) store(ctx context.Context) error {
	saved, err := a.locks.Save(ctx, a.tree, lockMessage(a.result.Events))
	a.result.LockFiles = saved.Files
	if err != nil {
		a.result.LocksPartlyWritten = len(saved.Files) > 0
		return err
	}
	a.locksSavedInSource = len(saved.Files) > 0
	if saved.Commit != nil {
		a.revision.moveTo(saved.Commit)
		a.result.LockCommit = saved.Commit.Hash
		a.notify(ctx)
	}
	if a.destination == nil {
		return nil
	}
	return a.destination.store(ctx, a.result.Plan)
}

// collectAlerts queues what the webhook has not heard of yet, and marks that in the locks that are about to be stored.
func (a *attempt) collectAlerts() {
	if a.webhook == nil {
		return
	}
	platform := a.tree.Shared.Platform
	if a.webhook.URL == "" {
		a.result.Findings.Notef(platform.Origin.At("webhook"), "%s is not set, so this run sends no notifications", platform.Webhook.URLFromEnv)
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
		a.result.Findings.Warnf(a.tree.Shared.Platform.Origin.At("webhook"), "the webhook was not told: %v", err)
	}
}
