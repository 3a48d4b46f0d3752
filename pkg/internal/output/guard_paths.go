package output

import (
	"path"
	"slices"
	"strings"

	"github.com/keelson-fn/keelson/pkg/internal/base/names"
)

// checkPaths refuses to write over a file that this run does not own, or to make two paths that differ only in case.
func (p *planner) checkPaths() {
	if len(p.differing) == 0 && len(p.old) == len(p.Files) {
		return // the output stays as it is
	}
	// A file that is about to be deleted counts too: where case is ignored, deleting it would delete its successor.
	spellings := names.Spellings{}
	// These are the previous output's files that this run does not write.
	notFresh := slices.DeleteFunc(slices.Clone(p.differing), func(file string) bool { return p.fresh[file] != nil })
	for _, file := range notFresh {
		spellings.Add(file)
	}
	for _, f := range p.Files {
		if _, there := p.previous[f.Path]; there {
			spellings.Add(f.Path)
		}
	}
	folders := map[string]*File{}
	last := ""
	for _, f := range p.Files {
		folder := f.Path[:max(0, strings.LastIndexByte(f.Path, '/'))]
		checked := f.Path
		if f.IsObject() && len(notFresh) == 0 {
			checked = folder // only the folder can differ in case, since the names of objects' files are in lower case
		}
		if checked != last {
			p.checkSpelling(f, checked, spellings)
			last = checked
		}
		if len(notFresh) > 0 {
			folders[folder] = f
		}
		if len(p.previous) > 0 && p.old[f.Path] == nil {
			p.checkFree(f)
		}
	}
	for _, file := range notFresh {
		beside := folders[path.Dir(file)]
		isYAML := path.Ext(file) == ".yaml" || path.Ext(file) == ".yml"
		if beside != nil && beside.Place.Stage != "" && isYAML && p.old[file] == nil {
			p.Findings.Warnf(beside.unit.Config.Origin, "keelson did not generate %s, yet Flux applies that folder; move it into the config, or delete it", file)
		}
	}
}

// checkSpelling refuses a file's path, or its folder's, that differs from a known one only in case.
func (p *planner) checkSpelling(f *File, fileOrFolder string, known names.Spellings) {
	if own, other := known.Add(fileOrFolder); own == f.Path {
		p.refuse(f.Place.Config, f.origin, "%s and %s are one file where case is ignored; rename one", own, other)
	} else if own != "" {
		p.refuse(f.Place.Config, f.unit.Config.Origin, "%s and %s are one folder where case is ignored; spell both alike, or rename one", own, other)
	}
}

// checkFree refuses a new file if the previous output has a file at its path, or in place of a folder above it.
func (p *planner) checkFree(f *File) {
	for file := f.Path; file != "."; file = path.Dir(file) {
		data, exists := p.previous[file]
		if !exists {
			continue
		}
		switch other := p.previous.recognise(file); {
		case data == nil:
			p.refuse(f.Place.Config, f.unit.Config.Origin, "%s in the output is a symbolic link, which keelson does not write through; remove it", file)
		case other == nil:
			p.refuse(f.Place.Config, f.unit.Config.Origin, "%s is in the output, and keelson did not generate it; move it away", file)
		default:
			p.refuse(f.Place.Config, f.unit.Config.Origin, "this would overwrite %s; rename one of the configs, or delete that file if it is no longer rendered from there", other.describe())
		}
	}
}
