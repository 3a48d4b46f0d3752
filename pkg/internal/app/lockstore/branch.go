package lockstore

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/keelson-fn/keelson/pkg/internal/base/exit"
	"github.com/keelson-fn/keelson/pkg/internal/remote/git"
	"github.com/keelson-fn/keelson/pkg/internal/source"
)

// OnBranch keeps each lock beside its config on a branch of the source repository.
type OnBranch struct {
	besideConfigs
	Repo *git.Repo
	// Head is the commit that the tree was read from, and Folder is the tree's root in it.
	Head   *git.Commit
	Folder string
	Author git.Author
}

// Save pushes one commit on top of Head, or none if no lock has changed.
func (b OnBranch) Save(ctx context.Context, tree *source.Tree, message string) (Saved, error) {
	changed, err := tree.ChangedLocks()
	if err != nil || len(changed) == 0 {
		return Saved{}, err
	}
	draft := b.Repo.Draft(b.Head)
	for file, data := range changed {
		draft.Write(path.Join(b.Folder, file), data)
	}
	commit, err := draft.Push(ctx, b.Head.Branch, message, b.Author)
	if err != nil {
		return Saved{}, exit.MarkExternal(fmt.Errorf("pushing the locks: %w; if the source's branch is protected, set the Platform's output.locks: output", err))
	}
	return Saved{Files: slices.Sorted(maps.Keys(changed)), Commit: commit}, nil
}
