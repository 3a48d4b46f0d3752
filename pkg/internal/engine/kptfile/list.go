package kptfile

import (
	"io/fs"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/files"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/engine"
	"github.com/keelson-fn/keelson/pkg/internal/engine/resourcelist"
	"github.com/keelson-fn/keelson/pkg/internal/model/krmfile"
	"github.com/keelson-fn/keelson/pkg/internal/source"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// entry is an item of the package, with what it stands for.
type entry struct {
	resourcelist.Item
	// unit is nil for a source file's document. With it, object is nil for its lock.
	unit   *krm.Unit
	object *krm.Object
}

// list returns the package as kpt would have it by now, less any earlier output.
func list(work *engine.Work) []entry {
	entries := sourceEntries(work)
	indexes := map[string]int{}
	add := func(u *krm.Unit, o *krm.Object, root *yaml.Node, file string) {
		entries = append(entries, entry{resourcelist.Placed(root, file, indexes[file]), u, o})
		indexes[file]++
	}
	for _, u := range work.All() {
		if u.Has(api.Error) {
			continue // it is not written, and must not keep the others from that
		}
		if u.Lock != nil {
			root, err := u.Lock.Node() // as it is now, which no file need be
			if err != nil {
				work.Findings.Errorf(u.Lock.Origin, "%v", err)
				continue
			}
			add(u, nil, root, source.LockFile(u.Config.Origin.File))
		}
		for i, o := range u.Objects {
			switch {
			case o.Path != "" && o.Withheld == "":
				add(u, o, node.Copy(o.Node), o.Path)
			case o.Path == "" && u.Config != nil:
				inFlight := *o
				inFlight.Node = node.Copy(o.Node)
				packed, err := resourcelist.Pack(&inFlight, i)
				if entries = append(entries, entry{packed, u, o}); err != nil {
					work.Findings.Errorf(o.Origin, "%v", err)
				}
			}
		}
	}
	return entries
}

// sourceEntries leaves out the files that are not all KRM, which the command reads and kpt does not.
func sourceEntries(work *engine.Work) []entry {
	var entries []entry
	krmfile.Walk(work.Tree.FS, ".", &work.Findings, func(file string, _ fs.DirEntry) {
		if !krmfile.IsKRMFile(file) || work.Tree.Skips(file) {
			return
		}
		data, _ := files.Read(work.Tree.FS, file) // reading the tree has reported what matters
		roots, _ := node.Parse(data)
		_, generated := krmfile.ReadHeader(node.UTF8(data))
		if generated || slices.ContainsFunc(roots, func(root *yaml.Node) bool {
			id := kube.Identify(root)
			return id.Kind == "" || id.Kind == api.KindLock || node.Text(root, "apiVersion") == ""
		}) {
			return
		}
		for i, root := range roots {
			if expanded, err := node.Expand(root); err == nil {
				root = expanded // or an annotation could land in another object too
			}
			entries = append(entries, entry{Item: resourcelist.Placed(root, file, i)})
		}
	})
	return entries
}

// narrow applies the selectors of emit or render: a config that they hide is left as it is in the output.
func narrow(s step, work *engine.Work) {
	hidden := slices.DeleteFunc(list(work), func(e entry) bool { return s.Takes(e.Root) })
	configs, needed := map[string]bool{}, map[string]bool{}
	for _, e := range hidden {
		if id := kube.Identify(e.Root); id.Kind == api.KindConfig {
			configs[id.Name] = true
		}
	}
	for _, u := range work.Units {
		for _, file := range source.DeployedFiles(u.Config) {
			needed[file] = needed[file] || !configs[u.Config.Name]
		}
	}
	for _, e := range hidden {
		id := kube.Identify(e.Root)
		isShared := krmfile.IsOurs(e.Root) && (id.Kind == api.KindPlatform || id.Kind == api.KindSealedCredential) || kube.FunctionFor(e.Root) != ""
		if e.unit == nil && (isShared || needed[e.File]) || e.unit != nil && e.unit.Config != nil && !configs[e.unit.Config.Name] {
			work.Findings.Errorf(s.Origin, "the selectors hide %s of %s, without which the output would be wrong; let %s see it", id, e.File, s.own)
			return
		}
	}
	work.LeaveOut(configs)
}
