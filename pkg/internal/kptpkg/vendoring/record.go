package vendoring

import (
	"cmp"
	"io/fs"
	"path"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/model/krmfile"
	"github.com/keelson-fn/keelson/pkg/internal/remote/git"
)

const (
	annotationBy    = "keelson.dev/synced-by"
	annotationTo    = "keelson.dev/synced-to"
	annotationFiles = "keelson.dev/synced-files"
	// A Kptfile of kpt 0.x has no upstreamLock.
	annotationCommit = "keelson.dev/synced-commit"
)

// Record is what a package's Kptfile says of the last sync. It is zero for a
// package that sync did not write.
type Record struct {
	// Files are those that sync wrote, from the tree's root.
	Files []string

	by                string // the file of the ClusterPackages
	copied            bool   // sync wrote it to another folder
	repo, ref, commit string
}

// ReadRecord reads the root of the Kptfile in a folder, which may be nil.
func ReadRecord(folder string, root *yaml.Node) Record {
	var r Record
	for file := range strings.SplitSeq(kube.Annotation(root, annotationFiles), "\n") {
		// The list may have been edited, and what it names gets deleted.
		if fs.ValidPath(file) && krmfile.IsKRMFile(file) {
			r.Files = append(r.Files, path.Join(folder, file))
		}
	}
	if r.Files != nil {
		lock := node.Get(root, "upstreamLock", "git")
		r.by, r.copied = kube.Annotation(root, annotationBy), kube.Annotation(root, annotationTo) != folder
		r.repo, r.ref, r.commit = node.Text(lock, "repo"), node.Text(lock, "ref"), node.Text(lock, "commit")
	}
	return r
}

// commitOf returns the recorded commit, or "" if the repository or the ref has changed.
func (r Record) commitOf(origin *api.GitPackage) string {
	if r.repo != origin.Repo || r.ref != refOf(origin) || !git.IsHash(r.commit) {
		return ""
	}
	return r.commit
}

func refOf(git *api.GitPackage) string { return cmp.Or(git.Ref, "HEAD") }

// record writes the package's Record, in place of any that its source had.
func (p *Package) record(oldKpt bool) {
	var root *yaml.Node
	var files strings.Builder
	for _, file := range p.Files {
		files.WriteString(file.Path + "\n")
		if path.Base(file.Path) == kptfile {
			kube.DeleteMetadata(file.Documents[0].Content[0], "annotations", annotationBy, annotationTo, annotationFiles, annotationCommit)
		}
		if file.Path == kptfile {
			root = file.Documents[0].Content[0]
		}
	}
	if oldKpt {
		if p.Git != nil && p.Git.Ref != p.Commit {
			kube.SetAnnotation(root, annotationCommit, p.Commit)
		}
		return
	}
	kube.SetAnnotation(root, annotationBy, p.Origin.File)
	kube.SetAnnotation(root, annotationTo, p.Folder)
	kube.SetAnnotation(root, annotationFiles, files.String())
	node.Delete(root, "upstream")
	node.Delete(root, "upstreamLock")
	if p.Git != nil {
		git := []any{"repo", p.Git.Repo, "directory", path.Join("/", p.Git.Directory), "ref", refOf(p.Git)}
		node.Set(root, node.Map("type", "git", "git", node.Map(git...)), "upstream")
		node.Set(root, node.Map("type", "git", "git", node.Map(append(git, "commit", p.Commit)...)), "upstreamLock")
	}
}
