package source

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"

	"github.com/keelson-fn/keelson/pkg/internal/base/files"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/model/krmfile"
)

// Workspace reads and writes only inside its tree, whatever links the tree holds.
type Workspace struct {
	// Folder is the absolute path of the tree's root.
	Folder    string
	Selection krmfile.Selection
	root      *os.Root
}

// OpenWorkspace finds the source tree that a file or folder belongs to.
func OpenWorkspace(path string) (*Workspace, error) {
	folder, selection, err := Locate(path)
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return nil, err
	}
	return &Workspace{folder, selection, root}, nil
}

// Close releases the folder.
func (w *Workspace) Close() { _ = w.root.Close() }

// FS returns the tree's files.
func (w *Workspace) FS() fs.FS { return w.root.FS() }

// Read parses the tree, leaving out the output folder if that is inside it.
func (w *Workspace) Read(outputFolder string) *Tree { return w.Visit(outputFolder, nil) }

// Visit is Read with a visitor, which may be nil.
func (w *Workspace) Visit(outputFolder string, visit Visitor) *Tree {
	var skip []string
	if absolute, err := filepath.Abs(outputFolder); err == nil && outputFolder != "" {
		if relative, err := filepath.Rel(w.Folder, absolute); err == nil {
			skip = append(skip, filepath.ToSlash(relative))
		}
	}
	return Read(w.FS(), w.Selection, Options{Skip: skip, Visit: visit})
}

// Display returns a file of the tree as a path from the working directory.
func (w *Workspace) Display(file string) string {
	return Display(filepath.Join(w.Folder, filepath.FromSlash(file)))
}

// Display returns an absolute path from the working directory, if that is shorter.
func Display(absolute string) string {
	if here, err := os.Getwd(); err == nil {
		if relative, err := filepath.Rel(here, absolute); err == nil && len(relative) < len(absolute) {
			return relative
		}
	}
	return absolute
}

// Write replaces a file of the tree, all at once.
func (w *Workspace) Write(file string, data []byte) error {
	if err := files.WriteAtomically(w.root, file, data, true); err != nil {
		return fmt.Errorf("writing %s: %w", w.Display(file), err)
	}
	return nil
}

// Remove deletes a file of the tree.
func (w *Workspace) Remove(file string) error { return w.root.Remove(file) }

// ErrChanged means that another command wrote the file first. Read again, and
// decide again.
var ErrChanged = errors.New("the file has changed since it was read")

// Swap writes a file if it still holds old, which is nil for one that was absent.
func (w *Workspace) Swap(ctx context.Context, file string, old, data []byte) error {
	// Locking the folder leaves nothing behind in the checkout, but Windows cannot.
	folder := filepath.Join(w.Folder, filepath.FromSlash(path.Dir(file)))
	mutex := flock.New(folder, flock.SetFlag(os.O_RDONLY))
	if runtime.GOOS == "windows" {
		mutex = flock.New(filepath.Join(os.TempDir(), "keelson-"+names.Digest(folder)+".lock"))
	}
	if _, err := mutex.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return fmt.Errorf("locking %s: %w", folder, err)
	}
	defer func() { _ = mutex.Close() }() // the lock ends with the process at the latest
	current, err := w.root.ReadFile(file)
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return err
	case !bytes.Equal(current, old):
		return ErrChanged
	}
	return w.Write(file, data)
}
