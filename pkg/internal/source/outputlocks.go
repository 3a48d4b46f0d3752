package source

import (
	"bytes"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/concurrency"
	"github.com/keelson-fn/keelson/pkg/internal/base/files"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/model/krmfile"
	"github.com/keelson-fn/keelson/pkg/internal/output/layout"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// LocksInOutput reports whether the Platform keeps the locks in the output repository.
func (t *Tree) LocksInOutput() bool { return t.Shared.Platform.Output.Locks == api.LocksInOutput }

// OutputLocks are a tree's lock files in the output. They are named after their
// configs, so that moving a config's file needs no change there.
type OutputLocks struct {
	tree  *Tree
	files []*outputLock
}

type outputLock struct {
	parsed
	config string    // as its file is named
	from   string    // the config's file when the lock was last written
	unit   *krm.Unit // nil if the config is gone
}

// UseOutputLocks gives the configs their locks from the output whose root is
// fsys. One that has none there keeps any that lies beside it, which is how
// locks move over.
func (t *Tree) UseOutputLocks(fsys fs.FS) (*OutputLocks, error) {
	folder := layout.LockFolder(t.Shared.Platform.Name)
	entries, err := fs.ReadDir(fsys, folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return !isLockFile(e.Name()) })
	locks := &OutputLocks{t, concurrency.Map(entries, func(e fs.DirEntry) *outputLock { return readOutputLock(fsys, path.Join(folder, e.Name())) })}
	units := map[string]*krm.Unit{}
	for _, u := range t.Units {
		units[u.Config.Name] = u
	}
	for _, l := range locks.files {
		l.unit = units[l.config]
		delete(units, l.config)
	}
	for _, l := range locks.files {
		// A config that was renamed is still in the same file.
		beside := slices.DeleteFunc(slices.Clone(t.Units), func(u *krm.Unit) bool {
			return l.unit != nil || u.Config.Origin.File != l.from || units[u.Config.Name] != u
		})
		if len(beside) == 1 {
			l.unit = beside[0]
			delete(units, l.unit.Config.Name)
		}
		l.attach()
	}
	return locks, nil
}

func readOutputLock(fsys fs.FS, file string) *outputLock {
	l := &outputLock{config: strings.TrimSuffix(path.Base(file), lockSuffix)}
	document := Document{File: file, fault: &node.Error{Line: 1, Message: "this lock is empty or truncated; restore it from git"}}
	data, err := files.Read(fsys, file)
	header, _ := krmfile.ReadHeader(node.UTF8(data))
	roots, errParse := node.Parse(data)
	switch l.from = header.File; {
	case err != nil:
		document.fault.Message = err.Error()
	case errors.As(errParse, &document.fault):
	case len(roots) == 1 && node.Text(roots[0], "kind") == api.KindLock:
		document.Root, document.fault = roots[0], nil
	}
	l.parsed = parse(document, nil)
	return l
}

func (l *outputLock) attach() {
	u := l.unit
	if u == nil {
		return
	}
	if l.findings.Has(api.Error) {
		var findings api.Findings
		for _, f := range l.findings {
			findings.Errorf(u.Config.Origin, "its lock in the output, %s: %s", f.Origin.Position(), f.Message)
		}
		lockIsBroken(u, findings)
		return
	}
	if u.Lock != nil {
		u.Warnf(api.Origin{File: u.Lock.Origin.File}, "this lock is not used, as the output has its own; delete it")
	}
	u.Lock = l.value.(*api.DeliveryLock)
	fitLock(u)
}

// Changes returns, by path, the lock files of the selected configs that differ
// from those in the output whose root is fsys. One to delete has nil. A config
// that is gone loses its lock only with prune, which says that no output of it stays.
func (o *OutputLocks) Changes(fsys fs.FS, prune bool) (map[string][]byte, error) {
	t, changes := o.tree, map[string][]byte{}
	for _, l := range o.files {
		faulty := slices.ContainsFunc(t.Units, func(u *krm.Unit) bool { return l.unit == nil && u.Config.Origin.File == l.from && u.Has(api.Error) })
		renamed := l.unit != nil && l.unit.Config.Name != l.config && l.unit.Lock != nil && t.Selects(l.unit.Config.Name, l.from)
		if renamed || prune && l.unit == nil && !faulty && t.Selects(l.config, l.from) {
			changes[l.File] = nil
		}
	}
	for _, u := range t.Selected() {
		if u.Lock == nil {
			continue
		}
		u.Lock.Name = u.Config.Name
		data, err := printLock(u.Lock)
		if err != nil {
			return nil, err
		}
		data = append([]byte(krmfile.Header{Tree: t.Shared.Platform.Name, File: u.Config.Origin.File}.String()), data...)
		file := path.Join(layout.LockFolder(t.Shared.Platform.Name), u.Config.Name+lockSuffix)
		if stored, err := files.Read(fsys, file); err != nil || !bytes.Equal(node.UTF8(stored), data) {
			changes[file] = data
		}
	}
	return changes, nil
}
