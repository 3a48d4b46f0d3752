package git

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// Draft is a commit in the making. It is not safe for concurrent use.
// An edit that cannot be made is reported by Push, and by every call on FS.
type Draft struct {
	repo *Repo
	// head is the commit that the branch must still be at when the draft is pushed. It is nil for a new branch.
	head    *Commit
	parents []*Commit
	root    entry
	// pending holds the edits that root lacks. They are made together, so that a
	// file can take the place of a folder, or the reverse, in any order.
	pending edit
	err     error
}

// edit is what happens at one path, and below it.
type edit struct {
	write  plumbing.EncodedObject
	remove bool
	below  map[string]*edit
}

// Draft starts a commit on top of head. If head is nil, the draft has no files and no parent.
func (r *Repo) Draft(head *Commit) *Draft {
	draft := &Draft{repo: r, head: head, err: r.checkOwnCommits(head)}
	if head != nil {
		draft.parents = []*Commit{head}
		draft.root = head.root
	}
	return draft
}

// checkOwnCommits refuses a commit of another Repo, whose objects are not in this store.
func (r *Repo) checkOwnCommits(commits ...*Commit) error {
	for _, c := range commits {
		if c != nil && c.repo != r {
			return fmt.Errorf("the commit %s was not read through this Repo", c.Hash)
		}
	}
	return nil
}

// Write sets a file's content. An executable file stays executable, and a link is replaced, not followed.
func (d *Draft) Write(name string, data []byte) {
	e := d.editAt(name)
	e.write = newObject(plumbing.BlobObject, data)
	e.remove = false
}

// Remove deletes a file or link if it is there, and the folders that this leaves empty.
func (d *Draft) Remove(name string) {
	e := d.editAt(name)
	e.write = nil
	e.remove = true
}

// FS returns the files as they are now. Later edits do not show in it.
func (d *Draft) FS() fs.FS {
	err := d.flush()
	return treeFS{store: d.repo.store, root: d.root, err: err}
}

// Changed reports whether the files differ from those of the first parent.
// After an edit that cannot be made it is true, so that the caller goes on to Push, which reports the error.
func (d *Draft) Changed() bool {
	var before entry
	if len(d.parents) > 0 {
		before = d.parents[0].root
	}
	return d.flush() != nil || d.root != before
}

// gitFolder matches what some file system takes for .git, once invisible characters are dropped.
var (
	gitFolder = regexp.MustCompile(`(?i)(^|[/\\])(\.git|git~1)[. ]*($|[/\\:])`)
	invisible = regexp.MustCompile(`\p{Cf}`)
)

// editAt returns the pending edit for a path. For an invalid path it records the error, and returns an edit that has no effect.
func (d *Draft) editAt(name string) *edit {
	inGitFolder := gitFolder.MatchString(invisible.ReplaceAllString(name, ""))
	if !fs.ValidPath(name) || name == "." || strings.ContainsRune(name, 0) || inGitFolder {
		d.err = cmp.Or(d.err, fmt.Errorf("%q cannot be a file in a repository: use a relative path without .. or .git", name))
		return &edit{}
	}
	e := &d.pending
	for part := range strings.SplitSeq(name, "/") {
		if e.below == nil {
			e.below = map[string]*edit{}
		}
		if e.below[part] == nil {
			e.below[part] = &edit{}
		}
		e = e.below[part]
	}
	return e
}

// flush makes all pending edits, or none.
func (d *Draft) flush() error {
	if d.err != nil {
		return d.err
	}
	root, err := d.repo.store.apply(d.root, &d.pending, "")
	if err == nil {
		d.root = root
		d.pending = edit{}
	}
	return err
}

// apply returns what an edit makes of the entry at name.
func (s *store) apply(current entry, e *edit, name string) (entry, error) {
	if current.mode == filemode.Submodule {
		return entry{}, errors.New(name + " is a submodule, so nothing can be changed there; use another folder")
	}
	if e.remove && current.isFolder() && len(e.below) == 0 {
		return entry{}, errors.New(name + " is a folder, so it cannot be removed as a file")
	}
	if e.remove && !current.isFolder() {
		current = entry{}
	}
	if len(e.below) > 0 {
		var err error
		if current, err = s.applyBelow(current, e, name); err != nil {
			return entry{}, err
		}
	}
	if e.write == nil {
		return current, nil
	}
	if current.isFolder() {
		return entry{}, errors.New(name + " is a folder, so it cannot be written as a file; move it away")
	}
	written := entry{filemode.Regular, e.write.Hash()}
	if current.mode == filemode.Executable {
		written.mode = current.mode
	}
	return written, s.add(e.write)
}

func (s *store) applyBelow(current entry, e *edit, name string) (entry, error) {
	if current.mode == filemode.Symlink {
		return entry{}, errors.New(name + " is a link, so nothing below it can be changed; remove it, or use another folder")
	}
	if current.exists() && !current.isFolder() {
		return entry{}, errors.New(name + " is a file, so nothing below it can be changed; remove it, or use another folder")
	}
	before, err := s.tree(current)
	if err != nil {
		return entry{}, err
	}
	after := maps.Clone(before)
	changed := false
	for _, child := range slices.Sorted(maps.Keys(e.below)) {
		if after[child], err = s.apply(before[child], e.below[child], path.Join(name, child)); err != nil {
			return entry{}, err
		}
		changed = changed || after[child] != before[child]
	}
	if !changed {
		return current, nil // A tree that an old git wrote might get another hash if it were encoded again.
	}
	return s.putTree(after)
}
