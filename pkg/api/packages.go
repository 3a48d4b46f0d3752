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

// ClusterPackages lists the packages that sync vendors, in the format of SEEK's kpt functions.
type ClusterPackages struct {
	Origin    Origin     `yaml:"-"`
	BaseDir   string     `yaml:"baseDir"`
	Variables Variables  `yaml:"variables"`
	Packages  []*Package `yaml:"packages"`
}

// Package is one entry of a ClusterPackages. After parsing it has Git or Local, and not both.
type Package struct {
	Origin Origin        `yaml:"-"`
	Name   string        `yaml:"name" is:"required"`
	Git    *GitPackage   `yaml:"git"`
	Local  *LocalPackage `yaml:"local"`
	// Variables start, after parsing, with those under Git.
	Variables Variables `yaml:"variables"`
	// Folder is BaseDir joined with Name.
	Folder string `yaml:"-"`
}

// GitPackage is a folder of a repository. An empty Ref is the default branch.
type GitPackage struct {
	Repo      string    `yaml:"repo"`
	Directory string    `yaml:"directory"`
	Ref       string    `yaml:"ref"`
	Commit    string    `yaml:"commit"`
	Variables Variables `yaml:"variables"`
}

// LocalPackage is a folder on disk.
type LocalPackage struct {
	Directory string `yaml:"directory"`
}

// IsClusterPackages reports whether a document is, or is meant to be, a ClusterPackages.
func IsClusterPackages(root *yaml.Node) bool {
	apiVersion := node.Text(root, "apiVersion")
	return node.Text(root, "kind") == "ClusterPackages" && (apiVersion == "" || strings.Contains(apiVersion, "seek"))
}

// ParseClusterPackages reads and checks a ClusterPackages. After an error it has no packages.
func ParseClusterPackages(file string, root *yaml.Node, findings *Findings) *ClusterPackages {
	var own Findings
	defer func() { *findings = append(*findings, own...) }()
	at, ok := document(file, root, &own)
	if !ok {
		return &ClusterPackages{Origin: at}
	}
	var parsed struct {
		APIVersion string          `yaml:"apiVersion"`
		Kind       string          `yaml:"kind"`
		Metadata   *yaml.Node      `yaml:"metadata"`
		Spec       ClusterPackages `yaml:"spec" is:"required"`
	}
	decoder{Findings: &own, inherited: true}.decode(at, &parsed)
	if parsed.APIVersion != packagesAPIVersion {
		own.Errorf(at.At("apiVersion"), "unknown apiVersion %q; write %s", parsed.APIVersion, packagesAPIVersion)
	}
	c := &parsed.Spec
	if c.BaseDir = path.Clean(c.BaseDir); !staysInside(c.BaseDir) {
		own.Errorf(c.Origin.At("baseDir"), "%s is outside the source tree; give a path from its root, without .. or .git", c.BaseDir)
	}
	for _, p := range c.Packages {
		p.check(&own)
		p.Folder = path.Join(c.BaseDir, p.Name)
	}
	if own.Has(Error) {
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
		if p.Git.Directory = path.Clean(strings.TrimLeft(p.Git.Directory, "/")); !staysInside(p.Git.Directory) {
			findings.Errorf(p.Origin.At("git", "directory"), "%s is outside the repository; give a path from its root", p.Git.Directory)
		}
		if p.Git.Commit != "" && p.Git.Commit != p.Git.Ref {
			findings.Warnf(p.Origin.At("git", "commit"), "commit has no effect; to take that commit, give it as ref")
		}
	}
}

func staysInside(file string) bool {
	isGit := func(part string) bool { return strings.EqualFold(part, ".git") }
	return filepath.IsLocal(file) && !slices.ContainsFunc(strings.Split(file, "/"), isGit)
}
