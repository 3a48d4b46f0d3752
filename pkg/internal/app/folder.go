package app

import (
	"context"
	"fmt"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/app/lockstore"
	"github.com/keelson-fn/keelson/pkg/internal/engine"
	"github.com/keelson-fn/keelson/pkg/internal/output"
)

// folder is the destination of render: a folder on disk, or "" for none.
type folder struct {
	attempt  *attempt
	path     string
	target   Target
	previous output.Previous
}

func (f *folder) lockStore(ctx context.Context) (lockstore.Store, error) {
	return readOnlyLocks(ctx, f.attempt.job.source.workspace, f.attempt.tree, f.target, f.path)
}

func (f *folder) plan(ctx context.Context, render engine.Render) (*output.Plan, error) {
	render.Previous = f.previous
	return render.Run(ctx, f.attempt.tree)
}

func (f *folder) store(_ context.Context, plan *output.Plan) error { return plan.Write(f.path) }

// readFolder reads the previous output in a folder, which need not exist. It returns nil for "".
func readFolder(path string) (output.Previous, error) {
	if path == "" {
		return nil, nil
	}
	previous, err := output.Read(output.Folder(path))
	if err != nil {
		return nil, fmt.Errorf("reading the output in %s: %w", path, err)
	}
	return previous, nil
}

// rehearsal is the destination of a dry run that would only change locks on disk. Such a job
// has no output to compare with, so a render of the locks before the change stands in for one.
type rehearsal struct{ folder }

func openRehearsal(ctx context.Context, a *attempt) (destination, error) {
	render := a.job.render
	render.LocksUpdated = true
	before, err := render.Run(ctx, a.tree)
	if err != nil {
		return nil, err
	}
	previous := output.Previous{}
	for _, f := range before.Files {
		previous[f.Path] = f.Data
	}
	return &rehearsal{folder{attempt: a, previous: previous}}, nil
}

// plan turns errors into warnings. They would not stop the real run, but they explain what the diff lacks.
func (r *rehearsal) plan(ctx context.Context, render engine.Render) (*output.Plan, error) {
	plan, err := r.folder.plan(ctx, render)
	if err != nil {
		return nil, err
	}
	var warnings api.Findings
	for _, f := range plan.Findings {
		if f.Severity == api.Error && !r.attempt.result.Failed() {
			warnings.Warnf(f.Origin, "this would not render: %s", f.Message)
		}
	}
	plan.Findings = warnings
	return plan, nil
}
