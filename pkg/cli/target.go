package cli

import (
	"cmp"
	"context"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/app"
	"github.com/keelson-fn/keelson/pkg/internal/output/layout"
	"github.com/keelson-fn/keelson/pkg/internal/remote/git"
	"github.com/keelson-fn/keelson/pkg/internal/source"
)

// targetFlags say where the output repository is.
type targetFlags struct{ app.Target }

func (f *targetFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.Repo, "repo", "", "the output repository's `URL` (default: the Platform's)")
	cmd.Flags().StringVar(&f.Branch, "branch", "", "the `NAME` of its branch (default: the Platform's, or main)")
}

// readTree reads a workspace with its locks, wherever they live. An output
// folder that has them stands in for the output repository.
func (f *targetFlags) readTree(ctx context.Context, w *source.Workspace, out string, visit source.Visitor) (*source.Tree, error) {
	tree := w.Visit(out, visit)
	if !tree.LocksInOutput() || tree.Findings.Has(api.Error) {
		return tree, nil
	}
	if root, err := os.OpenRoot(out); err == nil {
		defer root.Close()
		if _, err := fs.Stat(root.FS(), layout.LockFolder(tree.Shared.Platform.Name)); err == nil {
			_, err := tree.UseOutputLocks(root.FS())
			return tree, err
		}
	}
	fetched, err := f.Fetch(ctx, tree.Shared.Platform, w)
	if err == nil {
		_, err = tree.UseOutputLocks(fetched.FS())
	}
	return tree, err
}

// sourceFlags say where the source repository is.
type sourceFlags struct{ url, branch string }

func (f *sourceFlags) register(cmd *cobra.Command, usage string) {
	cmd.Flags().StringVar(&f.url, "source", "", usage)
	cmd.Flags().StringVar(&f.branch, "source-branch", "", "the `NAME` of its branch (default: its default branch)")
}

// author returns whom to name on commits: git's identity in a folder, if it has one.
func author(ctx context.Context, folder string) git.Author {
	name, email := app.GitIdentity(ctx, folder)
	return git.Author{Name: cmp.Or(name, "keelson"), Email: cmp.Or(email, "keelson@localhost")}
}
