package lockstore

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/source"
)

// OnDisk keeps each lock beside its config in a working tree. The user commits it.
type OnDisk struct {
	besideConfigs
	Workspace *source.Workspace
}

// Save writes one file after the other, so a conflict may come after some are written.
func (d OnDisk) Save(ctx context.Context, tree *source.Tree, _ string) (Saved, error) {
	var saved Saved
	changed, err := tree.ChangedLocks()
	if err != nil {
		return saved, err
	}
	for _, file := range slices.Sorted(maps.Keys(changed)) {
		if err := d.swap(ctx, file, tree.LockText(file), changed[file]); err != nil {
			return saved, err
		}
		saved.Files = append(saved.Files, file)
	}
	return saved, nil
}

// swap writes a file if it still holds old, which is nil for a file that was absent.
func (d OnDisk) swap(ctx context.Context, file string, old, data []byte) error {
	// Locking the folder leaves nothing behind in the checkout, but Windows cannot do that.
	folder := filepath.Join(d.Workspace.Folder, filepath.FromSlash(path.Dir(file)))
	mutex := flock.New(folder, flock.SetFlag(os.O_RDONLY))
	if runtime.GOOS == "windows" {
		mutex = flock.New(filepath.Join(os.TempDir(), "keelson-"+names.Digest(folder)+".lock"))
	}
	if _, err := mutex.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return fmt.Errorf("locking %s: %w", folder, err)
	}
	defer func() { _ = mutex.Close() }() // the mutex ends with the process at the latest
	current, err := fs.ReadFile(d.Workspace.FS(), file)
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return err
	case !bytes.Equal(current, old):
		return errFileChanged
	}
	return d.Workspace.Write(file, data)
}
