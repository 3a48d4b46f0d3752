package app

import (
	"context"
	"errors"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/exit"
	"github.com/keelson-fn/keelson/pkg/internal/engine"
	"github.com/keelson-fn/keelson/pkg/internal/engine/kptfile"
	"github.com/keelson-fn/keelson/pkg/internal/output"
	"github.com/keelson-fn/keelson/pkg/internal/source"
)

// RenderOptions say what to render, and what may vanish from the output.
type RenderOptions struct {
	// Environments and Accounts are empty for all.
	Environments, Accounts []string
	AllowRemoval           []string
	// AllowExec lets other people's programs in the Kptfile run.
	AllowExec bool
}

// render returns how to render a tree whose root is a folder, which is "" for a tree that is not on disk.
func (o RenderOptions) render(folder string) engine.Render {
	return engine.Render{
		Chain: kptfile.Runner{Functions: Functions, AllowExec: o.AllowExec, Folder: folder}.Chain,
		Scope: output.Scope{
			Environments: o.Environments, Accounts: o.Accounts, AllowRemoval: o.AllowRemoval,
			HowToAllow: func(name string) string { return "pass --allow-removal " + name },
		},
	}
}

// Render is keelson render.
type Render struct {
	RenderOptions
	// Folder is where the output goes. With "", nothing is written, not even a lock.
	Folder string
	// Target is asked only for locks that are kept in the output.
	Target Target
}

// Run renders a workspace.
func (r Render) Run(ctx context.Context, w *source.Workspace) (Result, error) {
	return job{
		source:        sourceLocation{workspace: w, outputFolder: r.Folder},
		followKptfile: true,
		render:        r.render(w.Folder),
		dryRun:        r.Folder == "",
		openDestination: func(_ context.Context, a *attempt) (destination, error) {
			previous, err := readFolder(r.Folder)
			return &folder{attempt: a, path: r.Folder, target: r.Target, previous: previous}, err
		},
	}.run(ctx)
}

// kptfileUpdate returns the change that a Kptfile's resolve and promote steps make, or nil if there is none to run.
// What the steps find stays with the units, and the render reports it.
func kptfileUpdate(chain engine.Chain) change {
	if chain.Update == nil {
		return nil
	}
	return func(ctx context.Context, tree *source.Tree) Changes {
		if chain.Findings.Has(api.Error) {
			return Changes{Findings: append(tree.Report(nil), chain.Findings...)}
		}
		return Changes{Err: exit.MarkExternal(errors.Join(engine.Each(ctx, tree.Selected(), chain.Update)...))}
	}
}
