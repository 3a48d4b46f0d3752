package kptfile

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"testing/fstest"
)

// overlay is a source tree with some files replaced or added, or deleted where they have no Data.
type overlay struct {
	base  fs.FS
	files fstest.MapFS
}

func (o overlay) Open(name string) (fs.File, error) {
	file, edited := o.files[name]
	if edited && file.Data == nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	if !edited {
		if opened, err := o.base.Open(name); !errors.Is(err, fs.ErrNotExist) {
			return opened, err
		}
	}
	return o.files.Open(name)
}

func (o overlay) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(o.base, name)
	added, errAdded := o.files.ReadDir(name)
	if err != nil && (errAdded != nil || !errors.Is(err, fs.ErrNotExist)) {
		return nil, err
	}
	entries = slices.DeleteFunc(append(added, entries...), func(e fs.DirEntry) bool {
		file := o.files[path.Join(name, e.Name())]
		return file != nil && file.Data == nil
	})
	slices.SortStableFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return slices.CompactFunc(entries, func(a, b fs.DirEntry) bool { return a.Name() == b.Name() }), nil
}
