package app

import (
	"context"
	"os"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/app/lockstore"
	"github.com/keelson-fn/keelson/pkg/internal/output/layout"
	"github.com/keelson-fn/keelson/pkg/internal/source"
)

// readWithLocks reads a workspace for a command that changes no lock, wherever the locks are kept.
func readWithLocks(ctx context.Context, w *source.Workspace, target Target, outputFolder string) (*source.Tree, error) {
	tree := w.Read(outputFolder)
	if !tree.LocksInOutput() || tree.Findings.Has(api.Error) {
		return tree, nil
	}
	locks, err := readOnlyLocks(ctx, w, tree, target, outputFolder)
	if err != nil {
		return nil, err
	}
	return tree, locks.Load(tree)
}

// readOnlyLocks returns the locks in the output. An output folder that has them, which
// may be "", stands in for the output repository, so that a clone of that works offline.
func readOnlyLocks(ctx context.Context, w *source.Workspace, tree *source.Tree, target Target, outputFolder string) (lockstore.Store, error) {
	// The root is not closed, since the store reads it later. It is closed when it is collected.
	if root, err := os.OpenRoot(outputFolder); err == nil {
		if _, err := root.Stat(layout.LockFolder(tree.Shared.Platform.Name)); err == nil {
			return &lockstore.InOutput{Live: root.FS()}, nil
		}
	}
	fetched, err := target.fetch(ctx, tree.Shared.Platform, w, false)
	if err != nil {
		return nil, err
	}
	return &lockstore.InOutput{Live: fetched.liveFS()}, nil
}

// checkTree returns the findings of a tree and of its selected configs. It reports
// false if the tree as a whole has an error, which having no config to select is too.
func checkTree(tree *source.Tree) (findings api.Findings, sound bool) {
	tree.ReportIfEmpty(&tree.Findings)
	return tree.Report(tree.Selected()), !tree.Findings.Has(api.Error)
}
