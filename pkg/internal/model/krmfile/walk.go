// Package krmfile knows which files and documents of a source tree Keelson reads:
// those that no .krmignore hides, that Keelson did not generate, and that a run selects.
package krmfile

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	gitignore "github.com/monochromegane/go-gitignore"

	"io/fs"
	"path"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/files"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// Walk visits the files and links below a folder, in lexical order, without
// .git and those that a .krmignore hides.
func Walk(fsys fs.FS, top string, findings *api.Findings, visit func(file string, entry fs.DirEntry)) {
	WalkFolders(fsys, top, findings, func(file string, entry fs.DirEntry) bool {
		if !entry.IsDir() {
			visit(file, entry)
		}
		return true
	})
}

// IsKRMFile reports whether kpt reads a file of this name.
func IsKRMFile(file string) bool {
	return path.Base(file) == "Kptfile" || HasExtension(file, ".yaml", ".yml")
}

// WalkFolders visits the files and folders at and below top, without .git and what a
// .krmignore hides. visit returns whether to enter a folder.
func WalkFolders(fsys fs.FS, top string, findings *api.Findings, visit func(file string, entry fs.DirEntry) bool) {
	ignores := map[string]gitignore.IgnoreMatcher{}
	ignored := func(file string, isDir bool) bool {
		for folder := file; folder != "."; {
			folder = path.Dir(folder)
			if _, read := ignores[folder]; !read {
				ignores[folder] = readIgnore(fsys, folder, findings)
			}
			if matcher := ignores[folder]; matcher != nil && matcher.Match(file, isDir) {
				return true
			}
		}
		return false
	}
	_ = fs.WalkDir(fsys, top, func(file string, entry fs.DirEntry, err error) error { // the callback returns no error
		if err != nil {
			findings.Errorf(api.Origin{File: file}, "%v; make it readable, or list it in .krmignore", err)
			return nil
		}
		hidden := file != top && (entry.Name() == ".git" || ignored(file, entry.IsDir()))
		readable := entry.IsDir() || entry.Type().IsRegular() || entry.Type() == fs.ModeSymlink
		if enter := !hidden && readable && visit(file, entry); !enter && entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
}

// readIgnore returns nil for a folder that hides nothing.
func readIgnore(fsys fs.FS, folder string, findings *api.Findings) gitignore.IgnoreMatcher {
	at := api.Origin{File: path.Join(folder, ".krmignore")}
	data, err := files.Read(fsys, at.File)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		findings.Errorf(at, "%v; without it, files that it hides would be read, so mend or delete it", err)
	}
	data = node.UTF8(data)
	if fault := node.MergeConflict(data); fault != nil {
		at.Line = fault.Line
		findings.Errorf(at, "%s", fault.Message)
	}
	return gitignore.NewGitIgnoreFromReader(folder, bytes.NewReader(data))
}

// HasExtension reports whether a file's name ends in one of the extensions, in any case.
func HasExtension(file string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(path.Ext(file)))
}
