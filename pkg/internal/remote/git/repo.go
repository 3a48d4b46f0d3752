// Package git reads and writes the branches of a git remote in memory, and reads the state of a local checkout.
//
// To change a branch, Open the repository, fetch the Branch, start a Draft or a Merge, Write and Remove
// files, and Push. If Push returns ErrMoved, start again at Branch.
package git

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/keelson-fn/keelson/pkg/internal/base/urls"
	"github.com/keelson-fn/keelson/pkg/internal/remote/git/gitremote"
)

const (
	// fallbackBranch is used where neither the caller nor the remote names a branch.
	fallbackBranch = "main"
	// A server leaves out the files that we hold only if the commits that it sends lead down to ours.
	// So a branch that was fetched before is fetched deep enough to span a few pushes by others.
	refetchDepth = 10
)

// ErrMoved says that someone else changed the branch since it was read.
var ErrMoved = errors.New("the branch has moved")

// Repo is a remote repository, and the objects fetched from it so far. It is safe for concurrent use.
type Repo struct {
	url    string
	remote *gitremote.Repository
	store  *store
}

// Open returns the repository at url, without contacting it.
func Open(url string) *Repo {
	return &Repo{url: url, remote: gitremote.At(url), store: newStore()}
}

// CheckURLAndBranch says what is wrong with a URL or a branch's name, without contacting the remote. The branch may be "".
func CheckURLAndBranch(url, branch string) error {
	if err := gitremote.CheckURL(url); err != nil {
		return err
	}
	if urls.HasCredential(url) {
		return errors.New("the URL holds a token; move it to .netrc or KEELSON_GIT_TOKEN")
	}
	if strings.HasPrefix(branch, "refs/") {
		return fmt.Errorf("%q is a ref; give the branch's short name, such as main", branch)
	}
	if branch == "HEAD" || branch != "" && plumbing.NewBranchReferenceName(branch).Validate() != nil {
		return fmt.Errorf("%q is not a valid name for a branch; `git help check-ref-format` has the rules", branch)
	}
	return nil
}

// Head returns the hash of a branch's head, or "" if there is no such branch. The name "" is the default branch.
func (r *Repo) Head(ctx context.Context, name string) (string, error) {
	if err := CheckURLAndBranch(r.url, name); err != nil {
		return "", err
	}
	heads, err := r.remote.Heads(ctx)
	if err != nil {
		return "", r.branchError("read", name, err)
	}
	_, tip, err := resolveBranch(heads, name)
	if err != nil {
		return "", r.branchError("read", name, err)
	}
	if tip.IsZero() {
		return "", nil
	}
	return tip.String(), nil
}

// Branch fetches the head of a branch, or returns nil if there is no such branch. The name "" is the default branch.
func (r *Repo) Branch(ctx context.Context, name string) (*Commit, error) {
	return r.branch(ctx, name, 1)
}

// BranchWithLog is Branch for a caller that expects to read the head's Log. It fetches some history
// at once, because a server that is asked for history later sends all files a second time.
func (r *Repo) BranchWithLog(ctx context.Context, name string) (*Commit, error) {
	return r.branch(ctx, name, firstDepth)
}

func (r *Repo) branch(ctx context.Context, name string, depth int) (*Commit, error) {
	if err := CheckURLAndBranch(r.url, name); err != nil {
		return nil, err
	}
	head, _, err := r.fetch(ctx, name, depth)
	return head, err
}

// fetch returns a branch's head, or nil, once the store holds depth generations of it.
func (r *Repo) fetch(ctx context.Context, name string, depth int) (*Commit, gitremote.Heads, error) {
	fetched, err := r.remote.Fetch(ctx, func(heads gitremote.Heads) gitremote.Want {
		branch, tip, err := resolveBranch(heads, name)
		if err != nil || depth == 1 && r.store.commit(tip) != nil {
			return gitremote.Want{}
		}
		want := gitremote.Want{Tip: tip, Depth: depth}
		if r.store.hasBranch(branch) {
			want.Depth = max(depth, refetchDepth)
		}
		want.Have, want.Shallow = r.store.haves()
		return want
	})
	if err == nil && fetched.Pack != nil {
		err = r.store.unpack(fetched.Pack)
	}
	if err != nil {
		return nil, fetched.Heads, r.branchError("fetch", name, err)
	}
	branch, tip, err := resolveBranch(fetched.Heads, name)
	if err != nil {
		return nil, fetched.Heads, r.branchError("fetch", name, err)
	}
	if tip.IsZero() {
		return nil, fetched.Heads, nil
	}
	found := r.store.commit(tip)
	if found == nil {
		return nil, fetched.Heads, r.branchError("fetch", name, fmt.Errorf("the remote did not send the commit %s", tip))
	}
	r.store.setBranch(branch, tip)
	return r.newCommit(found, branch), fetched.Heads, nil
}

// resolveBranch finds a branch, or the default branch for "". The tip is zero if the branch is missing.
// The returned name is "" for a detached HEAD that does not lead to one clear branch.
func resolveBranch(heads gitremote.Heads, name string) (branch string, tip plumbing.Hash, err error) {
	if name != "" {
		return name, heads.Branches[name], nil
	}
	if heads.Default != "" {
		return heads.Default, heads.HEAD, nil
	}
	candidates := slices.Sorted(maps.Keys(heads.Branches))
	detached := !heads.HEAD.IsZero()
	if detached {
		candidates = slices.DeleteFunc(candidates, func(name string) bool { return heads.Branches[name] != heads.HEAD })
	}
	switch {
	case slices.Contains(candidates, fallbackBranch):
		return fallbackBranch, heads.Branches[fallbackBranch], nil
	case len(candidates) == 1:
		return candidates[0], heads.Branches[candidates[0]], nil
	case detached || len(candidates) == 0:
		return "", heads.HEAD, nil
	}
	return "", plumbing.ZeroHash, fmt.Errorf("its HEAD names none of its %d branches; name one, such as %s", len(candidates), candidates[0])
}

// branchError adds to err what was being done, to which branch of which repository.
func (r *Repo) branchError(verb, branch string, err error) error {
	if branch == "" {
		return fmt.Errorf("%s the default branch of %s: %w", verb, r.remote, err)
	}
	return fmt.Errorf("%s branch %s of %s: %w", verb, branch, r.remote, err)
}
