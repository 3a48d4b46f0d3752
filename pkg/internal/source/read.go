package source

import (
	"bytes"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/concurrency"
	"github.com/keelson-fn/keelson/pkg/internal/base/files"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/model/krmfile"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// Visitor is shown each unit as soon as it has its lock, from several goroutines.
// Of the tree, all but its units is ready by then, and Stored stays empty.
type Visitor func(*Tree, *krm.Unit)

// Options adjust Read.
type Options struct {
	// Skip has folders to leave out.
	Skip  []string
	Visit Visitor
}

// Read loads the tree whose root is fsys. All of it is read whatever is
// selected, as configs may share objects and names.
func Read(fsys fs.FS, selection krmfile.Selection, options Options) *Tree {
	var findings api.Findings
	folders := folders{fsys, options.Skip}
	names, kptfiles := folders.sources(selection, &findings)
	sources := concurrency.Map(names, func(name string) *sourceFile {
		_, hasLock := slices.BinarySearch(names, LockFile(name))
		f := &sourceFile{name: name, expected: name == selection.Path || hasLock || isLockFile(name) && hasConfigBeside(names, name)}
		// Without a visitor all is kept anyway, so one reading will do.
		f.parse(fsys, func(name string, text []byte) bool { return options.Visit == nil || mayBeShared(name, text) })
		return f
	})
	var early []Document
	for _, f := range sources {
		early = append(early, f.documents...)
	}
	t := newTree(selection, early)
	t.FS, t.Kptfiles, t.skipped = fsys, kptfiles, options.Skip
	for _, f := range sources {
		if f.stored != nil && options.Visit == nil {
			t.Stored[f.name] = f.stored
		}
	}
	t.Shared.ReadFile = func(file string) ([]byte, error) { return files.Read(fsys, file) }
	t.Findings = append(t.Findings, findings...)
	t.join(concurrency.Map(families(sources, func(f *sourceFile) string { return f.name }), func(family []*sourceFile) *part {
		var documents []Document
		for _, f := range family {
			if f.parse(fsys, func(string, []byte) bool { return true }); !selection.SingleFile || f.name == selection.Path || f.name == LockFile(selection.Path) {
				documents = append(documents, f.documents...)
			}
			f.documents, f.stored = nil, nil
		}
		p := t.assemble(documents, folders.manifests)
		if options.Visit != nil {
			concurrency.Each(p.units, func(u *krm.Unit) { options.Visit(t, u) })
		}
		return p
	}))
	return t
}

// Reread reads the tree from other files, with the same selection.
func (t *Tree) Reread(fsys fs.FS) *Tree {
	again := Read(fsys, t.Selection, Options{Skip: t.skipped})
	again.Only = t.Only
	return again
}

// Skips reports whether a file is in a folder that Read has left out.
func (t *Tree) Skips(file string) bool {
	return t.Selection.SingleFile && strings.Contains(file, "/") || slices.ContainsFunc(t.skipped, func(folder string) bool { return strings.HasPrefix(file, folder+"/") })
}

// sourceFile is a file that is parsed once: at the start if it may hold what
// all configs share, and else when its turn comes. Its text is not kept in
// between, as a large fleet's would crowd out the work.
type sourceFile struct {
	name      string
	expected  bool
	parsed    bool
	stored    []byte // of a lock, as it is on disk
	documents []Document
}

// sharedWords are the kinds that newTree takes. A backslash could spell one.
var sharedWords = [][]byte{[]byte(api.KindPlatform), []byte(api.KindSealedCredential), []byte(kindCRD), []byte(`\`)}

func mayBeShared(name string, text []byte) bool {
	return slices.Contains(platformFiles, name) || slices.ContainsFunc(sharedWords, func(word []byte) bool { return bytes.Contains(text, word) })
}

// parse does nothing to a file that is parsed, or whose text is not due.
func (f *sourceFile) parse(fsys fs.FS, due func(name string, text []byte) bool) {
	if f.parsed {
		return
	}
	data, err := files.Read(fsys, f.name)
	if err != nil {
		fault := &node.Error{Message: krmfile.Unreadable(err, "a source file must be a readable file inside the source tree, or listed in .krmignore")}
		f.documents, f.parsed = []Document{{File: f.name, fault: fault, faultIsShared: slices.Contains(platformFiles, f.name)}}, true
		return
	}
	if text := node.UTF8(data); due(f.name, text) {
		if f.documents, f.parsed = readFile(f.name, text, f.expected), true; isLockFile(f.name) {
			f.stored = data
		}
	}
}

// LockFile returns the file of the lock that belongs beside a config's file.
func LockFile(configFile string) string {
	return strings.TrimSuffix(configFile, path.Ext(configFile)) + lockSuffix
}

const lockSuffix = ".lock.yaml"

func isLockFile(file string) bool { return strings.HasSuffix(file, lockSuffix) }

func hasConfigBeside(files []string, lockFile string) bool {
	stem := strings.TrimSuffix(lockFile, lockSuffix) + "."
	first, _ := slices.BinarySearch(files, stem)
	for _, file := range files[first:] {
		if !strings.HasPrefix(file, stem) {
			break
		}
		if LockFile(file) == lockFile {
			return true
		}
	}
	return false
}
