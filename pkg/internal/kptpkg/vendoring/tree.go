package vendoring

import (
	"errors"
	"io/fs"
	"path"
	"regexp"
	"slices"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/files"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/model/krmfile"
)

// tree is what a source tree declares, and what earlier syncs left in it.
type tree struct {
	fsys             fs.FS
	selected, others []*api.ClusterPackages // within the selection, and outside it
	records          map[string]Record      // by folder
	vendored         map[string]bool        // the files of all records
}

// declaresPackages is a quick test that spares parsing the files that hold no ClusterPackages.
var declaresPackages = regexp.MustCompile(`kind["']?: *["']?ClusterPackages\b`)

func readTree(fsys fs.FS, selection krmfile.Selection, findings *api.Findings) *tree {
	t := &tree{fsys: fsys, records: map[string]Record{}, vendored: map[string]bool{}}
	var paths []string
	if !selection.SingleFile {
		paths = t.scan(".", findings)
	}
	if info, err := fs.Stat(fsys, selection.Path); err == nil && !info.IsDir() && !slices.Contains(paths, selection.Path) {
		paths = append(paths, selection.Path)
	}
	for _, file := range paths {
		switch {
		case t.vendored[file]:
		case selection.Holds(file):
			t.selected = append(t.selected, t.declarations(file, findings)...)
		default:
			t.others = append(t.others, t.declarations(file, &api.Findings{})...)
		}
	}
	for _, list := range t.selected {
		if _, err := fs.Stat(fsys, list.BaseDir); err == nil && (selection.SingleFile || list.BaseDir != ".") {
			t.scan(list.BaseDir, findings) // A .krmignore may have hidden baseDir from the first scan.
		}
		for _, p := range list.Packages {
			t.readRecord(p.Folder)
		}
	}
	return t
}

// scan reads the records below a folder, and returns its other YAML files.
func (t *tree) scan(top string, findings *api.Findings) (paths []string) {
	krmfile.Walk(t.fsys, top, findings, func(file string, _ fs.DirEntry) {
		if path.Base(file) == kptfile {
			t.readRecord(path.Dir(file))
		} else if krmfile.IsKRMFile(file) {
			paths = append(paths, file)
		}
	})
	return paths
}

// readRecord reads the record in a folder's Kptfile. A damaged Kptfile has no record, so its package's files are left alone.
func (t *tree) readRecord(folder string) {
	if _, known := t.records[folder]; known {
		return
	}
	data, _ := files.Read(t.fsys, path.Join(folder, kptfile))
	if roots, _ := node.Parse(data); len(roots) == 1 {
		t.records[folder] = ReadRecord(folder, roots[0])
	}
	for _, file := range t.records[folder].Files {
		t.vendored[file] = true
	}
}

// declarations returns the ClusterPackages in a file.
func (t *tree) declarations(file string, findings *api.Findings) (lists []*api.ClusterPackages) {
	data, err := files.Read(t.fsys, file)
	if err != nil {
		findings.Errorf(api.Origin{File: file}, "%v; make it a readable file inside the source tree, or list it in .krmignore", err)
	}
	if !declaresPackages.Match(node.UTF8(data)) {
		return nil
	}
	roots, err := node.Parse(data)
	if fault, failed := errors.AsType[*node.Error](err); failed {
		findings.Errorf(api.Origin{File: file, Line: fault.Line}, "%s", fault.Message)
	}
	for _, root := range roots {
		if api.IsClusterPackages(root) {
			lists = append(lists, api.ParseClusterPackages(file, root, findings))
		}
	}
	return lists
}

func packagesByFolder(lists []*api.ClusterPackages) map[string]*api.Package {
	packages := map[string]*api.Package{}
	for _, list := range lists {
		for _, p := range list.Packages {
			packages[p.Folder] = p
		}
	}
	return packages
}
