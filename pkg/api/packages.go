package api

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

const packagesAPIVersion = "kpt.seek.com/v1alpha1"

// ClusterPackages lists the packages that the function sync copies into the source tree. The format is
// that of SEEK's kpt functions.
type ClusterPackages struct {
	Origin Origin `yaml:"-"`
	// BaseDir is the folder that the packages go into, from the root of the source tree.
	BaseDir string `yaml:"baseDir"`
	// Variables apply to every package.
	Variables Variables  `yaml:"variables"`
	Packages  []*Package `yaml:"packages"`
}

// Package is one entry of a ClusterPackages. After parsing it has Git or Local, and not both.
type Package struct {
	Origin Origin        `yaml:"-"`
	Name   string        `yaml:"name" is:"required"`
	Git    *GitPackage   `yaml:"git"`
	Local  *LocalPackage `yaml:"local"`
	// Variables apply to this package. Parsing puts those of Git in front of them.
	Variables Variables `yaml:"variables"`
	// Folder is BaseDir joined with Name.
	Folder string `yaml:"-"`
}

// GitPackage is a folder of a git repository.
type GitPackage struct {
	Repo      string `yaml:"repo"`
	Directory string `yaml:"directory"`
	// Ref is a branch, a tag or a commit. An empty Ref is the default branch.
	Ref string `yaml:"ref"`
	// Commit has no effect. It is read only to warn if it differs from Ref.
	Commit    string    `yaml:"commit"`
	Variables Variables `yaml:"variables"`
}

// LocalPackage is a folder of the source tree.
type LocalPackage struct {
	Directory string `yaml:"directory"`
}

// IsClusterPackages reports whether a document is meant to be a ClusterPackages, even if its
// apiVersion is missing or slightly wrong.
func IsClusterPackages(root *yaml.Node) bool {
	apiVersion := node.Text(root, "apiVersion")
	return node.Text(root, "kind") == "ClusterPackages" && (apiVersion == "" || strings.Contains(apiVersion, "seek"))
}

// ParseClusterPackages reads and checks a ClusterPackages. After an error it has no packages.
func ParseClusterPackages(file string, root *yaml.Node, findings *Findings) *ClusterPackages {
	var added Findings // kept apart, so that the caller's earlier errors do not count as this document's
	defer func() { *findings = append(*findings, added...) }()
	at, ok := expandDocument(file, root, &added)
	if !ok {
		return &ClusterPackages{Origin: at}
	}
	var parsed struct {
		APIVersion string          `yaml:"apiVersion"`
		Kind       string          `yaml:"kind"`
		Metadata   *yaml.Node      `yaml:"metadata"`
		Spec       ClusterPackages `yaml:"spec" is:"required"`
	}
	decoder{Findings: &added, tolerant: true}.decode(at, &parsed)
	if parsed.APIVersion != packagesAPIVersion {
		added.Errorf(at.At("apiVersion"), "unknown apiVersion %q; write %s", parsed.APIVersion, packagesAPIVersion)
	}
	c := &parsed.Spec
	c.BaseDir = path.Clean(c.BaseDir)
	if !staysInside(c.BaseDir) {
		added.Errorf(c.Origin.At("baseDir"), "%s is outside the source tree; give a path from its root, without .. or .git", c.BaseDir)
	}
	for _, p := range c.Packages {
		p.check(&added)
		p.Folder = path.Join(c.BaseDir, p.Name)
	}
	if added.Has(Error) {
		return &ClusterPackages{Origin: at}
	}
	return c
}

func (p *Package) check(findings *Findings) {
	if p.Name != "" && (!staysInside(p.Name) || path.Clean(p.Name) == ".") {
		findings.Errorf(p.Origin.At("name"), "%s is not a folder below baseDir; give a name without .. or .git", p.Name)
	}
	if p.Git != nil {
		p.Variables = slices.Concat(p.Git.Variables, p.Variables)
	}
	switch {
	case p.Local != nil && p.Local.Directory != "":
		if p.Git != nil && p.Git.Repo != "" {
			findings.Notef(p.Origin.At("local"), "%s comes from this folder, and not from git", p.Name)
		}
		p.Git = nil
	case p.Git == nil || p.Git.Repo == "":
		findings.Errorf(p.Origin, "this package has no source; add git.repo or local.directory")
	default:
		p.Local = nil
		p.Git.Directory = path.Clean(strings.TrimLeft(p.Git.Directory, "/"))
		if !staysInside(p.Git.Directory) {
			findings.Errorf(p.Origin.At("git", "directory"), "%s is outside the repository; give a path from its root", p.Git.Directory)
		}
		if p.Git.Commit != "" && p.Git.Commit != p.Git.Ref {
			findings.Warnf(p.Origin.At("git", "commit"), "commit has no effect; to take that commit, give it as ref")
		}
	}
}

// staysInside reports whether a relative path stays below its starting folder, and out of any .git folder.
func staysInside(file string) bool {
	isGit := func(part string) bool { return strings.EqualFold(part, ".git") }
	return filepath.IsLocal(file) && !slices.ContainsFunc(strings.Split(file, "/"), isGit)
}
