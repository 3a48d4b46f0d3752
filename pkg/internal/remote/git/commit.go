package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"math"
	"slices"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// firstDepth is how many generations the first fetch of history asks for.
const firstDepth = 50

// ErrShallow says that history is needed which the remote itself lacks.
var ErrShallow = errors.New("it is a shallow clone, which lacks older commits; run `git fetch --unshallow` there")

// Commit is a commit with all of its files.
type Commit struct {
	Hash string
	// Branch is the branch that the commit was reached from, or "" for a detached HEAD.
	Branch  string
	Message string
	// Time is the committer's.
	Time time.Time

	repo *Repo
	id   plumbing.Hash
	root entry
}

func (r *Repo) newCommit(c *object.Commit, branch string) *Commit {
	return &Commit{
		Hash: c.Hash.String(), Branch: branch, Message: c.Message, Time: c.Committer.When,
		repo: r, id: c.Hash, root: folderEntry(c.TreeHash),
	}
}

// FS returns the commit's files, without submodules. Links are followed only within the tree.
// It is safe for concurrent use.
func (c *Commit) FS() fs.FS { return treeFS{store: c.repo.store, root: c.root} }

// Log yields the commit and all its ancestors, children before parents, and fetches them only as the caller goes on.
// It ends with ErrMoved if the branch no longer leads to the commit, and with ErrShallow if the remote lacks the rest.
func (c *Commit) Log(ctx context.Context) iter.Seq2[*Commit, error] {
	return func(yield func(*Commit, error) bool) {
		yielded := map[plumbing.Hash]bool{}
		var shallowErr error                                  // set once the remote has sent all the history that it has
		for depth := firstDepth; ; depth = nextDepth(depth) { // deepen ends this loop at the greatest depth.
			known := c.repo.store.history(c.id)
			ready := known.commits
			if shallowErr == nil {
				ready = known.safeToYield()
			}
			for _, commit := range ready {
				if !yielded[commit.Hash] && !yield(c.repo.newCommit(commit, c.Branch), nil) {
					return
				}
				yielded[commit.Hash] = true
			}
			if len(known.missing) == 0 {
				return
			}
			if shallowErr != nil {
				yield(nil, shallowErr)
				return
			}
			if err := c.deepen(ctx, depth); errors.Is(err, ErrShallow) {
				shallowErr = err // Yield the commits that did arrive before the error.
			} else if err != nil {
				yield(nil, err)
				return
			}
		}
	}
}

// nextDepth returns ten times depth, up to math.MaxInt32, which git takes for the whole history.
func nextDepth(depth int) int { return int(min(int64(depth)*10, math.MaxInt32)) }

// deepen fetches depth generations of the commit's branch, since a server hands out history only from a tip.
// It fails if the commit's history is still not whole, and a greater depth would not help.
// At the greatest depth it therefore either completes the history or fails, which bounds the loops that call it.
func (c *Commit) deepen(ctx context.Context, depth int) error {
	r := c.repo
	if len(r.store.history(c.id).missing) == 0 {
		return nil
	}
	tip, heads, err := r.fetch(ctx, c.Branch, depth)
	if err != nil || len(r.store.history(c.id).missing) == 0 {
		return err
	}
	if tip == nil {
		return r.branchError("read the history of", c.Branch, fmt.Errorf("%w: it was deleted", ErrMoved))
	}
	branch := r.store.history(tip.id)
	for _, commit := range branch.commits {
		lacksParent := slices.ContainsFunc(commit.ParentHashes, func(parent plumbing.Hash) bool { return r.store.commit(parent) == nil })
		if !lacksParent || slices.Contains(heads.Shallow, commit.Hash) {
			continue
		}
		if depth == math.MaxInt32 {
			return r.branchError("read the history of", c.Branch, fmt.Errorf("the remote did not send the parents of %s", commit.Hash))
		}
		return nil
	}
	if branch.reaches[c.id] {
		return r.branchError("read the history of", c.Branch, ErrShallow)
	}
	return r.branchError("read the history of", c.Branch, fmt.Errorf("%w: it no longer leads to %s", ErrMoved, c.Hash))
}
