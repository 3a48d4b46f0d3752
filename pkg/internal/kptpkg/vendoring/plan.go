package vendoring

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/exit"
	"github.com/keelson-fn/keelson/pkg/internal/base/files"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/model/krmfile"
)

// Plan is what a sync changes in a source tree. With an error among its
// findings it must not be applied.
type Plan struct {
	api.Findings
	Outcomes []*Outcome
}

// Outcome is what happens to one package.
type Outcome struct {
	Folder string
	// Commit is the commit of this sync, and Before that of the last one. Each is "" for a package that is not from git.
	Commit, Before string
	// Dropped is set for a package that is no longer listed.
	Dropped bool
	Write   map[string][]byte
	Remove  []string
}

// Plan works out the changes for the selected ClusterPackages of the tree in s.FS.
func (s Sync) Plan(ctx context.Context, selection krmfile.Selection) (*Plan, error) {
	plan := &Plan{}
	t := readTree(s.FS, selection, &plan.Findings)
	if len(t.selected) == 0 && !plan.Has(api.Error) {
		plan.Errorf(api.Origin{File: selection.Path}, "there is no ClusterPackages here; give the file that lists the packages, or its folder")
	}
	s.checkFolders(t, &plan.Findings)
	// A ClusterPackages with an error lists no packages, which would look as if they had all been dropped.
	if plan.Has(api.Error) {
		return plan, nil
	}
	packages, err := s.Packages(ctx, t.selected, func(folder string) Record { return t.records[folder] }, &plan.Findings)
	if err != nil || plan.Has(api.Error) {
		return plan, exit.MarkExternal(err)
	}
	plan.addOutcomes(t, selection, slices.Concat(packages...))
	return plan, nil
}

// checkFolders refuses a package that would be written into its own source, or to the folder of a package that is not selected.
func (s Sync) checkFolders(t *tree, findings *api.Findings) {
	others := packagesByFolder(t.others)
	for _, list := range t.selected {
		for _, p := range list.Packages {
			if other := others[p.Folder]; other != nil {
				reportClash(p, other, p.Folder, findings)
			}
			if p.Local == nil {
				continue
			}
			if from := s.localDirectory(p); from == "." || strings.HasPrefix(p.Folder+"/", from+"/") {
				findings.Errorf(p.Origin.At("local", "directory"), "the package would be written to %s, within its own source; choose another baseDir", p.Folder)
			}
		}
	}
}

// addOutcomes compares the packages with the source tree, and notes which files to write and to remove.
func (plan *Plan) addOutcomes(t *tree, selection krmfile.Selection, packages []*Package) {
	syncedBefore := map[string]bool{} // the files that the last sync wrote
	wanted := map[string]bool{}       // the files that the packages have in this sync
	spellings := names.Spellings{}
	for _, p := range packages {
		plan.Outcomes = append(plan.Outcomes, &Outcome{Folder: p.Folder, Commit: p.Commit, Before: t.records[p.Folder].commit, Write: map[string][]byte{}})
		for _, file := range p.Files {
			wanted[p.Target(file)] = true
			if spelling, other := spellings.Add(p.Target(file)); spelling != "" {
				plan.Errorf(p.Origin.At("name"), "%s and %s are one where case is ignored; rename one", spelling, other)
			}
		}
	}
	plan.addDropped(t, selection)
	for _, o := range plan.Outcomes {
		for _, file := range t.records[o.Folder].Files {
			syncedBefore[file] = true
			if !wanted[file] && findObstacle(t.fsys, file, nil) == "" {
				if info, err := fs.Lstat(t.fsys, file); err == nil && info.Mode().IsRegular() {
					o.Remove = append(o.Remove, file)
				}
			}
		}
	}
	for i, p := range packages {
		plan.addWrites(t.fsys, p, plan.Outcomes[i], syncedBefore)
	}
}

// addDropped finds the packages that were synced for a selected file, and that no ClusterPackages lists any more.
func (plan *Plan) addDropped(t *tree, selection krmfile.Selection) {
	listed := packagesByFolder(slices.Concat(t.selected, t.others))
	for _, folder := range slices.Sorted(maps.Keys(t.records)) {
		switch r := t.records[folder]; {
		case r.Files == nil || r.copied || listed[folder] != nil || !selection.Holds(r.listedIn):
		case slices.ContainsFunc(t.selected, func(list *api.ClusterPackages) bool { return list.Origin.File == r.listedIn }):
			plan.Outcomes = append(plan.Outcomes, &Outcome{Folder: folder, Dropped: true})
		default:
			plan.Warnf(api.Origin{File: path.Join(folder, kptfile)}, "%s had this package synced, and holds no ClusterPackages now; list the package again, or delete its folder", r.listedIn)
		}
	}
}

// addWrites notes the files of a package that are new or have changed. It refuses to overwrite a file that sync did not write.
func (plan *Plan) addWrites(fsys fs.FS, p *Package, o *Outcome, syncedBefore map[string]bool) {
	for _, file := range p.Files {
		target := p.Target(file)
		data, err := file.Bytes()
		if err != nil {
			plan.Errorf(p.Origin, "%s: %v", target, err)
			return
		}
		if blocked := findObstacle(fsys, target, syncedBefore); blocked != "" {
			plan.Errorf(p.Origin, "%s is in the way of %s: sync writes only plain files in plain folders, and follows no link; move it away", blocked, target)
			return
		}
		switch old, err := fs.ReadFile(fsys, target); {
		case err == nil && bytes.Equal(old, data):
		case err == nil && !syncedBefore[target]:
			plan.Errorf(p.Origin, "%s exists, and %s/Kptfile does not record it as synced; move it away, or delete it to have it replaced", target, p.Folder)
		default:
			o.Write[target] = data
		}
	}
}

// findObstacle returns the path that keeps file from being a plain file in plain folders, such as a link,
// or "" if there is none. A file in removable is no obstacle, as it is removed to make way for a folder.
func findObstacle(fsys fs.FS, file string, removable map[string]bool) string {
	var here string
	for part := range strings.SplitSeq(file, "/") {
		here = path.Join(here, part)
		switch info, err := fs.Lstat(fsys, here); {
		case errors.Is(err, fs.ErrNotExist), err == nil && info.Mode().IsRegular() && (here == file || removable[here]):
			return ""
		case err != nil || !info.IsDir():
			return here
		}
	}
	return file
}

// Apply makes the changes. A Kptfile is written before its package's other files and removed after them, so that
// an interrupted sync leaves no file without a record. w.Remove must delete an empty folder, and fail on any other.
func (plan *Plan) Apply(w files.Writer) error {
	for _, o := range plan.Outcomes {
		for _, file := range slices.Backward(o.kptfileFirst(o.Remove)) {
			if err := w.Remove(file); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
			for folder := path.Dir(file); folder != "." && w.Remove(folder) == nil; {
				folder = path.Dir(folder)
			}
		}
	}
	for _, o := range plan.Outcomes {
		for _, file := range o.kptfileFirst(slices.Sorted(maps.Keys(o.Write))) {
			if err := w.Write(file, o.Write[file]); err != nil {
				return err
			}
		}
	}
	return nil
}

// kptfileFirst returns the paths with the package's own Kptfile moved to the front.
func (o *Outcome) kptfileFirst(paths []string) []string {
	i := slices.Index(paths, path.Join(o.Folder, kptfile))
	if i < 0 {
		return paths
	}
	return slices.Concat(paths[i:i+1], paths[:i], paths[i+1:])
}
