package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/app"
	"github.com/keelson-fn/keelson/pkg/internal/base/escape"
	"github.com/keelson-fn/keelson/pkg/internal/output"
	"github.com/keelson-fn/keelson/pkg/internal/source"
)

// lockFlags are those of every command that changes locks.
type lockFlags struct {
	clock
	dryRun bool
	// These count only where the locks are in the output.
	target  targetFlags
	source  sourceFlags
	render  renderFlags
	isolate bool
}

func (f *lockFlags) register(cmd *cobra.Command) {
	f.clock.register(cmd)
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "print the manifest diff that would follow, and write nothing")
	f.target.register(cmd)
	f.source.register(cmd, "with locks in the output, render from the repository at `URL` (default: the clone's origin)")
	f.render.registerRemovals(cmd)
}

const wasDryRun = "this was a dry run, and nothing was written"

// changeLocks applies a change to a workspace's locks, and reports on it.
func (c *console) changeLocks(ctx context.Context, w *source.Workspace, flags *lockFlags, change app.Change) error {
	var news []string // of rounds that wrote some locks, and lost the race for another
	for {
		tree := w.Read("")
		if len(tree.Selected()) == 0 {
			tree.ReportEmpty(&tree.Findings)
		}
		switch {
		case tree.LocksInOutput():
			return c.changeOutputLocks(ctx, w, flags, change)
		case tree.Findings.Has(api.Error):
			return c.report(w, tree.Report(tree.Selected()))
		case flags.target.Target != (app.Target{}) || flags.source != (sourceFlags{}):
			return errors.New("the locks are beside their configs, so this command pushes nothing; leave out --repo, --branch and --source, and commit the lock")
		case flags.dryRun:
			return c.preview(ctx, w, tree, change)
		}
		var result app.Changed
		only := onlyConfig(tree)
		locks, err := tree.EditLocks(func() { result = change(ctx, tree) })
		for i, file := range slices.Sorted(maps.Keys(locks)) {
			if err == nil {
				if err = w.Swap(ctx, file, tree.Stored[file], locks[file]); err != nil && i > 0 {
					news = append(news, "some locks were written before another command got in between; keelson status shows them")
				}
			}
		}
		if errors.Is(err, source.ErrChanged) {
			continue
		}
		if err != nil {
			return err
		}
		result.News = append(slices.Compact(news), result.News...)
		if len(locks) == 0 && !result.Failed() {
			result.Waits = append(result.Waits, "nothing has changed")
		}
		return c.conclude(w, result, only)
	}
}

// onlyConfig returns the name of the one selected config, or "".
func onlyConfig(tree *source.Tree) string {
	if units := tree.Selected(); len(units) == 1 {
		return units[0].Config.Name
	}
	return ""
}

// changeOutputLocks changes the locks and the manifests in one commit. It renders
// from the source's branch, since a working tree may hold anything.
func (c *console) changeOutputLocks(ctx context.Context, w *source.Workspace, flags *lockFlags, change app.Change) error {
	head, err := app.HeadOf(w, flags.source.url, flags.source.branch)
	if err != nil {
		return err
	}
	return c.deliver(ctx, w, app.Job{
		Source: head, Target: flags.target.Target, Render: flags.render.options(c.chain(w.Folder)),
		Change: change, Isolate: flags.isolate, DryRun: flags.dryRun,
	})
}

// deliver runs a job, and reports on it.
func (c *console) deliver(ctx context.Context, w *source.Workspace, job app.Job) error {
	job.Author = author(ctx, w.Folder)
	result, err := job.Run(ctx)
	if err != nil {
		return cmp.Or(err, c.report(w, result.Findings))
	}
	switch {
	case result.Plan == nil:
	case job.DryRun:
		fmt.Fprint(c.stdout, escape.Lines(output.Diff(result.Plan.Changes)))
		result.Waits = append(result.Waits, wasDryRun)
	case result.Commit == "":
		result.Waits = append(result.Waits, result.Branch+" is up to date")
	default:
		result.News = app.Union(result.News, result.Moves())
		result.Waits = append(result.Waits, "pushed "+result.Commit[:12]+" to "+result.Branch)
	}
	return c.conclude(w, result.Changed, "")
}

// conclude reports on a change. The name of the only config goes without saying.
func (c *console) conclude(w *source.Workspace, result app.Changed, only string) error {
	refused := c.report(w, result.Findings)
	for _, line := range slices.Concat(result.News, result.Waits) {
		c.sayf("%s", strings.TrimPrefix(strings.TrimPrefix(line, only+"/"), only+": "))
	}
	return cmp.Or(result.Err, refused)
}

// preview prints how a change would alter the manifests.
func (c *console) preview(ctx context.Context, w *source.Workspace, tree *source.Tree, change app.Change) error {
	render := new(renderFlags).options(c.chain(w.Folder))
	render.Tree, render.Updated = tree, true
	before, err := render.Run(ctx)
	if err != nil {
		return err
	}
	render.Previous = output.Previous{}
	for _, f := range before.Files {
		render.Previous[f.Path] = f.Data
	}
	only := onlyConfig(tree)
	result := change(ctx, tree)
	after, err := render.Run(ctx)
	if err != nil {
		return err
	}
	if !result.Failed() {
		// These would not stop the real run, but they explain what the diff lacks.
		for _, f := range after.Findings {
			if f.Severity == api.Error {
				result.Findings.Warnf(f.Origin, "this would not render: %s", f.Message)
			}
		}
	}
	fmt.Fprint(c.stdout, escape.Lines(output.Diff(after.Changes)))
	result.Waits = append(result.Waits, wasDryRun)
	return c.conclude(w, result, only)
}
