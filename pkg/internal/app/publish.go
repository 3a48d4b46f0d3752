package app

import (
	"context"

	"github.com/keelson-fn/keelson/pkg/internal/source"
)

// Publish is keelson publish.
type Publish struct {
	RenderOptions
	Target Target
	// Force publishes although a newer source commit has been published.
	Force  bool
	DryRun bool
}

// Run renders a workspace as it is, and pushes the result to the output repository.
func (p Publish) Run(ctx context.Context, w *source.Workspace) (Result, error) {
	j := job{source: sourceLocation{workspace: w}, render: p.render(w.Folder), dryRun: p.DryRun}
	return j.pushingTo(repositoryOptions{target: p.Target, force: p.Force}, commitAuthor(ctx, w.Folder)).run(ctx)
}
