package git

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/keelson-fn/keelson/pkg/internal/base/files"
)

// Cache keeps commits on disk, each with its files in a pack of its own. A pack is written atomically and its name
// determines its content, so runs can share a Cache without locking. The zero Cache holds nothing.
type Cache struct {
	Folder   string
	ReadOnly bool
}

func cacheFile(r *Repo, commit plumbing.Hash) string {
	return fmt.Sprintf("%x/%s.pack", sha256.Sum256([]byte(r.url)), commit)
}

// load adds a cached commit to the repository's store, and reports whether it could. A damaged pack counts as absent.
func (c Cache) load(r *Repo, commit plumbing.Hash) bool {
	if c.Folder == "" {
		return false
	}
	pack, err := os.ReadFile(filepath.Join(c.Folder, cacheFile(r, commit)))
	return err == nil && r.store.unpack(pack) == nil && r.store.commit(commit) != nil
}

func (c Cache) save(commit *Commit) error {
	if c.Folder == "" || c.ReadOnly {
		return nil
	}
	store := commit.repo.store
	encoded, err := store.object(commit.id)
	if err != nil {
		return err
	}
	objects := map[plumbing.Hash]plumbing.EncodedObject{commit.id: encoded}
	if err := store.collectObjects(objects, commit.root, nil); err != nil {
		return err
	}
	pack, err := encodePack(objects)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(c.Folder, 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(c.Folder)
	if err != nil {
		return err
	}
	defer root.Close()
	file := cacheFile(commit.repo, commit.id)
	if old, err := root.ReadFile(file); err == nil && bytes.Equal(old, pack) {
		return nil
	}
	return files.WriteAtomically(root, file, pack, false)
}
