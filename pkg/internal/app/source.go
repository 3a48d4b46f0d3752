package app

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"time"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/exit"
	"github.com/keelson-fn/keelson/pkg/internal/remote/git"
	"github.com/keelson-fn/keelson/pkg/internal/source"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// Source is where a job reads: a workspace as it is, or a remote branch's head.
type Source struct {
	// Workspace is also what a relative output repository starts from. It may be nil.
	Workspace *source.Workspace
	// URL is "" to read the Workspace. Branch is "" for the default one, and
	// Path selects within the repository.
	URL, Branch, Path string
}

// HeadOf returns the source whose head stands behind a workspace: the same path
// in its origin, or, without one, in the repository itself.
func HeadOf(w *source.Workspace, url, branch string) (Source, error) {
	checkout, err := git.FindCheckout(w.Folder)
	if err != nil {
		return Source{}, err
	}
	head := Source{Workspace: w, URL: url, Branch: branch, Path: w.Selection.Path}
	top, inGit := source.GitRoot(w.Folder)
	switch {
	case url == "" && (checkout == nil || !inGit):
		return Source{}, errors.New("the locks are in the output, so this renders from the source's branch, and PATH is in no git repository; run it in a clone, or pass --source URL")
	case checkout == nil || !inGit:
		return head, nil
	case url == "" && checkout.Origin != "":
		head.URL = checkout.Origin
	case url == "":
		head.URL = checkout.Root
	}
	within, err := filepath.Rel(top, w.Folder)
	head.Path = path.Join(filepath.ToSlash(within), w.Selection.Path)
	return head, err
}

// revision is a source tree as one attempt sees it.
type revision struct {
	tree *source.Tree
	// commit is "" outside git.
	commit string
	time   time.Time

	// Of a remote source: its head, and the tree's folder in it.
	repo   *git.Repo
	head   *git.Commit
	folder string
	// Of a workspace in git.
	checkout *git.Checkout
}

// read calls meanwhile, perhaps several times at once, as soon as the Platform is known to be sound.
func (s Source) read(ctx context.Context, meanwhile func(platform *api.Platform, inGit bool)) (*revision, error) {
	visitor := func(inGit bool) source.Visitor {
		return func(tree *source.Tree, _ *krm.Unit) {
			if !tree.Findings.Has(api.Error) {
				meanwhile(tree.Shared.Platform, inGit)
			}
		}
	}
	if s.URL == "" {
		checkout, err := git.FindCheckout(s.Workspace.Folder)
		r := &revision{tree: s.Workspace.Visit("", visitor(checkout != nil)), checkout: checkout}
		if checkout != nil {
			r.commit, r.time = checkout.Head, checkout.Time
		}
		return r, err
	}
	if err := git.CheckURLAndBranch(s.URL, s.Branch); err != nil {
		return nil, fmt.Errorf("the source: %w", err)
	}
	repo := git.Open(s.URL)
	head, err := repo.Branch(ctx, s.Branch)
	if err != nil {
		return nil, exit.MarkOutside(err)
	}
	if head == nil {
		return nil, errors.New("the source repository is empty, or lacks that branch; push the configs, or choose a branch with --source-branch")
	}
	folder, selection, err := source.LocateIn(head.FS(), filepath.ToSlash(s.Path))
	if err != nil {
		return nil, err
	}
	files, err := fs.Sub(head.FS(), folder)
	if err != nil {
		return nil, err
	}
	return &revision{tree: source.Read(files, selection, source.Options{Visit: visitor(true)}), commit: head.Hash, time: head.Time, repo: repo, head: head, folder: folder}, nil
}

// pushLocks commits lock files to a remote source, which is then at that commit.
func (r *revision) pushLocks(ctx context.Context, files map[string][]byte, message string, author git.Author) error {
	draft := r.repo.Draft(r.head)
	for file, data := range files {
		draft.Write(path.Join(r.folder, file), data)
	}
	head, err := draft.Push(ctx, r.head.Branch, message, author)
	if err != nil {
		return exit.MarkOutside(fmt.Errorf("pushing the locks: %w; if the source's branch is protected, set the Platform's output.locks: output", err))
	}
	r.head, r.commit, r.time = head, head.Hash, head.Time
	return nil
}

// checkCurrent returns git.ErrMoved if a remote source has moved on.
func (r *revision) checkCurrent(ctx context.Context) error {
	if r.head == nil {
		return nil
	}
	head, err := r.repo.Head(ctx, r.head.Branch)
	if err == nil && head != r.commit {
		err = git.ErrMoved
	}
	return exit.MarkOutside(err)
}
