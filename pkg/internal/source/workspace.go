package source

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/keelson-fn/keelson/pkg/internal/base/files"
	"github.com/keelson-fn/keelson/pkg/internal/model/krmfile"
)

// Workspace is a source tree on disk. It reads and writes only inside the tree, whatever links the tree holds.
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

// Read reads the tree. It leaves out the output folder, which may be "", if that is inside the tree.
func (w *Workspace) Read(outputFolder string) *Tree {
	var skip []string
	if absolute, err := filepath.Abs(outputFolder); err == nil && outputFolder != "" {
		if relative, err := filepath.Rel(w.Folder, absolute); err == nil {
			skip = append(skip, filepath.ToSlash(relative))
		}
	}
	return Read(w.FS(), w.Selection, skip...)
}

// Display returns a file of the tree as a path from the working directory.
func (w *Workspace) Display(file string) string {
	return Display(filepath.Join(w.Folder, filepath.FromSlash(file)))
}

// Display turns an absolute path into one from the working directory, if that is shorter.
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

// Remove deletes a file of the tree, or a folder if that is empty.
func (w *Workspace) Remove(file string) error { return w.root.Remove(file) }
