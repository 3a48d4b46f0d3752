// Package lockstore loads and saves a source tree's locks, wherever they are kept:
// beside the configs on disk, beside them on the source's branch, or in the output.
package lockstore

import (
	"context"
	"errors"

	"github.com/keelson-fn/keelson/pkg/internal/remote/git"
	"github.com/keelson-fn/keelson/pkg/internal/source"
)

// Store is where one tree's locks are kept. Make a new one each time that the tree is read.
type Store interface {
	// Load gives each config its lock.
	Load(tree *source.Tree) error
	// Save stores the locks that have changed since Load. A store that makes a commit of
	// its own gives it the message. Save never overwrites what someone else has stored
	// since Load: it returns an error for which IsConflict holds.
	//
	// InOutput is the exception: it only stages the locks, for the output's own commit.
	Save(ctx context.Context, tree *source.Tree, message string) (Saved, error)
}

// Saved is what a Store has made permanent. It is valid after an error too.
type Saved struct {
	// Files are paths in the source tree.
	Files []string
	// Commit is the new head of the source's branch, or nil.
	Commit *git.Commit
}

var errFileChanged = errors.New("the file has changed since it was read")

// IsConflict reports whether an error means that someone else has written first.
// Read everything again then, and decide again.
func IsConflict(err error) bool {
	return errors.Is(err, errFileChanged) || errors.Is(err, git.ErrMoved)
}

// besideConfigs is the Load of the stores whose locks are files of the source tree, which reading the tree has found.
type besideConfigs struct{}

func (besideConfigs) Load(*source.Tree) error { return nil }
