package source

import (
	"errors"
	"io/fs"
	"slices"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/files"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/model/krmfile"
)

// folders lists a tree's files, without those that .krmignore hides.
type folders struct {
	fsys fs.FS
	skip []string
}

// walk is krmfile.WalkFolders without the folders to skip.
func (t folders) walk(top string, findings *api.Findings, visit func(file string, entry fs.DirEntry) bool) {
	krmfile.WalkFolders(t.fsys, top, findings, func(file string, entry fs.DirEntry) bool {
		return (file == top || !slices.Contains(t.skip, file)) && visit(file, entry)
	})
}

// sources returns, sorted, the files that may hold something of ours, and the Kptfiles.
func (t folders) sources(selection krmfile.Selection, findings *api.Findings) (paths, kptfiles []string) {
	if info, err := fs.Stat(t.fsys, selection.Path); err == nil && !info.IsDir() {
		paths = append(paths, selection.Path) // a file that the user has named is read whatever its extension
	}
	t.walk(".", findings, func(file string, entry fs.DirEntry) bool {
		if !entry.IsDir() && krmfile.HasExtension(file, ".yaml", ".yml", ".json") {
			paths = append(paths, file)
		}
		if !entry.IsDir() && entry.Name() == "Kptfile" {
			kptfiles = append(kptfiles, file)
		}
		return file == "." || !selection.SingleFile
	})
	slices.Sort(paths)
	return slices.Compact(paths), kptfiles
}

// manifests is the tree's api.Files: it returns the documents of a package, or of a plugin.
func (t folders) manifests(top string, at api.Origin, findings *api.Findings) []api.Manifest {
	if name := pluginAt(top); name != "" {
		return readPlugin(t.fsys, name, findings)
	}
	if _, err := fs.Stat(t.fsys, top); err != nil {
		findings.Errorf(at, "%v; give a path from this file that stays inside the source tree", err)
		return nil
	}
	var paths []string
	t.walk(top, findings, func(file string, entry fs.DirEntry) bool {
		switch {
		case entry.IsDir():
		case file == top || entry.Name() == "Kptfile" || krmfile.HasExtension(file, ".yaml", ".yml", ".json"):
			paths = append(paths, file)
		case entry.Type() == fs.ModeSymlink:
			if info, err := fs.Stat(t.fsys, file); err != nil || info.IsDir() {
				findings.Errorf(api.Origin{File: file}, "a package does not follow a link to a folder, or out of the source tree; copy the files, or list it in .krmignore")
			}
		}
		return true
	})
	slices.Sort(paths)
	var manifests []api.Manifest
	var meter node.AliasMeter // the limits are on the package as a whole
	for _, file := range paths {
		data, err := files.Read(t.fsys, file)
		if err != nil {
			findings.Errorf(api.Origin{File: file}, "%s", krmfile.Unreadable(err, "a manifest must be a readable file inside the source tree"))
		}
		if _, generated := krmfile.ReadHeader(node.UTF8(data)); generated {
			continue
		}
		roots, err := node.Parse(data)
		if fault, failed := errors.AsType[*node.Error](err); failed {
			findings.Errorf(api.Origin{File: file, Line: fault.Line}, "%s", fault.Message+krmfile.OrIgnore)
		}
		for _, root := range roots {
			if fault, failed := errors.AsType[*node.Error](meter.Add(root)); failed {
				findings.Errorf(api.Origin{File: file, Line: fault.Line}, "with the files before it in %s, %s", top, fault.Message)
				return nil
			}
			isData := file != top && krmfile.HasExtension(file, ".json") && node.Get(root, "kind") == nil
			if !krmfile.IsOurs(root) && !isBareConfig(file, root, false) && !isData {
				manifests = append(manifests, api.Manifest{Origin: api.Origin{File: file}, Node: root})
			}
		}
	}
	return manifests
}
