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

// pack encodes the commit, with those of its files and folders that no parent has at the same path.
func (d *Draft) pack(commit plumbing.EncodedObject) ([]byte, error) {
	objects := map[plumbing.Hash]plumbing.EncodedObject{commit.Hash(): commit}
	if !d.root.exists() {
		objects[emptyTree] = newObject(plumbing.TreeObject, nil)
	}
	var onRemote []entry
	for _, parent := range d.parents {
		onRemote = append(onRemote, parent.root)
	}
	if err := d.repo.store.collectObjects(objects, d.root, onRemote); err != nil {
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

// collectObjects adds an entry and all that is below it to objects. onRemote lists the entries that the
// remote already has at the same path, and whatever matches them is left out.
func (s *store) collectObjects(objects map[plumbing.Hash]plumbing.EncodedObject, e entry, onRemote []entry) error {
	if !e.exists() || e.mode == filemode.Submodule || slices.Contains(onRemote, e) || objects[e.hash] != nil {
		return nil
	}
	var err error
	if objects[e.hash], err = s.object(e.hash); err != nil || !e.isFolder() {
		return err
	}
	remoteTrees := make([]tree, len(onRemote))
	for i := range onRemote {
		if remoteTrees[i], err = s.tree(onRemote[i]); err != nil {
			return err
		}
	}
	entries, err := s.tree(e)
	if err != nil {
		return err
	}
	remoteChildren := make([]entry, len(onRemote))
	for name, child := range entries {
		for i, t := range remoteTrees {
			remoteChildren[i] = t[name]
		}
		if err := s.collectObjects(objects, child, remoteChildren); err != nil {
			return err
		}
	}
	return nil
}
