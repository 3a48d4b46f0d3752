package lockstore

import (
	"bytes"
	"context"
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
	"github.com/keelson-fn/keelson/pkg/internal/source"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// InOutput keeps the locks in the output repository. Each file there is named after
// its config, so that moving a config's file in the source needs no change.
type InOutput struct {
	// Live is the output that Flux reads, from which the locks are loaded.
	Live fs.FS
	// Draft takes the changed locks. It is nil for a command that only reads the output.
	Draft Draft
	// Prune deletes the lock of a config that is gone. Set it only if none of that config's output stays.
	Prune bool

	loaded []*lockFile
}

// Draft is the output's next commit.
type Draft interface {
	FS() fs.FS
	// Stage puts a file into the commit, or with nil data takes it out.
	Stage(file string, data []byte)
}

// lockFile is one lock in the output.
type lockFile struct {
	path string
	// config is the name that the file has.
	config string
	// configFile is where the config was in the source when the lock was last written.
	configFile string
	// lock is nil if one of the findings is an error.
	lock     *api.DeliveryLock
	findings api.Findings
	// owner is nil if the config is gone.
	owner *krm.Unit
}

// Load gives the configs their locks from the output. A config that has none there
// keeps any that lies beside it, which is how locks move from the source to the output.
func (o *InOutput) Load(tree *source.Tree) error {
	folder := layout.LockFolder(tree.Shared.Platform.Name)
	entries, err := fs.ReadDir(o.Live, folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return !source.IsLockFile(e.Name()) })
	o.loaded = concurrency.Map(entries, func(e fs.DirEntry) *lockFile { return readLockFile(o.Live, path.Join(folder, e.Name())) })

	lockless := map[string]*krm.Unit{}
	for _, u := range tree.Units() {
		lockless[u.Config.Name] = u
	}
	for _, f := range o.loaded {
		f.owner = lockless[f.config]
		delete(lockless, f.config)
	}
	for _, f := range o.loaded {
		if f.owner == nil {
			// A config that was renamed is still in the same file.
			inSameFile := slices.DeleteFunc(slices.Clone(tree.Units()), func(u *krm.Unit) bool {
				return u.Config.Origin.File != f.configFile || lockless[u.Config.Name] != u
			})
			if len(inSameFile) != 1 {
				continue
			}
			f.owner = inSameFile[0]
			delete(lockless, f.owner.Config.Name)
		}
		f.giveToOwner()
	}
	for _, u := range lockless {
		tree.RefuseHiddenLock(u)
	}
	tree.MarkLocksStored()
	return nil
}

func readLockFile(fsys fs.FS, file string) *lockFile {
	f := &lockFile{path: file, config: strings.TrimSuffix(path.Base(file), source.LockSuffix)}
	data, err := files.Read(fsys, file)
	if err != nil {
		f.findings.Errorf(api.Origin{File: file, Line: 1}, "%v", err)
		return f
	}
	header, _ := krmfile.ReadHeader(node.UTF8(data))
	f.configFile = header.File
	f.lock, f.findings = source.ParseLockFile(file, data)
	return f
}

func (f *lockFile) giveToOwner() {
	u := f.owner
	if f.lock == nil {
		var findings api.Findings
		for _, fault := range f.findings {
			findings.Errorf(u.Config.Origin, "its lock in the output, %s: %s", fault.Origin.Position(), fault.Message)
		}
		source.RefuseLock(u, findings)
		return
	}
	if u.Lock != nil {
		u.Warnf(api.Origin{File: u.Lock.Origin.File}, "this lock is not used, as the output has its own; delete it")
	}
	u.Lock = f.lock
	source.FitToLock(u)
}

// Save stages the selected configs' locks in the Draft. They become permanent with
// the output's commit, and that push is the one that may meet a conflict.
func (o *InOutput) Save(_ context.Context, tree *source.Tree, _ string) (Saved, error) {
	if o.Draft == nil {
		changed, err := tree.ChangedLocks()
		if len(changed) > 0 {
			err = errors.New("the Kptfile's pipeline would change locks that are kept in the output repository, where render stores none; run keelson update first")
		}
		return Saved{}, err
	}
	changes := map[string][]byte{}
	for _, f := range o.loaded {
		if o.isObsolete(tree, f) {
			changes[f.path] = nil
		}
	}
	treeName, drafted := tree.Shared.Platform.Name, o.Draft.FS()
	for _, u := range tree.Selected() {
		if u.Lock == nil {
			continue
		}
		u.Lock.Name = u.Config.Name
		data, err := source.PrintLocks(u.Lock)
		if err != nil {
			return Saved{}, err
		}
		data = append(krmfile.Header{Tree: treeName, File: u.Config.Origin.File}.Append(nil), data...)
		file := path.Join(layout.LockFolder(treeName), u.Config.Name+source.LockSuffix)
		if stored, err := files.Read(drafted, file); err != nil || !bytes.Equal(node.UTF8(stored), data) {
			changes[file] = data
		}
	}
	for file, data := range changes {
		o.Draft.Stage(file, data)
	}
	return Saved{}, nil
}

// isObsolete reports whether a lock's config has a new name, or is gone.
func (o *InOutput) isObsolete(tree *source.Tree, f *lockFile) bool {
	if f.owner != nil {
		return f.owner.Config.Name != f.config && f.owner.Lock != nil && tree.Selects(f.owner.Config.Name, f.configFile)
	}
	// A config whose file does not parse has no name, but it is not gone.
	unreadable := slices.ContainsFunc(tree.Units(), func(u *krm.Unit) bool { return u.Config.Origin.File == f.configFile && u.Has(api.Error) })
	return o.Prune && !unreadable && tree.Selects(f.config, f.configFile)
}
