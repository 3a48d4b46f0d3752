package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"time"

	"github.com/keelson-fn/keelson/pkg/internal/base/exit"
	"github.com/keelson-fn/keelson/pkg/internal/remote/git"
	"github.com/keelson-fn/keelson/pkg/internal/source"
)

// RemoteSource is a branch of the repository that holds the configs. Branch is "" for the default one.
type RemoteSource struct{ URL, Branch string }

// sourceLocation is where a job reads: a workspace as it is, or the head of a remote branch.
type sourceLocation struct {
	// workspace is read if remote has no URL. A relative path to the output repository starts from it too. It may be nil.
	workspace *source.Workspace
	// outputFolder is left out of the workspace. It may be "".
	outputFolder string
	remote       RemoteSource
	// path selects within the remote repository.
	path string
}

// remoteSourceOf returns the branch that a workspace is a checkout of: the same path
// in the given repository, or else in the checkout's origin, or else in the checkout's own repository.
func remoteSourceOf(w *source.Workspace, given RemoteSource) (sourceLocation, error) {
	checkout, err := git.FindCheckout(w.Folder)
	if err != nil {
		return sourceLocation{}, err
	}
	head := sourceLocation{workspace: w, remote: given, path: w.Selection.Path}
	top, inGit := source.GitRoot(w.Folder)
	if checkout == nil || !inGit {
		if given.URL == "" {
			err = errors.New("the locks are in the output, so this renders from the source's branch, and PATH is in no git repository; run it in a clone, or pass --source URL")
		}
		return head, err
	}
	head.remote.URL = cmp.Or(given.URL, checkout.Origin, checkout.Root)
	within, err := filepath.Rel(top, w.Folder)
	head.path = path.Join(filepath.ToSlash(within), w.Selection.Path)
	return head, err
}

// revision is a source tree as one attempt sees it.
type revision struct {
	tree *source.Tree
	// commit is "" for a tree that is not in git, and for a workspace until findCheckout has run.
	commit string
	time   time.Time
	// repo and head are set for a remote source, and folder is the tree's root in that repository.
	repo   *git.Repo
	head   *git.Commit
	folder string
	// checkout is set for a workspace in git.
	checkout *git.Checkout
}

func (s sourceLocation) read(ctx context.Context) (*revision, error) {
	if s.remote.URL == "" {
		return &revision{tree: s.workspace.Read(s.outputFolder)}, nil
	}
	if err := git.CheckURLAndBranch(s.remote.URL, s.remote.Branch); err != nil {
		return nil, fmt.Errorf("the source: %w", err)
	}
	repo := git.Open(s.remote.URL)
	head, err := repo.Branch(ctx, s.remote.Branch)
	if err != nil {
		return nil, exit.MarkExternal(err)
	}
	if head == nil {
		return nil, errors.New("the source repository is empty, or lacks that branch; push the configs, or choose a branch with --source-branch")
	}
	folder, selection, err := source.LocateIn(head.FS(), filepath.ToSlash(s.path))
	if err != nil {
		return nil, err
	}
	root, err := fs.Sub(head.FS(), folder)
	if err != nil {
		return nil, err
	}
	r := &revision{tree: source.Read(root, selection), repo: repo, folder: folder}
	r.moveTo(head)
	return r, nil
}

// findCheckout notes which commit a workspace has checked out. Only a job that pushes needs to know.
func (r *revision) findCheckout(w *source.Workspace) (err error) {
	if r.head != nil {
		return nil
	}
	r.checkout, err = git.FindCheckout(w.Folder)
	if r.checkout != nil {
		r.commit, r.time = r.checkout.Head, r.checkout.Time
	}
	return err
}

// moveTo makes a commit the head of a remote source.
func (r *revision) moveTo(head *git.Commit) { r.head, r.commit, r.time = head, head.Hash, head.Time }

// checkCurrent returns git.ErrMoved if a remote source has moved on.
func (r *revision) checkCurrent(ctx context.Context) error {
	if r.head == nil {
		return nil
	}
	head, err := r.repo.Head(ctx, r.head.Branch)
	if err == nil && head != r.commit {
		err = git.ErrMoved
	}
	return exit.MarkExternal(err)
}
