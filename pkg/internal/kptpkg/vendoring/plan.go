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
	// Commit and Before are "" where the package is, or was, not from git.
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
	// After an error a list has no packages, which would look as if they were dropped.
	if s.checkFolders(t, &plan.Findings); plan.Has(api.Error) {
		return plan, nil
	}
	packages, err := s.Packages(ctx, t.selected, func(folder string) Record { return t.records[folder] }, &plan.Findings)
	if err != nil || plan.Has(api.Error) {
		return plan, exit.Failure(err)
	}
	plan.compare(t, selection, slices.Concat(packages...))
	return plan, nil
}

// checkFolders keeps a package from its own source, and from the folder of one that is not selected.
func (s Sync) checkFolders(t *tree, findings *api.Findings) {
	others := byFolder(t.others)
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

func (plan *Plan) compare(t *tree, selection krmfile.Selection, packages []*Package) {
	ours, wanted := map[string]bool{}, map[string]bool{}
	spellings := names.Spellings{}
	for _, p := range packages {
		plan.Outcomes = append(plan.Outcomes, &Outcome{Folder: p.Folder, Commit: p.Commit, Before: t.records[p.Folder].commit, Write: map[string][]byte{}})
		for _, file := range p.Files {
			wanted[p.Target(file)] = true
			if own, other := spellings.Add(p.Target(file)); own != "" {
				plan.Errorf(p.Origin.At("name"), "%s and %s are one where case is ignored; rename one", own, other)
			}
		}
	}
	plan.addDropped(t, selection)
	for _, o := range plan.Outcomes {
		for _, file := range t.records[o.Folder].Files {
			if ours[file] = true; !wanted[file] && obstacle(t.fsys, file, nil) == "" {
				if info, err := fs.Lstat(t.fsys, file); err == nil && info.Mode().IsRegular() {
					o.Remove = append(o.Remove, file)
				}
			}
		}
	}
	for i, p := range packages {
		plan.addWrites(t.fsys, p, plan.Outcomes[i], ours)
	}
}

// addDropped finds the packages that a selected file has listed, and nobody does now.
func (plan *Plan) addDropped(t *tree, selection krmfile.Selection) {
	listed := byFolder(slices.Concat(t.selected, t.others))
	for _, folder := range slices.Sorted(maps.Keys(t.records)) {
		switch r := t.records[folder]; {
		case r.Files == nil || r.copied || listed[folder] != nil || !selection.Holds(r.by):
		case slices.ContainsFunc(t.selected, func(list *api.ClusterPackages) bool { return list.Origin.File == r.by }):
			plan.Outcomes = append(plan.Outcomes, &Outcome{Folder: folder, Dropped: true})
		default:
			plan.Warnf(api.Origin{File: path.Join(folder, kptfile)}, "%s had this package synced, and holds no ClusterPackages now; list the package again, or delete its folder", r.by)
		}
	}
}

func (plan *Plan) addWrites(fsys fs.FS, p *Package, o *Outcome, ours map[string]bool) {
	for _, file := range p.Files {
		target := p.Target(file)
		data, err := file.Bytes()
		if err != nil {
			plan.Errorf(p.Origin, "%s: %v", target, err)
			return
		}
		if blocked := obstacle(fsys, target, ours); blocked != "" {
			plan.Errorf(p.Origin, "%s is in the way of %s: sync writes only plain files in plain folders, and follows no link; move it away", blocked, target)
			return
		}
		switch old, err := fs.ReadFile(fsys, target); {
		case err == nil && bytes.Equal(old, data):
		case err == nil && !ours[target]:
			plan.Errorf(p.Origin, "%s exists, and %s/Kptfile does not record it as synced; move it away, or delete it to have it replaced", target, p.Folder)
		default:
			o.Write[target] = data
		}
	}
}

// obstacle returns what keeps a path from being a plain file in plain folders,
// or "". A file among leaving makes way for a folder.
func obstacle(fsys fs.FS, file string, leaving map[string]bool) string {
	var here string
	for part := range strings.SplitSeq(file, "/") {
		here = path.Join(here, part)
		switch info, err := fs.Lstat(fsys, here); {
		case errors.Is(err, fs.ErrNotExist), err == nil && info.Mode().IsRegular() && (here == file || leaving[here]):
			return ""
		case err != nil || !info.IsDir():
			return here
		}
	}
	return file
}

// Writer changes the files of a source tree.
type Writer interface {
	Write(file string, data []byte) error
	// Remove deletes a file, or a folder if that is empty.
	Remove(file string) error
}

// Apply makes the changes. A Kptfile is written before its files and removed
// after them, so that a run that is cut off leaves none without a record.
func (plan *Plan) Apply(w Writer) error {
	for _, o := range plan.Outcomes {
		for _, file := range slices.Backward(o.recordFirst(o.Remove)) {
			if err := w.Remove(file); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
			for folder := path.Dir(file); folder != "." && w.Remove(folder) == nil; {
				folder = path.Dir(folder)
			}
		}
	}
	for _, o := range plan.Outcomes {
		for _, file := range o.recordFirst(slices.Sorted(maps.Keys(o.Write))) {
			if err := w.Write(file, o.Write[file]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (o *Outcome) recordFirst(files []string) []string {
	i := slices.Index(files, path.Join(o.Folder, kptfile))
	if i < 0 {
		return files
	}
	return slices.Concat(files[i:i+1], files[:i], files[i+1:])
}
