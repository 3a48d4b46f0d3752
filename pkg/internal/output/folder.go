package output

import (
	"io/fs"
	"os"
	"syscall"
)

// Folder is an output on disk, as a file system for Read. It is there for speed: an os.Root
// would open every folder above each file again, and an os.DirFS spends four more system
// calls on each file to switch its blocking mode.
type Folder string

// Open opens a file that ReadDir has listed.
func (f Folder) Open(name string) (fs.File, error) {
	file, err := os.OpenFile(string(f)+"/"+name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	return file, nil
}

// Stat describes a file or folder.
func (f Folder) Stat(name string) (fs.FileInfo, error) { return os.Stat(string(f) + "/" + name) }

// ReadDir lists a folder.
func (f Folder) ReadDir(name string) ([]fs.DirEntry, error) {
	return fs.ReadDir(os.DirFS(string(f)), name)
}
