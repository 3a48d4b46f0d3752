package app

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/keelson-fn/keelson/pkg/internal/base/exit"
	"github.com/keelson-fn/keelson/pkg/internal/engine"
	"github.com/keelson-fn/keelson/pkg/internal/output"
	"github.com/keelson-fn/keelson/pkg/internal/remote/git"
)

// Job is one delivery.
type Job struct {
	Source Source
	Target Target
	// Render has all but its Tree and Previous.
	Render engine.Render
	// Only selects configs by name. It may be nil.
	Only func(config string) bool
	// Change may be nil. It needs a remote Source.
	Change Change
	// Isolate lets the other configs proceed when one has an error. Without it,
	// any error stops the job before it pushes.
	Isolate bool
	// Force publishes from an older source commit. DryRun pushes nothing.
	Force, DryRun bool
	Author        git.Author
}

// Result is what a job did.
type Result struct {
	Changed
	// Plan is nil if the job ended before it rendered.
	Plan *output.Plan
	// LockCommit and Commit are "" where nothing was pushed.
	LockCommit, Commit string
	Branch             string
}

// Moves has a line for each version that the plan changes.
func (r Result) Moves() []string {
	var lines []string
	for _, move := range r.Plan.Moves {
		lines = append(lines, move.Config+"/"+move.String())
	}
	return lines
}

// Eight shards may each lose to all the others, on two repositories.
const attempts = 40

// Run does the job. Its result is of use after an error too.
func (j Job) Run(ctx context.Context) (Result, error) {
	var stored Result // by attempts that pushed the locks, and lost the output
	for n := 1; ; n++ {
		a := attempt{Job: j, insist: n > attempts/2}
		err := a.run(ctx)
		if err != nil && a.LockCommit == "" {
			a.News, a.Waits = nil, nil // none of it was stored
		}
		a.News = slices.Concat(stored.News, a.News)
		if a.LockCommit == "" {
			a.LockCommit = stored.LockCommit
		} else {
			stored = a.Result
		}
		if !errors.Is(err, git.ErrMoved) {
			return a.Result, err
		}
		if n == attempts {
			return a.Result, exit.MarkOutside(fmt.Errorf("others pushed first %d times in a row; run it again", n))
		}
		select {
		case <-time.After(rand.N(25 * time.Millisecond << min(n, 7))):
		case <-ctx.Done():
			return a.Result, exit.MarkOutside(ctx.Err())
		}
	}
}
