package git

import (
	"fmt"
	"io"
	"sort"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// entry is a file, link, submodule or folder. The zero entry is one that does not exist.
type entry struct {
	mode filemode.FileMode
	hash plumbing.Hash
}

func (e entry) exists() bool   { return e != entry{} }
func (e entry) isFolder() bool { return e.mode == filemode.Dir }

// tree is a folder's entries by name. A tree from the store is shared, so clone it before changing it.
type tree map[string]entry

var emptyTree = plumbing.ComputeHash(plumbing.TreeObject, nil)

// folderEntry returns the entry for a tree. The empty tree gives the zero entry, since git has no empty folders.
func folderEntry(hash plumbing.Hash) entry {
	if hash == emptyTree {
		return entry{}
	}
	return entry{filemode.Dir, hash}
}

// tree returns what a folder holds. Any other entry holds nothing.
func (s *store) tree(e entry) (tree, error) {
	if !e.isFolder() || e.hash == emptyTree {
		return tree{}, nil
	}
	if known, ok := s.trees.Load(e.hash); ok {
		return known.(tree), nil
	}
	encoded, err := s.object(e.hash)
	if err != nil {
		return nil, err
	}
	var decoded object.Tree
	if err := decoded.Decode(encoded); err != nil {
		return nil, fmt.Errorf("read the tree %s: %w", e.hash, err)
	}
	entries := make(tree, len(decoded.Entries))
	for _, child := range decoded.Entries {
		entries[child.Name] = entry{child.Mode, child.Hash}
	}
	s.trees.Store(e.hash, entries)
	return entries, nil
}

// putTree stores a folder and returns its entry. Zero entries are left out.
func (s *store) putTree(entries tree) (entry, error) {
	var decoded object.Tree
	for name, e := range entries {
		if e.exists() {
			decoded.Entries = append(decoded.Entries, object.TreeEntry{Name: name, Mode: e.mode, Hash: e.hash})
		}
	}
	sort.Sort(object.TreeEntrySorter(decoded.Entries))
	encoded := &plumbing.MemoryObject{}
	if err := decoded.Encode(encoded); err != nil {
		return entry{}, err
	}
	return folderEntry(encoded.Hash()), s.add(encoded)
}

func (s *store) blob(hash plumbing.Hash) ([]byte, error) {
	encoded, err := s.object(hash)
	if err != nil {
		return nil, err
	}
	reader, err := encoded.Reader()
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	data := make([]byte, encoded.Size())
	_, err = io.ReadFull(reader, data)
	return data, err
}

// newObject returns a git object that holds a copy of data.
func newObject(kind plumbing.ObjectType, data []byte) plumbing.EncodedObject {
	o := &plumbing.MemoryObject{}
	o.SetType(kind)
	_, _ = o.Write(data) // Writing to memory cannot fail.
	return o
}
