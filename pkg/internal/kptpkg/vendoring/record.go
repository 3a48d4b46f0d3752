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
	annotationSyncedBy = "keelson.dev/synced-by"
	annotationSyncedTo = "keelson.dev/synced-to"
	annotationFiles    = "keelson.dev/synced-files"
	// annotationCommit holds the commit in a Kptfile of kpt 0.x, which has no upstreamLock.
	annotationCommit = "keelson.dev/synced-commit"
)

// Record is what a package's Kptfile says of the last sync. It is zero for a
// package that sync did not write.
type Record struct {
	// Files are the files that sync wrote, as paths from the root of the source tree.
	Files []string

	listedIn          string // the file of the ClusterPackages that listed the package
	copied            bool   // whether sync wrote the package to another folder, from which someone copied or moved it
	repo, ref, commit string
}

// ReadRecord reads the record from the Kptfile of a folder. root is the Kptfile's root node, and may be nil.
func ReadRecord(folder string, root *yaml.Node) Record {
	var r Record
	for file := range strings.SplitSeq(kube.Annotation(root, annotationFiles), "\n") {
		// Someone may have edited the list, and sync deletes the files in it, so each path is checked.
		if fs.ValidPath(file) && krmfile.IsKRMFile(file) {
			r.Files = append(r.Files, path.Join(folder, file))
		}
	}
	if r.Files != nil {
		lock := node.Get(root, "upstreamLock", "git")
		r.listedIn = kube.Annotation(root, annotationSyncedBy)
		r.copied = kube.Annotation(root, annotationSyncedTo) != folder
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

func refOf(origin *api.GitPackage) string { return cmp.Or(origin.Ref, "HEAD") }

// writeRecord writes the package's Record into its Kptfile, and removes any records that came with the upstream files.
func (p *Package) writeRecord(oldKpt bool) {
	var root *yaml.Node
	var files strings.Builder
	for _, file := range p.Files {
		files.WriteString(file.Path + "\n")
		if path.Base(file.Path) == kptfile {
			kube.DeleteMetadata(file.Documents[0].Content[0], "annotations", annotationSyncedBy, annotationSyncedTo, annotationFiles, annotationCommit)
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
	kube.SetAnnotation(root, annotationSyncedBy, p.Origin.File)
	kube.SetAnnotation(root, annotationSyncedTo, p.Folder)
	kube.SetAnnotation(root, annotationFiles, files.String())
	node.Delete(root, "upstream")
	node.Delete(root, "upstreamLock")
	if p.Git != nil {
		fields := []any{"repo", p.Git.Repo, "directory", path.Join("/", p.Git.Directory), "ref", refOf(p.Git)}
		node.Set(root, node.Map("type", "git", "git", node.Map(fields...)), "upstream")
		node.Set(root, node.Map("type", "git", "git", node.Map(append(fields, "commit", p.Commit)...)), "upstreamLock")
	}
}
