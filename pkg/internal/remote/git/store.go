package git

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/memory"
)

// A pack of deltas may unpack to many times its size.
const maxUnpackedMiB = 2048

// store holds objects in memory, for concurrent use. Every commit in it is on the remote and
// has all of its files here, but perhaps not its parents.
type store struct {
	mu       sync.RWMutex
	objects  map[plumbing.Hash]plumbing.EncodedObject
	commits  map[plumbing.Hash]*object.Commit
	branches map[string]plumbing.Hash // the tips last seen, kept only to tell the remote what it need not send

	trees sync.Map // a cache of decoded trees, by hash
}

func newStore() *store {
	return &store{
		objects:  map[plumbing.Hash]plumbing.EncodedObject{},
		commits:  map[plumbing.Hash]*object.Commit{},
		branches: map[string]plumbing.Hash{},
	}
}

// unpack adds all of a pack or, if it is damaged, none of it.
func (s *store) unpack(pack []byte) error {
	unpacked := &boundedStorage{Storage: memory.NewStorage()}
	if err := packfile.UpdateObjectStorage(unpacked, bytes.NewReader(pack)); err != nil {
		return fmt.Errorf("unpack what the remote sent: %w", err)
	}
	return s.add(slices.Collect(maps.Values(unpacked.Objects))...)
}

// boundedStorage refuses objects once their sizes add up to more than maxUnpackedMiB.
type boundedStorage struct {
	*memory.Storage
	size int64
}

func (b *boundedStorage) SetEncodedObject(o plumbing.EncodedObject) (plumbing.Hash, error) {
	b.size += o.Size()
	if b.size > maxUnpackedMiB<<20 {
		return plumbing.ZeroHash, fmt.Errorf("it is larger than %d MiB; keep large files in another repository", maxUnpackedMiB)
	}
	return b.Storage.SetEncodedObject(o)
}

func (s *store) add(objects ...plumbing.EncodedObject) error {
	commits := map[plumbing.Hash]*object.Commit{}
	for _, o := range objects {
		if o.Type() == plumbing.CommitObject {
			commit := &object.Commit{}
			if err := commit.Decode(o); err != nil {
				return fmt.Errorf("read the commit %s: %w", o.Hash(), err)
			}
			commits[commit.Hash] = commit
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, o := range objects {
		s.objects[o.Hash()] = o
	}
	maps.Copy(s.commits, commits)
	return nil
}

func (s *store) object(hash plumbing.Hash) (plumbing.EncodedObject, error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if o, ok := s.objects[hash]; ok {
		return o, nil
	}
	return nil, fmt.Errorf("the remote did not send the object %s", hash)
}

// commit returns nil if the commit has not been fetched.
func (s *store) commit(hash plumbing.Hash) *object.Commit {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.commits[hash]
}

func (s *store) setBranch(name string, tip plumbing.Hash) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.branches[name] = tip
}

func (s *store) hasBranch(name string) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return !s.branches[name].IsZero()
}

// haves tells a remote what the store holds: the branches' tips, and the commits whose parents are missing.
func (s *store) haves() (tips, shallow []plumbing.Hash) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for hash, commit := range s.commits {
		if slices.ContainsFunc(commit.ParentHashes, func(parent plumbing.Hash) bool { return s.commits[parent] == nil }) {
			shallow = append(shallow, hash)
		}
	}
	return slices.Collect(maps.Values(s.branches)), shallow
}
