package git

import (
	"math/big"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// history is as much of a commit's ancestry as has been fetched.
type history struct {
	// commits has children before parents, and otherwise the newest first.
	commits []*object.Commit
	// missing lists the parents that have not been fetched.
	missing []plumbing.Hash
	// reaches holds both.
	reaches map[plumbing.Hash]bool
}

func (s *store) history(tip plumbing.Hash) history {
	h := history{reaches: map[plumbing.Hash]bool{tip: true}}
	fetched := map[plumbing.Hash]*object.Commit{}
	children := map[plumbing.Hash]int{}
	for queue := []plumbing.Hash{tip}; len(queue) > 0; queue = queue[1:] {
		commit := s.commit(queue[0])
		if commit == nil {
			h.missing = append(h.missing, queue[0])
			continue
		}
		fetched[commit.Hash] = commit
		for _, parent := range commit.ParentHashes {
			children[parent]++
			if !h.reaches[parent] {
				h.reaches[parent] = true
				queue = append(queue, parent)
			}
		}
	}
	var ready []*object.Commit // oldest first
	release := func(hash plumbing.Hash) {
		if commit := fetched[hash]; commit != nil && children[hash] == 0 {
			i, _ := slices.BinarySearchFunc(ready, commit, func(a, b *object.Commit) int { return a.Committer.When.Compare(b.Committer.When) })
			ready = slices.Insert(ready, i, commit)
		}
	}
	for release(tip); len(ready) > 0; {
		next := ready[len(ready)-1]
		ready = ready[:len(ready)-1]
		h.commits = append(h.commits, next)
		for _, parent := range next.ParentHashes {
			children[parent]--
			release(parent)
		}
	}
	return h
}

// settled returns the commits that cannot turn out to have a child among those not yet fetched:
// the ones that descend from all that are missing. Clocks prove nothing here.
func (h history) settled() []*object.Commit {
	if len(h.missing) == 0 {
		return h.commits
	}
	all := new(big.Int)
	below := map[plumbing.Hash]*big.Int{} // a bit for each missing ancestor
	for i, hash := range h.missing {
		below[hash] = new(big.Int).SetBit(new(big.Int), i, 1)
		all.SetBit(all, i, 1)
	}
	for _, commit := range slices.Backward(h.commits) {
		bits := new(big.Int)
		for _, parent := range commit.ParentHashes {
			bits.Or(bits, below[parent])
		}
		below[commit.Hash] = bits
	}
	return slices.DeleteFunc(slices.Clone(h.commits), func(c *object.Commit) bool { return below[c.Hash].Cmp(all) != 0 })
}

// mergeBase returns the nearest common ancestor, the newest if there are several, or nil for unrelated histories.
// It is not sure while commits that have not been fetched could change the answer.
func mergeBase(a, b history) (base *object.Commit, sure bool) {
	if tip := b.commits[0]; a.reaches[tip.Hash] {
		return tip, true
	}
	if tip := a.commits[0]; b.reaches[tip.Hash] {
		return tip, true
	}
	var nearest []*object.Commit
	older := map[plumbing.Hash]bool{} // than some common ancestor
	for _, commit := range a.commits {
		if !b.reaches[commit.Hash] {
			continue
		}
		if !older[commit.Hash] {
			nearest = append(nearest, commit)
		}
		for _, parent := range commit.ParentHashes {
			older[parent] = true
		}
	}
	for _, hash := range slices.Concat(a.missing, b.missing) {
		if !older[hash] || len(nearest) > 1 {
			return nil, false
		}
	}
	if len(nearest) == 0 {
		return nil, true
	}
	return nearest[0], true
}
