// Package vendoring turns ClusterPackages into files.
//
// [Sync.Packages] fetches the packages and applies their variables, and writes
// nothing. [Sync.Plan] does that for a source tree, and says which of its files
// to write and to remove. Each package's Kptfile holds its [Record].
package vendoring

import (
	"context"
	"io/fs"
	"maps"
	"path"
	"strconv"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/kptpkg/setters"
	"github.com/keelson-fn/keelson/pkg/internal/remote/git"
)

const kptfile = "Kptfile"

// Sync holds the settings of one sync.
type Sync struct {
	// Folder is where relative paths start, and FS is its content.
	Folder string
	FS     fs.FS
	Cache  git.Cache
	// KeyFile is an SSH key to offer before the usual ones. It may be empty.
	KeyFile string
	// Update resolves each ref anew, whatever commit is recorded.
	Update bool
	// OldKpt leaves each Kptfile in the form that it has, for kpt 0.x.
	OldKpt bool
}

// Package is a package with its variables applied.
type Package struct {
	*api.Package
	Commit string // "" for a local package
	Files  []*File
}

// Packages returns the packages of each list, in their order. previous gives the
// record in a folder. The error is a failure of a remote or of the cache.
func (s Sync) Packages(ctx context.Context, lists []*api.ClusterPackages, previous func(folder string) Record, findings *api.Findings) ([][]*Package, error) {
	upstreams, err := s.fetch(ctx, lists, previous, findings)
	if err != nil {
		return nil, err
	}
	result := make([][]*Package, len(lists))
	owners := map[string]*api.Package{}
	for i, list := range lists {
		used := map[string]bool{}
		complete := true
		for _, declared := range list.Packages {
			p := s.build(list, declared, upstreams[declared], used, findings)
			if p == nil {
				complete = false
				continue
			}
			result[i] = append(result[i], p)
			p.claimFiles(owners, findings)
		}
		if complete {
			warnUnused(list.Variables, used, "no package uses", findings)
		}
	}
	return result, nil
}

// build reads a package and applies its variables, or returns nil after an error. It adds the names that the package uses to used.
func (s Sync) build(list *api.ClusterPackages, declared *api.Package, from *upstream, used map[string]bool, findings *api.Findings) *Package {
	if from == nil {
		return nil
	}
	p := &Package{Package: declared, Commit: from.commit}
	var inPackage api.Findings
	p.Files = readPackage(from.files, &inPackage)
	if !inPackage.Has(api.Error) {
		usedHere := s.applyVariables(p, list.Variables, &inPackage)
		maps.Copy(used, usedHere)
		if !inPackage.Has(api.Error) {
			warnUnused(p.Variables, usedHere, "nothing in "+p.Name+" uses", findings)
		}
	}
	// The user may have no checkout of the package's files, so each finding points at the package's entry in the ClusterPackages.
	for _, f := range inPackage {
		position := path.Join(from.directory, f.Origin.File)
		if f.Origin.Line > 0 {
			position += ":" + strconv.Itoa(f.Origin.Line)
		}
		if f.Severity == api.Error {
			findings.Errorf(p.Origin, "%s: %s", position, f.Message)
		} else {
			findings.Warnf(p.Origin, "%s: %s", position, f.Message)
		}
	}
	if inPackage.Has(api.Error) {
		return nil
	}
	p.writeRecord(s.OldKpt)
	return p
}

// applyVariables applies the variables of the ClusterPackages and those of the package, which win.
func (s Sync) applyVariables(p *Package, clusterVariables api.Variables, findings *api.Findings) (used map[string]bool) {
	var documents []setters.Document
	for _, file := range p.Files {
		for _, document := range file.Documents {
			documents = append(documents, setters.Document{File: file.Path, Root: document.Content[0]})
		}
	}
	apply := setters.Vendor
	if s.OldKpt {
		apply = setters.Apply
	}
	used, problems := apply(documents, append(setterVariables(clusterVariables, "cluster-override"), setterVariables(p.Variables, "package-override")...))
	for _, problem := range problems {
		report := findings.Warnf
		if problem.Fatal {
			report = findings.Errorf
		}
		report(api.Origin{File: problem.File, Line: problem.Line}, "%s", problem.Message)
	}
	return used
}

func setterVariables(declared api.Variables, setBy string) []setters.Variable {
	var list []setters.Variable
	for _, v := range declared {
		isList := len(v.ListValues) > 0 || v.ListValues != nil && v.Value == ""
		list = append(list, setters.Variable{Name: v.Name, Value: v.Value, List: v.ListValues, IsList: isList, SetBy: setBy})
	}
	return list
}

func warnUnused(declared api.Variables, used map[string]bool, nobodyUses string, findings *api.Findings) {
	for _, v := range declared {
		if !used[v.Name] {
			findings.Warnf(v.Origin, "%s the variable %s; correct its name, or remove it", nobodyUses, v.Name)
		}
	}
}

// Target returns where one of the package's files goes.
func (p *Package) Target(file *File) string { return path.Join(p.Folder, file.Path) }

// claimFiles enters the package in owners for each of its files, and refuses a file that another package has too.
func (p *Package) claimFiles(owners map[string]*api.Package, findings *api.Findings) {
	for _, file := range p.Files {
		if other := owners[p.Target(file)]; other != nil {
			reportClash(p.Package, other, p.Target(file), findings)
			return
		}
		owners[p.Target(file)] = p.Package
	}
}

func reportClash(p, other *api.Package, target string, findings *api.Findings) {
	findings.Errorf(p.Origin.At("name"), "the package at %s writes %s too; give one of them another name or baseDir", other.Origin.Position(), target)
}
