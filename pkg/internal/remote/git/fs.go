package git

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// maxLinks is the limit of os.Root, so that a tree reads the same here as in a checkout.
const maxLinks = 8

var errEscapes = errors.New("path escapes from parent")

// treeFS shows a tree as a file system. It never changes.
type treeFS struct {
	store *store
	root  entry
	// err, if set, is the answer to every call.
	err error
}

var _ interface {
	fs.ReadDirFS
	fs.ReadFileFS
	fs.ReadLinkFS
	fs.StatFS
} = treeFS{}

// find follows the links on the way to name, and name itself if followLast is set.
func (t treeFS) find(name string, followLast bool) (entry, error) {
	if t.err != nil {
		return entry{}, t.err
	}
	if !fs.ValidPath(name) {
		return entry{}, fs.ErrInvalid
	}
	trail := []entry{t.root} // the entries from the root down to the current one, so that ".." can step back
	if !t.root.exists() {
		trail[0] = entry{filemode.Dir, emptyTree}
	}
	links := 0
	for rest := strings.Split(name, "/"); len(rest) > 0; {
		part, here := rest[0], trail[len(trail)-1]
		rest = rest[1:]
		switch {
		case !here.isFolder():
			return entry{}, syscall.ENOTDIR
		case part == "" || part == ".":
			continue
		case part == ".." && len(trail) == 1:
			return entry{}, errEscapes
		case part == "..":
			trail = trail[:len(trail)-1]
			continue
		}
		entries, err := t.store.tree(here)
		if err != nil {
			return entry{}, err
		}
		next := entries[part]
		if !next.exists() || next.mode == filemode.Submodule {
			return entry{}, fs.ErrNotExist
		}
		if next.mode != filemode.Symlink || len(rest) == 0 && !followLast {
			trail = append(trail, next)
			continue
		}
		links++
		if links > maxLinks {
			return entry{}, syscall.ELOOP
		}
		target, err := t.store.blob(next.hash)
		if err != nil {
			return entry{}, err
		}
		if path.IsAbs(string(target)) {
			return entry{}, errEscapes
		}
		rest = append(strings.Split(string(target), "/"), rest...)
	}
	return trail[len(trail)-1], nil
}

// withEntry calls use with the entry at name, and wraps any error in an fs.PathError.
func withEntry[T any](t treeFS, op, name string, followLast bool, use func(entry) (T, error)) (result T, err error) {
	found, err := t.find(name, followLast)
	if err == nil {
		result, err = use(found)
	}
	if err != nil {
		var zero T
		return zero, &fs.PathError{Op: op, Path: name, Err: err}
	}
	return result, nil
}

func (t treeFS) Open(name string) (fs.File, error) {
	return withEntry(t, "open", name, true, func(e entry) (fs.File, error) {
		info, err := t.info(name, e)
		if err != nil {
			return nil, err
		}
		if e.isFolder() {
			entries, err := t.list(e)
			return &openFolder{info: info, unread: entries}, err
		}
		data, err := t.store.blob(e.hash)
		return openFile{Reader: bytes.NewReader(data), info: info}, err
	})
}

func (t treeFS) ReadFile(name string) ([]byte, error) {
	return withEntry(t, "read", name, true, func(e entry) ([]byte, error) {
		if e.isFolder() {
			return nil, syscall.EISDIR
		}
		return t.store.blob(e.hash)
	})
}

func (t treeFS) ReadDir(name string) ([]fs.DirEntry, error) {
	return withEntry(t, "readdir", name, true, t.list)
}

func (t treeFS) Stat(name string) (fs.FileInfo, error) {
	return withEntry(t, "stat", name, true, func(e entry) (fs.FileInfo, error) { return t.info(name, e) })
}

func (t treeFS) Lstat(name string) (fs.FileInfo, error) {
	return withEntry(t, "lstat", name, false, func(e entry) (fs.FileInfo, error) { return t.info(name, e) })
}

func (t treeFS) ReadLink(name string) (string, error) {
	return withEntry(t, "readlink", name, false, func(e entry) (string, error) {
		if e.mode != filemode.Symlink {
			return "", fs.ErrInvalid
		}
		target, err := t.store.blob(e.hash)
		return string(target), err
	})
}

func (t treeFS) list(e entry) ([]fs.DirEntry, error) {
	if !e.isFolder() {
		return nil, syscall.ENOTDIR
	}
	entries, err := t.store.tree(e)
	if err != nil {
		return nil, err
	}
	list := make([]fs.DirEntry, 0, len(entries))
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		// Only a damaged tree has such a name, but it would send a walk round in circles.
		if name == "." || name == ".." || strings.Contains(name, "/") {
			return nil, errors.New("the tree has an entry named " + name)
		}
		if entries[name].mode == filemode.Submodule {
			continue
		}
		info, err := t.info(name, entries[name])
		if err != nil {
			return nil, err
		}
		list = append(list, fs.FileInfoToDirEntry(info))
	}
	return list, nil
}

func (t treeFS) info(name string, e entry) (fs.FileInfo, error) {
	if e.isFolder() {
		return fileInfo{name: path.Base(name), mode: fs.ModeDir | 0o755}, nil
	}
	blob, err := t.store.object(e.hash)
	if err != nil {
		return nil, err
	}
	mode, err := e.mode.ToOSFileMode()
	return fileInfo{name: path.Base(name), mode: mode, size: blob.Size()}, err
}

type fileInfo struct {
	name string
	mode fs.FileMode
	size int64
}

func (i fileInfo) Name() string       { return i.name }
func (i fileInfo) Size() int64        { return i.size }
func (i fileInfo) Mode() fs.FileMode  { return i.mode }
func (i fileInfo) ModTime() time.Time { return time.Time{} }
func (i fileInfo) IsDir() bool        { return i.mode.IsDir() }
func (i fileInfo) Sys() any           { return nil }

type openFile struct {
	*bytes.Reader
	info fs.FileInfo
}

func (f openFile) Stat() (fs.FileInfo, error) { return f.info, nil }
func (f openFile) Close() error               { return nil }

type openFolder struct {
	info   fs.FileInfo
	unread []fs.DirEntry
}

func (f *openFolder) Stat() (fs.FileInfo, error) { return f.info, nil }
func (f *openFolder) Close() error               { return nil }

func (f *openFolder) Read([]byte) (int, error) {
	return 0, &fs.PathError{Op: "read", Path: f.info.Name(), Err: syscall.EISDIR}
}

func (f *openFolder) ReadDir(n int) ([]fs.DirEntry, error) {
	if n > 0 && len(f.unread) == 0 {
		return nil, io.EOF
	}
	if n <= 0 || n > len(f.unread) {
		n = len(f.unread)
	}
	read := f.unread[:n:n]
	f.unread = f.unread[n:]
	return read, nil
}
