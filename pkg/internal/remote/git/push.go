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

// Signature names the author and committer.
type Signature struct{ Name, Email string }

// Push commits the draft, changed or not, and moves branch to it, if the branch is still at the head that the draft
// came from. If not, the error is ErrMoved. The branch "" is the head's, or main for a draft without a head.
func (d *Draft) Push(ctx context.Context, branch, message string, author Signature) (*Commit, error) {
	r := d.repo
	update := gitremote.Update{Branch: cmp.Or(branch, usualBranch)}
	if d.head != nil {
		update.Branch, update.Old = cmp.Or(branch, d.head.Branch), d.head.id
	}
	if update.Branch == "" {
		return nil, r.failed("push to", "", errors.New("its HEAD is detached; name a branch"))
	}
	if err := Check(r.url, update.Branch); err != nil {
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
		return nil, r.failed("push to", update.Branch, err)
	}
	r.store.setBranch(update.Branch, update.New)
	return r.newCommit(r.store.commit(update.New), update.Branch), nil
}

func (d *Draft) commit(message string, author Signature) (plumbing.EncodedObject, error) {
	if err := d.flush(); err != nil {
		return nil, err
	}
	if strings.TrimSpace(author.Name) == "" || strings.ContainsAny(author.Name+author.Email, "<>\n\x00") {
		return nil, fmt.Errorf("the author %q with the address %q is not valid: give a name, and use no <, > or line break", author.Name, author.Email)
	}
	if strings.ContainsRune(message, 0) {
		return nil, errors.New("a commit's message cannot hold a NUL")
	}
	who := object.Signature{Name: author.Name, Email: author.Email, When: time.Now().UTC()}
	commit := object.Commit{Author: who, Committer: who, Message: strings.TrimRight(message, "\n") + "\n", TreeHash: cmp.Or(d.root.hash, emptyTree)}
	for _, parent := range d.parents {
		commit.ParentHashes = append(commit.ParentHashes, parent.id)
	}
	encoded := &plumbing.MemoryObject{}
	return encoded, commit.Encode(encoded)
}

// lasting matches refusals that another try would not change. Any other may come from a concurrent push
// that holds the branch's lock, for which every server has its own words.
var lasting = regexp.MustCompile(`(?i)declined|protected|checked out|denied|prohibited|not allowed|permission`)

// push lets the branch say what came of a failure, since neither the server's words nor its silence can.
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
		case update.Old:
		default:
			return r.landed(ctx, update, parents)
		}
		rejection, ok := errors.AsType[*gitremote.Rejection](failure)
		if !ok || lasting.MatchString(rejection.Reason) || n == maxPushes {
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

// landed returns nil if a branch that has moved descends from the update's commit, and ErrMoved if it does not.
func (r *Repo) landed(ctx context.Context, update gitremote.Update, parents []*Commit) error {
	tip, _, err := r.fetch(ctx, update.Branch, 1)
	if err != nil {
		return err
	}
	if tip == nil {
		return ErrMoved
	}
	for depth := firstDepth; ; depth = deeper(depth) {
		branch := r.store.history(tip.id)
		if branch.reaches[update.New] {
			return nil
		}
		// The commit cannot hide behind its own ancestors.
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
