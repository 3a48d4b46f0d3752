package git

import (
	"cmp"
	"context"

	"github.com/go-git/go-git/v5/plumbing/object"
)

// Merge starts the next commit of a pull request's branch, whose head is nil if it does not exist yet.
// The draft holds what either side changed. Where both changed a file, base wins.
func (r *Repo) Merge(ctx context.Context, head, base *Commit) (*Draft, error) {
	if err := r.checkOwnCommits(head, base); err != nil {
		return nil, err
	}
	if head == nil {
		draft := r.Draft(base)
		draft.head = nil
		return draft, nil
	}
	draft := r.Draft(head)
	if base == nil {
		return draft, nil
	}
	common, err := r.commonAncestor(ctx, head, base)
	if err != nil {
		return nil, err
	}
	var before entry
	if common != nil {
		if common.Hash == base.id {
			return draft, nil
		}
		before = folderEntry(common.TreeHash)
	}
	if draft.root, err = r.store.merge(before, head.root, base.root); err != nil {
		return nil, err
	}
	draft.parents = append(draft.parents, base)
	return draft, nil
}

// commonAncestor returns nil for unrelated histories.
func (r *Repo) commonAncestor(ctx context.Context, a, b *Commit) (*object.Commit, error) {
	var err error
	for depth := firstDepth; ; depth = nextDepth(depth) { // deepen ends this loop at the greatest depth.
		if base, sure := mergeBase(r.store.history(a.id), r.store.history(b.id)); sure {
			return base, nil
		}
		// The last fetch's error is checked only here, because the commits that did arrive might have been enough.
		if err != nil {
			return nil, err
		}
		err = cmp.Or(a.deepen(ctx, depth), b.deepen(ctx, depth))
	}
}

// merge is a three-way merge of one entry, file by file. before is the entry in the common ancestor, and base wins a conflict.
func (s *store) merge(before, head, base entry) (entry, error) {
	switch {
	case head == base || head == before:
		return base, nil
	case base == before:
		return head, nil
	case base.exists() && !base.isFolder():
		return base, nil
	case head.exists() && !head.isFolder():
		if before.isFolder() && !base.exists() {
			return head, nil // Both removed the folder, and head put a file in its place.
		}
		return base, nil
	}
	beforeTree, beforeErr := s.tree(before)
	headTree, headErr := s.tree(head)
	baseTree, baseErr := s.tree(base)
	if err := cmp.Or(beforeErr, headErr, baseErr); err != nil {
		return entry{}, err
	}
	merged := tree{}
	for _, side := range []tree{headTree, baseTree} {
		for name := range side {
			if _, done := merged[name]; done {
				continue
			}
			var err error
			if merged[name], err = s.merge(beforeTree[name], headTree[name], baseTree[name]); err != nil {
				return entry{}, err
			}
		}
	}
	return s.putTree(merged)
}
