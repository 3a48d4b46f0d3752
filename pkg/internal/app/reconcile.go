package app

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"time"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/exit"
	"github.com/keelson-fn/keelson/pkg/internal/remote/git"
)

// Reconcile is keelson reconcile: the whole cycle, on the head of the source's branch.
type Reconcile struct {
	RenderOptions
	Source RemoteSource
	// Path selects within the source repository.
	Path   string
	Target Target
	Now    func() time.Time
	// Shard is this runner's share of the configs. The zero Shard is all of them.
	Shard Shard
	// Kubeconfig is a file, or "" for the usual places. With NoObserve, no cluster is read.
	Kubeconfig string
	NoObserve  bool
	// Force publishes although a newer source commit has been published.
	Force bool
	// Every is the pause between cycles. With 0, there is only one cycle.
	Every time.Duration
}

// Shard is one of Total shares of the configs. Index counts from 0.
type Shard struct{ Index, Total uint64 }

// holds says which shard a config falls into. Runners of different versions must agree on this.
func (s Shard) holds(config string) bool {
	sum := sha256.Sum256([]byte(config))
	return binary.BigEndian.Uint64(sum[:])%s.Total == s.Index
}

// Cycle is what one cycle has done.
type Cycle struct {
	Result
	// Stop is the error that has ended the cycle early, or nil.
	Stop error
	// Interrupted is set if the context ended in the middle of the cycle.
	Interrupted bool
	Took        time.Duration
}

// ExitCode returns the exit code that the cycle calls for.
func (c Cycle) ExitCode() int {
	switch err := errors.Join(c.Stop, c.Err); {
	case c.Interrupted:
		return exit.External
	case err != nil:
		return exit.Code(err)
	case c.Findings.Has(api.Error):
		return exit.Refused
	}
	return exit.Done
}

// Run runs one cycle, or with Every goes on until the context ends. It hands each cycle to report, and returns the last.
func (r Reconcile) Run(ctx context.Context, report func(Cycle)) (Cycle, error) {
	if r.Source.URL == "" {
		return Cycle{}, errors.New("say with --source URL which repository holds the configs")
	}
	if err := git.CheckURLAndBranch(r.Source.URL, r.Source.Branch); err != nil {
		return Cycle{}, err
	}
	j := r.job(ctx)
	for {
		start := time.Now()
		var cycle Cycle
		cycle.Result, cycle.Stop = j.run(ctx)
		cycle.Interrupted = cycle.Stop != nil && ctx.Err() != nil
		cycle.Took = time.Since(start)
		report(cycle)
		if r.Every == 0 || cycle.Interrupted {
			return cycle, nil
		}
		select {
		case <-time.After(r.Every):
		case <-ctx.Done():
			return cycle, nil
		}
	}
}

func (r Reconcile) job(ctx context.Context) job {
	j := job{
		source:  sourceLocation{remote: r.Source, path: r.Path},
		change:  updater{now: r.Now, despiteOutage: true}.change,
		render:  r.render(""),
		isolate: true,
	}
	if !r.NoObserve {
		j.change = inOrder(observer{chain: j.render.Chain, kubeconfig: r.Kubeconfig, now: r.Now, updateFollows: true}.change, j.change)
	}
	if r.Shard.Total > 0 {
		j.only = r.Shard.holds
	}
	return j.pushingTo(repositoryOptions{target: r.Target, force: r.Force}, commitAuthor(ctx, ""))
}
