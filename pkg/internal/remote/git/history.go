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
	// reaches holds the hashes of both the fetched and the missing commits.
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
	// This is a topological sort: a commit is ready once all of its children are listed.
	var ready []*object.Commit // oldest first
	addIfReady := func(hash plumbing.Hash) {
		if commit := fetched[hash]; commit != nil && children[hash] == 0 {
			i, _ := slices.BinarySearchFunc(ready, commit, func(a, b *object.Commit) int { return a.Committer.When.Compare(b.Committer.When) })
			ready = slices.Insert(ready, i, commit)
		}
	}
	addIfReady(tip)
	for len(ready) > 0 {
		next := ready[len(ready)-1]
		ready = ready[:len(ready)-1]
		h.commits = append(h.commits, next)
		for _, parent := range next.ParentHashes {
			children[parent]--
			addIfReady(parent)
		}
	}
	return h
}

// safeToYield returns the commits that cannot turn out to have a child that is not fetched yet. Those are the
// commits that descend from every missing commit. Commit times cannot decide this, since clocks may be wrong.
func (h history) safeToYield() []*object.Commit {
	if len(h.missing) == 0 {
		return h.commits
	}
	all := new(big.Int)
	missingAncestors := map[plumbing.Hash]*big.Int{} // for each commit, bit i is set if it reaches h.missing[i]
	for i, hash := range h.missing {
		missingAncestors[hash] = new(big.Int).SetBit(new(big.Int), i, 1)
		all.SetBit(all, i, 1)
	}
	for _, commit := range slices.Backward(h.commits) {
		bits := new(big.Int)
		for _, parent := range commit.ParentHashes {
			bits.Or(bits, missingAncestors[parent])
		}
		missingAncestors[commit.Hash] = bits
	}
	return slices.DeleteFunc(slices.Clone(h.commits), func(c *object.Commit) bool { return missingAncestors[c.Hash].Cmp(all) != 0 })
}

// mergeBase returns the nearest common ancestor, the newest if there are several, or nil for unrelated histories.
// sure is false while commits that have not been fetched could change the answer.
func mergeBase(a, b history) (base *object.Commit, sure bool) {
	if tip := b.commits[0]; a.reaches[tip.Hash] {
		return tip, true
	}
	if tip := a.commits[0]; b.reaches[tip.Hash] {
		return tip, true
	}
	var nearest []*object.Commit
	older := map[plumbing.Hash]bool{} // the ancestors of a common ancestor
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
