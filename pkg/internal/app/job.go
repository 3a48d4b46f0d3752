package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/keelson-fn/keelson/pkg/internal/app/lockstore"
	"github.com/keelson-fn/keelson/pkg/internal/base/exit"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/engine"
	"github.com/keelson-fn/keelson/pkg/internal/model/event"
	"github.com/keelson-fn/keelson/pkg/internal/output"
	"github.com/keelson-fn/keelson/pkg/internal/remote/git"
)

// job is one run of a command that changes locks, the output, or both.
//
// Every write names what it expects to replace. If someone else has written first, the whole
// job starts again, so that nothing is decided from stale state. Locks in the source are stored before
// the output, which follows from them, so the next job completes whatever a crash left undone.
// Locks in the output share its commit.
type job struct {
	source sourceLocation
	// only selects configs by name. It may be nil.
	only func(config string) bool
	// change is nil for a job that takes the locks as they are.
	change change
	// followKptfile makes the Kptfile's resolve and promote steps the change, if it has any.
	followKptfile bool
	render        engine.Render
	// openDestination is nil for a job that only changes locks, and renders nothing.
	openDestination func(context.Context, *attempt) (destination, error)
	// pushes is set if that destination is the output repository.
	pushes bool
	// needsConfigs stops the job at a tree that has errors or no config. A job that renders need not set it.
	needsConfigs bool
	// isolate lets the other configs proceed when one has an error.
	// Without it, any error stops the job before it stores anything.
	isolate bool
	// dryRun stops the job before it stores anything.
	dryRun bool
	// author is whom commits name.
	author git.Author
}

// pushingTo returns the job with the output repository as its destination.
func (j job) pushingTo(options repositoryOptions, author git.Author) job {
	j.openDestination, j.pushes, j.author = options.open, true, author
	return j
}

// destination is where a job's output goes, as one attempt has found it.
type destination interface {
	// lockStore returns the store for a Platform that keeps its locks in the output.
	lockStore(context.Context) (lockstore.Store, error)
	// plan renders, and runs the guards against what the destination has now.
	plan(context.Context, engine.Render) (*output.Plan, error)
	// store applies a plan that has no errors.
	store(context.Context, *output.Plan) error
}

// Result is what a job has done.
//
// A job can fail in three ways, and its Result is of use after each. An error among the Findings is
// a fault in the input, or a guard's refusal. Err is a failure of the change, such as a registry that is
// down. The error that run returns is a failure to read or to store.
type Result struct {
	Changes
	// Plan is nil if the job has rendered nothing that could be stored.
	Plan *output.Plan
	// DryRun is set if the job has got as far as its change, and was not to store anything.
	DryRun bool
	// SingleConfig is set if a change had only one config to work on.
	SingleConfig  bool
	LocksInOutput bool
	// LockFiles are the locks that were stored in the source, and LockCommit is their commit if they were pushed.
	LockFiles  []string
	LockCommit string
	// LocksPartlyWritten is set if some locks on disk were written before another command got in between. Events lacks their changes.
	LocksPartlyWritten bool
	// Branch is the output repository's, or "" for a job that has none. Commit is "" unless the job has pushed to it.
	Branch, Commit string
}

// Published returns the moves that the job has pushed to the output.
func (r Result) Published() []event.Event {
	if r.Commit == "" {
		return nil
	}
	return movesOf(r.Plan)
}

func movesOf(plan *output.Plan) []event.Event {
	var events []event.Event
	for _, move := range plan.Moves {
		events = append(events, move)
	}
	return events
}

// maxAttempts allows for eight shards that each lose to all the others, on two repositories.
const maxAttempts = 40

// run does the job, and starts it again after each conflict.
func (j job) run(ctx context.Context) (Result, error) {
	// stored is what earlier attempts have made permanent before they met their conflict.
	var stored Result
	for number := 1; ; number++ {
		a := &attempt{job: j, number: number}
		err := a.run(ctx)
		if err != nil && !a.locksSavedInSource {
			a.result.Events, a.result.Waiting = nil, nil // none of it has happened
		}
		a.result.Events = slices.Concat(stored.Events, a.result.Events)
		a.result.LockFiles = names.SortedUnique(stored.LockFiles, a.result.LockFiles)
		a.result.LockCommit = cmp.Or(a.result.LockCommit, stored.LockCommit)
		a.result.LocksPartlyWritten = a.result.LocksPartlyWritten || stored.LocksPartlyWritten
		stored = a.result

		switch {
		case !lockstore.IsConflict(err):
			return a.result, err
		case number == maxAttempts && errors.Is(err, git.ErrMoved):
			return a.result, exit.MarkExternal(fmt.Errorf("others pushed first %d times in a row; run it again", number))
		case number == maxAttempts:
			return a.result, fmt.Errorf("other commands wrote the locks first %d times in a row; run it again", number)
		}
		// The pause is random, so that rivals do not meet again.
		select {
		case <-time.After(rand.N(25 * time.Millisecond << min(number, 7))):
		case <-ctx.Done():
			return a.result, exit.MarkExternal(ctx.Err())
		}
	}
}
