package files

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path"
	"strings"
)

const tempPrefix = ".keelson-tmp-"

// IsLeftover reports whether a file is what remains of a WriteAtomically that was killed.
func IsLeftover(file string) bool { return strings.HasPrefix(path.Base(file), tempPrefix) }

// OpenFolder opens a folder to write in, and makes it first if need be.
func OpenFolder(folder string) (*os.Root, error) {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return nil, err
	}
	return os.OpenRoot(folder)
}

// WriteAtomically replaces or creates a file below root, with the folders above it. Set
// durable for a file that cannot be made again: it then also survives a power cut.
func WriteAtomically(root *os.Root, file string, data []byte, durable bool) error {
	if err := root.MkdirAll(path.Dir(file), 0o755); err != nil {
		return err
	}
	mode := fs.FileMode(0o644)
	if info, err := root.Stat(file); err == nil {
		mode = info.Mode().Perm()
	}
	temp := path.Join(path.Dir(file), tempPrefix+rand.Text())
	f, err := root.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	if err == nil && durable {
		err = f.Sync()
	}
	if err = errors.Join(err, f.Close()); err == nil {
		err = root.Rename(temp, file)
	}
	if err != nil {
		_ = root.Remove(temp) // the first error is the one to report
	}
	return err
}

// Writer changes the files below a folder, such as a source tree on disk.
type Writer interface {
	Write(file string, data []byte) error
	// Remove deletes a file, or a folder if that is empty.
	Remove(file string) error
}
