// Package layout defines the output tree: where each object goes, and what the
// tree records about itself. Users have such trees in git, so what this package
// writes must stay readable.
package layout

import (
	"path"
	"strings"

	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// The top folders of the output.
const (
	Clusters     = "clusters"
	Environments = "environments"
	Manifests    = "manifests"
	Machines     = "machines"
)

// StandaloneFolder returns the folder of what a function makes outside any environment.
func StandaloneFolder(function string) string { return path.Join(Manifests, function) }

// IsStandalone reports whether a file is in such a folder.
func IsStandalone(file string) bool { return path.Dir(path.Dir(file)) == Manifests }

// LockFolder returns the folder of a source tree's locks, where they live in the output.
func LockFolder(tree string) string { return path.Join("locks", tree) }

// Placeholder is the one file of a folder that has no objects: git keeps no
// empty folder, and Flux fails on one that is absent.
const Placeholder = "kustomization.yaml"

// Holds reports whether a path is in one of the output's top folders.
func Holds(file string) bool {
	top, _, nested := strings.Cut(file, "/")
	return nested && (top == Clusters || top == Environments || top == Manifests || top == Machines)
}

// Folder returns the folder of a place's objects.
func Folder(p krm.Place) string {
	return path.Join(Environments, p.Environment, p.Config, p.Account, string(p.Stage))
}

// PlaceOf returns the place whose folder holds a file.
func PlaceOf(file string) (krm.Place, bool) {
	parts := strings.SplitN(file, "/", 6)
	if len(parts) < 6 || parts[0] != Environments {
		return krm.Place{}, false
	}
	return krm.Place{Environment: parts[1], Config: parts[2], Account: parts[3], Stage: krm.Stage(parts[4])}, true
}

// MachineFolder returns the folder of a place's files for machines.
func MachineFolder(p krm.Place) string {
	return path.Join(Machines, p.Account, p.Config, p.Environment)
}

// MachinePlaceOf returns the place whose MachineFolder holds a file, and its name there.
func MachinePlaceOf(file string) (place krm.Place, name string, ok bool) {
	parts := strings.SplitN(file, "/", 5)
	if len(parts) < 5 || parts[0] != Machines {
		return place, "", false
	}
	return krm.Place{Account: parts[1], Config: parts[2], Environment: parts[3]}, parts[4], true
}

// ClusterFile returns the file that holds the Flux Kustomizations of a place's stages.
func ClusterFile(p krm.Place) string {
	return path.Join(Clusters, p.Account, p.Config+"-"+p.Environment+".yaml")
}

// KustomizationName returns the name of the Flux Kustomization that applies a place.
func KustomizationName(p krm.Place) string {
	name := p.Config + "-" + p.Environment
	if p.Stage != krm.Deploy {
		name += "-" + string(p.Stage)
	}
	return names.TruncateUnique(names.Clean(name), names.MaxLabel)
}

func safeInFile(s string) string {
	return strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' || r == '.' {
			return r
		}
		return '-'
	}, s)
}

// FileName returns an object's file name. Different objects get different
// names, also on a file system that ignores case.
func FileName(id kube.ID) string {
	kind := strings.ToLower(id.Kind)
	if !kube.BuiltIn(id.Group) && !strings.HasSuffix(id.Group, ".toolkit.fluxcd.io") {
		kind += "." + id.Group
	}
	name := id.Name
	if safeInFile(name) != name {
		name = safeInFile(strings.ToLower(name)) + "-" + names.Digest(name)
	}
	if id.Namespace != "" {
		name = id.Namespace + "_" + name
	}
	return names.TruncateUnique(safeInFile(kind)+"_"+name, 150) + ".yaml"
}
