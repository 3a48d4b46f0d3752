package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/keelson-fn/keelson/pkg/internal/remote/git/gitremote"
)

const (
	maxPushes = 5
	pushPause = 50 * time.Millisecond
)

// Author names the author and committer.
type Author struct{ Name, Email string }

// Push commits the draft, even if nothing changed, and moves branch to the new commit. It returns ErrMoved if the
// branch is no longer at the draft's head. The branch "" means the head's branch, or main for a draft without a head.
func (d *Draft) Push(ctx context.Context, branch, message string, author Author) (*Commit, error) {
	r := d.repo
	update := gitremote.Update{Branch: cmp.Or(branch, fallbackBranch)}
	if d.head != nil {
		update.Branch = cmp.Or(branch, d.head.Branch)
		update.Old = d.head.id
	}
	if update.Branch == "" {
		return nil, r.branchError("push to", "", errors.New("its HEAD is detached; name a branch"))
	}
	if err := CheckURLAndBranch(r.url, update.Branch); err != nil {
		return nil, err
	}
	commit, err := d.commit(message, author)
	if err == nil {
		update.New = commit.Hash()
		update.Pack, err = d.pack(commit)
	}
	if err == nil {
		err = r.push(ctx, update, d.parents)
	}
	if err == nil {
		err = r.store.add(commit)
	}
	if err != nil {
		return nil, r.branchError("push to", update.Branch, err)
	}
	r.store.setBranch(update.Branch, update.New)
	return r.newCommit(r.store.commit(update.New), update.Branch), nil
}

func (d *Draft) commit(message string, author Author) (plumbing.EncodedObject, error) {
	if err := d.flush(); err != nil {
		return nil, err
	}
	if strings.TrimSpace(author.Name) == "" || strings.ContainsAny(author.Name+author.Email, "<>\n\x00") {
		return nil, fmt.Errorf("the author %q with the address %q is not valid: give a name, and use no <, > or line break", author.Name, author.Email)
	}
	if strings.ContainsRune(message, 0) {
		return nil, errors.New("a commit's message cannot hold a NUL")
	}
	signature := object.Signature{Name: author.Name, Email: author.Email, When: time.Now().UTC()}
	commit := object.Commit{
		Author: signature, Committer: signature,
		Message: strings.TrimRight(message, "\n") + "\n", TreeHash: cmp.Or(d.root.hash, emptyTree),
	}
	for _, parent := range d.parents {
		commit.ParentHashes = append(commit.ParentHashes, parent.id)
	}
	encoded := &plumbing.MemoryObject{}
	return encoded, commit.Encode(encoded)
}

// permanentRefusal matches refusals that another try would not change. Any other refusal may come from
// a concurrent push that holds the branch's lock, which every server words differently.
var permanentRefusal = regexp.MustCompile(`(?i)declined|protected|checked out|denied|prohibited|not allowed|permission`)

// push sends an update up to maxPushes times. After a failure it reads the branch to learn what happened,
// since an error does not prove that the update was not applied.
func (r *Repo) push(ctx context.Context, update gitremote.Update, parents []*Commit) error {
	for n := 1; ; n++ {
		failure := r.remote.Push(ctx, update)
		if failure == nil || ctx.Err() != nil {
			return failure
		}
		heads, err := r.remote.Heads(ctx)
		if err != nil {
			if err.Error() == failure.Error() {
				return failure
			}
			return fmt.Errorf("%w; the branch could not be read afterwards, so the push may have landed: %w", failure, err)
		}
		switch heads.Branches[update.Branch] {
		case update.New:
			return nil
		case update.Old: // The push did not land, and may be tried again.
		default:
			return r.checkLanded(ctx, update, parents)
		}
		rejection, ok := errors.AsType[*gitremote.Rejection](failure)
		if !ok || permanentRefusal.MatchString(rejection.Reason) || n == maxPushes {
			return failure
		}
		pause := pushPause << (n - 1)
		select {
		case <-time.After(pause + rand.N(pause)):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// checkLanded returns nil if a branch that has moved descends from the update's commit, and ErrMoved if it does not.
func (r *Repo) checkLanded(ctx context.Context, update gitremote.Update, parents []*Commit) error {
	tip, _, err := r.fetch(ctx, update.Branch, 1)
	if err != nil {
		return err
	}
	if tip == nil {
		return ErrMoved
	}
	for depth := firstDepth; ; depth = nextDepth(depth) { // deepen ends this loop at the greatest depth.
		branch := r.store.history(tip.id)
		if branch.reaches[update.New] {
			return nil
		}
		// The pushed commit cannot be an ancestor of its own parents, so gaps in their history do not matter.
		unknown := branch.missing
		for _, parent := range parents {
			older := r.store.history(parent.id).reaches
			unknown = slices.DeleteFunc(unknown, func(hash plumbing.Hash) bool { return older[hash] })
		}
		if len(unknown) == 0 || errors.Is(err, ErrShallow) {
			return ErrMoved
		}
		if err = tip.deepen(ctx, depth); err != nil && !errors.Is(err, ErrShallow) {
			return err
		}
	}
}
