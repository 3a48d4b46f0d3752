// Package sync replaces each ClusterPackages by the objects of its packages.
package sync

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/kio/kioutil"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/kptpkg/vendoring"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// New returns the function, for a host to run alone, and the keys of its options.
// The function reads local packages from folder, and the others from their git remotes.
func New(folder string) (f krm.Func, options []string) {
	return func(ctx context.Context, u *krm.Unit) error {
		absolute, err := filepath.Abs(folder)
		if err != nil {
			return err
		}
		root, err := os.OpenRoot(absolute)
		if err != nil {
			return err
		}
		defer root.Close()
		s := vendoring.Sync{Folder: absolute, FS: root.FS()}
		configure(&s, u.Shared.Options, &u.Findings)
		return run(ctx, s, u)
	}, slices.Clone(optionKeys)
}

func run(ctx context.Context, s vendoring.Sync, u *krm.Unit) error {
	var lists []*api.ClusterPackages
	records := map[string]vendoring.Record{}
	for _, o := range u.Objects {
		if api.IsClusterPackages(o.Node) {
			lists = append(lists, api.ParseClusterPackages(o.Origin.File, node.WithoutLines(o.Node), &u.Findings))
			// Only kpt 1 sets this annotation, and kpt 1 cannot read the form of Kptfile that kpt 0.x expects.
			s.OldKpt = kube.Annotation(o.Node, kioutil.PathAnnotation) == ""
		} else if folder := path.Dir(o.Origin.File); path.Base(o.Origin.File) == "Kptfile" {
			records[folder] = vendoring.ReadRecord(folder, o.Node)
		}
	}
	if u.Has(api.Error) {
		return nil
	}
	packages, err := s.Packages(ctx, lists, func(folder string) vendoring.Record { return records[folder] }, &u.Findings)
	if err != nil || u.Has(api.Error) {
		return err
	}
	syncedBefore := map[string]bool{}                // the files that the last sync wrote, which are replaced
	packageByFile := map[string]*vendoring.Package{} // the package that writes each file in this sync
	for _, p := range slices.Concat(packages...) {
		for _, file := range records[p.Folder].Files {
			syncedBefore[file] = true
		}
		for _, file := range p.Files {
			packageByFile[p.Target(file)] = p
		}
	}
	var result []*krm.Object
	for _, o := range u.Objects {
		switch p := packageByFile[o.Origin.File]; {
		case api.IsClusterPackages(o.Node):
			// packages has one entry for each ClusterPackages, in the order of the input.
			for _, p := range packages[0] {
				result = append(result, packageObjects(p, s.OldKpt)...)
			}
			packages = packages[1:]
		case syncedBefore[o.Origin.File]:
		case p != nil:
			u.Errorf(p.Origin, "the input has %s already, and no record that sync wrote it; leave it out of the input, or choose another baseDir", o.Origin.File)
		default:
			result = append(result, o)
		}
	}
	u.Objects = result
	return nil
}

// packageObjects returns a package's documents, each annotated with its file and its index in that file.
func packageObjects(p *vendoring.Package, oldKpt bool) []*krm.Object {
	var all []*krm.Object
	for _, file := range p.Files {
		file.SecureBlocks() // The host prints the documents, so there is no chance to check the result.
		for i, document := range file.Documents {
			root := withComments(document)
			annotate := func(key, value string) {
				kube.SetAnnotation(root, strings.TrimPrefix(key, "internal."), value)
				if !oldKpt {
					kube.SetAnnotation(root, key, value)
				}
			}
			annotate(kioutil.PathAnnotation, p.Target(file))
			if len(file.Documents) > 1 || !oldKpt {
				annotate(kioutil.IndexAnnotation, strconv.Itoa(i))
			}
			all = append(all, &krm.Object{Node: root, Origin: api.Origin{File: p.Target(file)}})
		}
	}
	return all
}

// withComments moves a document's own comments onto its root and returns the root, as a ResourceList holds only roots.
func withComments(document *yaml.Node) *yaml.Node {
	root := document.Content[0]
	first, last := root.Content[0], root.Content[len(root.Content)-2]
	first.HeadComment = strings.TrimSpace(document.HeadComment + "\n" + first.HeadComment)
	last.FootComment = strings.TrimSpace(last.FootComment + "\n" + document.FootComment)
	return root
}
