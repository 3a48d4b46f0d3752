package git

import (
	"bytes"
	"maps"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/storage/memory"
)

// pack returns the commit, and what its tree has that no parent has in the same place.
func (d *Draft) pack(commit plumbing.EncodedObject) ([]byte, error) {
	objects := map[plumbing.Hash]plumbing.EncodedObject{commit.Hash(): commit}
	if !d.root.exists() {
		objects[emptyTree] = newObject(plumbing.TreeObject, nil)
	}
	var sent []entry
	for _, parent := range d.parents {
		sent = append(sent, parent.root)
	}
	if err := d.repo.store.collect(objects, d.root, sent); err != nil {
		return nil, err
	}
	return encodePack(objects)
}

func encodePack(objects map[plumbing.Hash]plumbing.EncodedObject) ([]byte, error) {
	storage := memory.NewStorage()
	storage.Objects = objects
	hashes := slices.Collect(maps.Keys(objects))
	plumbing.HashesSort(hashes)
	var pack bytes.Buffer
	// No deltas: the search for them costs more than it saves on small files.
	_, err := packfile.NewEncoder(&pack, storage, false).Encode(hashes, 0)
	return pack.Bytes(), err
}

// collect adds the objects of an entry, but for those in the entries that the remote has in its place.
func (s *store) collect(objects map[plumbing.Hash]plumbing.EncodedObject, e entry, sent []entry) error {
	if !e.exists() || e.mode == filemode.Submodule || slices.Contains(sent, e) || objects[e.hash] != nil {
		return nil
	}
	var err error
	if objects[e.hash], err = s.object(e.hash); err != nil || !e.isFolder() {
		return err
	}
	sentTrees := make([]tree, len(sent))
	for i := range sent {
		if sentTrees[i], err = s.tree(sent[i]); err != nil {
			return err
		}
	}
	entries, err := s.tree(e)
	if err != nil {
		return err
	}
	sentChildren := make([]entry, len(sent))
	for name, child := range entries {
		for i, t := range sentTrees {
			sentChildren[i] = t[name]
		}
		if err := s.collect(objects, child, sentChildren); err != nil {
			return err
		}
	}
	return nil
}
