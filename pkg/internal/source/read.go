package source

import (
	"bytes"
	"io/fs"
	"slices"
	"strings"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/concurrency"
	"github.com/keelson-fn/keelson/pkg/internal/base/files"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/model/krmfile"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// Read loads the tree whose root is fsys, without the folders to skip. All of it
// is read whatever is selected, as configs may share objects and names.
func Read(fsys fs.FS, selection krmfile.Selection, skip ...string) *Tree {
	var findings api.Findings
	folders := folders{fsys, skip}
	paths, kptfiles := folders.sources(selection, &findings)
	sources := concurrency.Map(paths, func(file string) *sourceFile {
		_, hasLock := slices.BinarySearch(paths, LockFile(file))
		return readSourceFile(fsys, file, file == selection.Path || hasLock || IsLockFile(file) && hasConfigBeside(paths, file))
	})

	var parsedAtOnce []Document
	for _, f := range sources {
		parsedAtOnce = append(parsedAtOnce, f.parsed...)
	}
	t := newTree(selection, parsedAtOnce)
	t.FS, t.Kptfiles, t.skipped, t.paths = fsys, kptfiles, skip, paths
	t.Shared.ReadFile = func(file string) ([]byte, error) { return files.Read(fsys, file) }
	t.Findings = append(t.Findings, findings...)

	for _, members := range groupByFamily(sources, func(f *sourceFile) string { return f.path }) {
		t.families = append(t.families, func() *family { return t.readFamily(members, folders.manifests) })
	}
	return t
}

func (t *Tree) readFamily(members []*sourceFile, manifests api.Files) *family {
	var documents []Document
	lockTexts := map[string][]byte{}
	for _, f := range members {
		if t.Selection.SingleFile && f.path != t.Selection.Path && f.path != LockFile(t.Selection.Path) {
			continue
		}
		inFile, data := f.documents()
		documents = append(documents, inFile...)
		if IsLockFile(f.path) {
			lockTexts[f.path] = data
		}
	}
	f := parseFamily(t.Shared, documents, manifests)
	f.lockTexts = lockTexts
	// With locks in the output, only their store knows whether a lock beside a config still counts.
	if !t.LocksInOutput() {
		for _, u := range f.units {
			t.RefuseHiddenLock(u)
		}
	}
	return f
}

// RefuseHiddenLock refuses a config whose lock file exists, but was not read.
// The config would seem new, and its next lock would replace the one with its vetoes.
func (t *Tree) RefuseHiddenLock(u *krm.Unit) {
	file := LockFile(u.Config.Origin.File)
	if _, wasRead := slices.BinarySearch(t.paths, file); wasRead || u.Config.Name == "" {
		return
	}
	if _, err := fs.Stat(t.FS, file); err == nil {
		var findings api.Findings
		findings.Errorf(api.Origin{File: file}, "a .krmignore hides this lock, or it is no regular file, so %s would start afresh without its pins and vetoes; take the pattern that matches it out of .krmignore", u.Config.Name)
		RefuseLock(u, findings)
	}
}

// Reread reads the tree from other files, with the same selection.
func (t *Tree) Reread(fsys fs.FS) *Tree {
	again := Read(fsys, t.Selection, t.skipped...)
	again.Only = t.Only
	return again
}

// Skips reports whether a file is in a folder that Read has left out.
func (t *Tree) Skips(file string) bool {
	if t.Selection.SingleFile && strings.Contains(file, "/") {
		return true
	}
	return slices.ContainsFunc(t.skipped, func(folder string) bool { return strings.HasPrefix(file, folder+"/") })
}

// sourceFile is a YAML or JSON file of the tree.
type sourceFile struct {
	fsys fs.FS
	path string
	// expected is set if the file's name, or the user, marks it as Keelson's.
	expected bool
	// data is kept only along with parsed.
	data []byte
	// parsed has the documents of a file that had to be parsed at once, since all configs may depend on it.
	parsed []Document
}

// readSourceFile looks whether a file may hold what all configs share. The text of
// any other file is read again when it is parsed, as a fleet's texts are large.
func readSourceFile(fsys fs.FS, file string, expected bool) *sourceFile {
	f := &sourceFile{fsys: fsys, path: file, expected: expected}
	data, err := files.Read(fsys, file)
	if err != nil || mayBeShared(file, node.UTF8(data)) {
		f.parsed, f.data = f.parse(data, err), data
	}
	return f
}

// documents returns the file's documents, and the bytes that they were parsed from.
func (f *sourceFile) documents() ([]Document, []byte) {
	if f.parsed != nil {
		return f.parsed, f.data
	}
	data, err := files.Read(f.fsys, f.path)
	return f.parse(data, err), data
}

func (f *sourceFile) parse(data []byte, errRead error) []Document {
	if errRead != nil {
		fault := &node.Error{Message: krmfile.Unreadable(errRead, "a source file must be a readable file inside the source tree, or listed in .krmignore")}
		return []Document{{File: f.path, fault: fault, faultIsShared: slices.Contains(platformFiles, f.path)}}
	}
	return recognise(f.path, node.UTF8(data), f.expected)
}

// sharedWords are the kinds that newTree takes. A backslash counts too, since an escape could spell one of them.
var sharedWords = [][]byte{[]byte(api.KindPlatform), []byte(api.KindSealedCredential), []byte(kindCRD), []byte(`\`)}

func mayBeShared(file string, text []byte) bool {
	return slices.Contains(platformFiles, file) || slices.ContainsFunc(sharedWords, func(word []byte) bool { return bytes.Contains(text, word) })
}

// hasConfigBeside reports whether the sorted paths have a file whose lock would be lockFile.
func hasConfigBeside(paths []string, lockFile string) bool {
	stem := strings.TrimSuffix(lockFile, LockSuffix) + "."
	first, _ := slices.BinarySearch(paths, stem)
	for _, file := range paths[first:] {
		if !strings.HasPrefix(file, stem) {
			break
		}
		if LockFile(file) == lockFile {
			return true
		}
	}
	return false
}
