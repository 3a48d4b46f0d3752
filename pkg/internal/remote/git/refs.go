package git

import (
	"context"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/remote/git/gitremote"
)

var shortHash = regexp.MustCompile(`^[0-9a-fA-F]{4,39}$`)

// IsHash reports whether ref is a commit's whole hash.
func IsHash(ref string) bool { return fullHash.MatchString(strings.ToLower(ref)) }

// OpenWithKey is Open with the file of an SSH key to offer first, which may be "".
func OpenWithKey(url, keyFile string) *Repo {
	r := Open(url)
	r.remote = r.remote.WithKeyFile(keyFile)
	return r
}

// Found is the result for one ref: its commit, or a Fault that says why the repository has none.
type Found struct {
	Commit *Commit
	Fault  error
}

// Commits fetches what each ref names, all in one exchange. A ref is a tag, a branch, a hash or the start of one,
// or "" for the default branch. The remote is not contacted if the cache has them all by their hashes.
// A ref that cannot be found is a Fault in its result. The error is for a failure of the remote or the cache.
func (r *Repo) Commits(ctx context.Context, refs []string, cache Cache) (map[string]Found, error) {
	isStored := func(hash plumbing.Hash) bool { return r.store.commit(hash) != nil || cache.load(r, hash) }
	var heads gitremote.Heads
	if slices.ContainsFunc(refs, func(ref string) bool { return !IsHash(ref) || !isStored(plumbing.NewHash(ref)) }) {
		var guessed bool
		fetch := func(byHash bool) (gitremote.Fetched, error) {
			return r.remote.Fetch(ctx, func(heads gitremote.Heads) (want gitremote.Want) {
				want, guessed = wantFor(heads, refs, isStored, byHash && heads.ServesAnyCommit)
				return want
			})
		}
		fetched, err := fetch(true)
		if err != nil && guessed {
			// A remote hangs up when asked for a hash that it lacks. Fetch all history, to tell that from a real failure.
			fetched, err = fetch(false)
		}
		if err == nil && fetched.Pack != nil {
			err = r.store.unpack(fetched.Pack)
		}
		if err != nil {
			return nil, fmt.Errorf("fetch %s: %w", r.remote, err)
		}
		heads = fetched.Heads
	}
	found := map[string]Found{}
	for _, ref := range refs {
		commit, fault := r.findCommit(heads, ref)
		found[ref] = Found{Commit: commit, Fault: fault}
		if fault == nil {
			if err := cache.save(commit); err != nil {
				return nil, fmt.Errorf("write to the cache: %w", err)
			}
		}
	}
	return found, nil
}

// lookUpRef finds a ref among the remote's branches and tags, or returns the zero Tag.
// A branch comes back as a Tag whose Object is its Commit.
func lookUpRef(heads gitremote.Heads, ref string) (gitremote.Tag, error) {
	if ref == "" || ref == "HEAD" {
		_, tip, err := resolveBranch(heads, "")
		return gitremote.Tag{Object: tip, Commit: tip}, err
	}
	if IsHash(ref) {
		hash := plumbing.NewHash(ref)
		tips := allTips(heads)
		if i := slices.IndexFunc(tips, func(tip gitremote.Tag) bool { return tip.Commit == hash || tip.Object == hash }); i >= 0 {
			return tips[i], nil
		}
		return gitremote.Tag{}, nil
	}
	tag, isTag := heads.Tags[strings.TrimPrefix(ref, "refs/tags/")]
	tip, isBranch := heads.Branches[strings.TrimPrefix(ref, "refs/heads/")]
	switch {
	case isTag && isBranch && tag.Commit != tip:
		return gitremote.Tag{}, fmt.Errorf("%s is both a tag and a branch; write refs/tags/%[1]s or refs/heads/%[1]s", ref)
	case isTag:
		return tag, nil
	}
	return gitremote.Tag{Object: tip, Commit: tip}, nil
}

func allTips(heads gitremote.Heads) []gitremote.Tag {
	tips := slices.Collect(maps.Values(heads.Tags))
	for _, tip := range heads.Branches {
		tips = append(tips, gitremote.Tag{Object: tip, Commit: tip})
	}
	return tips
}

// wantFor decides what to fetch for refs: only their commits where possible, and otherwise all history.
// byHash allows it to ask for a hash that the remote did not advertise, and guessed says that it did so.
func wantFor(heads gitremote.Heads, refs []string, isStored func(plumbing.Hash) bool, byHash bool) (want gitremote.Want, guessed bool) {
	wanted := map[plumbing.Hash]bool{}
	want.Depth = 1
	for _, ref := range refs {
		switch tip, err := lookUpRef(heads, ref); {
		case err != nil, IsHash(ref) && isStored(plumbing.NewHash(ref)): // There is nothing to fetch. findCommit reports any error later.
		case !tip.Object.IsZero():
			if !isStored(tip.Commit) {
				wanted[tip.Object] = true
			}
		case IsHash(ref) && byHash:
			wanted[plumbing.NewHash(ref)] = true
			guessed = true
		case IsHash(ref) || shortHash.MatchString(ref):
			want.Depth = math.MaxInt32
			for _, tip := range allTips(heads) {
				wanted[tip.Object] = true
			}
		}
	}
	delete(wanted, plumbing.ZeroHash)
	if hashes := slices.Collect(maps.Keys(wanted)); len(hashes) > 0 {
		want.Tip, want.More = hashes[0], hashes[1:]
	}
	return want, guessed
}

// findCommit returns the fetched commit that a ref names, or says why there is none.
func (r *Repo) findCommit(heads gitremote.Heads, ref string) (*Commit, error) {
	tip, err := lookUpRef(heads, ref)
	if err != nil {
		return nil, err
	}
	candidates := []plumbing.Hash{tip.Commit}
	isHash := tip.Commit.IsZero() && (IsHash(ref) || shortHash.MatchString(ref))
	if isHash {
		candidates = r.store.commitsWithPrefix(strings.ToLower(ref))
	}
	switch {
	case len(candidates) > 1:
		return nil, fmt.Errorf("%d commits start with %s; give more of the hash", len(candidates), ref)
	case len(candidates) == 1 && r.store.commit(candidates[0]) != nil:
		return r.newCommit(r.store.commit(candidates[0]), ""), nil
	case isHash:
		return nil, fmt.Errorf("no branch or tag of %s leads to the commit %s", r.remote, ref)
	case !tip.Commit.IsZero():
		return nil, fmt.Errorf("%s of %s is not a commit", ref, r.remote)
	case len(heads.Branches)+len(heads.Tags) == 0:
		return nil, fmt.Errorf("%s is empty", r.remote)
	}
	known := slices.Concat(slices.Sorted(maps.Keys(heads.Branches)), slices.Sorted(maps.Keys(heads.Tags)))
	if meant := names.Closest(ref, known); meant != "" {
		return nil, fmt.Errorf("%s has no tag or branch %q; did you mean %s?", r.remote, ref, meant)
	}
	return nil, fmt.Errorf("%s has no tag or branch %q; git ls-remote lists those that it has", r.remote, ref)
}

func (s *store) commitsWithPrefix(prefix string) []plumbing.Hash {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return slices.DeleteFunc(slices.Collect(maps.Keys(s.commits)), func(hash plumbing.Hash) bool { return !strings.HasPrefix(hash.String(), prefix) })
}
