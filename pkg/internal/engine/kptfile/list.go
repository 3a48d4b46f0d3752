package kptfile

import (
	"context"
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

// listed is an item of the package, with what it stands for in the work.
type listed struct {
	resourcelist.Item
	// unit is nil for a document of a source file.
	unit *krm.Unit
	// object is nil for such a document, and for the unit's lock.
	object *krm.Object
}

// listPackage returns the package as kpt would have it at this step, without the previous output.
func listPackage(work *engine.Work) []listed {
	entries := sourceEntries(work)
	indexes := map[string]int{}
	add := func(u *krm.Unit, o *krm.Object, root *yaml.Node, file string) {
		entries = append(entries, listed{resourcelist.Placed(root, file, indexes[file]), u, o})
		indexes[file]++
	}
	for _, u := range work.AllUnits() {
		if u.Has(api.Error) {
			continue // its objects will not be written, so they must not make the step fail for the other units
		}
		if u.Lock != nil {
			root, err := u.Lock.Node() // the lock may have changed since its file was read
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
				entries = append(entries, listed{packed, u, o})
				if err != nil {
					work.Findings.Errorf(o.Origin, "%v", err)
				}
			}
		}
	}
	return entries
}

// sourceEntries returns the documents of the source files. It leaves out locks, and the files
// that are not all KRM, which the command reads and kpt does not.
func sourceEntries(work *engine.Work) []listed {
	var entries []listed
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
				root = expanded // through an alias, an annotation would land in another object too
			}
			entries = append(entries, listed{Item: resourcelist.Placed(root, file, i)})
		}
	})
	return entries
}

// leaveOutHidden applies the selectors of emit or render: a config that they hide is left as it is in the output.
func (s step) leaveOutHidden(_ context.Context, work *engine.Work) error {
	hidden := slices.DeleteFunc(listPackage(work), func(e listed) bool { return s.takes(e.Root) })
	hiddenConfigs, neededFiles := map[string]bool{}, map[string]bool{}
	for _, e := range hidden {
		if id := kube.Identify(e.Root); id.Kind == api.KindConfig {
			hiddenConfigs[id.Name] = true
		}
	}
	for _, u := range work.Tree.Units() {
		for _, file := range source.DeployedFiles(u.Config) {
			neededFiles[file] = neededFiles[file] || !hiddenConfigs[u.Config.Name]
		}
	}
	for _, e := range hidden {
		id := kube.Identify(e.Root)
		isShared := krmfile.IsOurs(e.Root) && (id.Kind == api.KindPlatform || id.Kind == api.KindSealedCredential) || kube.FunctionFor(e.Root) != ""
		isNeededSource := e.unit == nil && (isShared || neededFiles[e.File])
		isOfShownConfig := e.unit != nil && e.unit.Config != nil && !hiddenConfigs[e.unit.Config.Name]
		if isNeededSource || isOfShownConfig {
			work.Findings.Errorf(s.Origin, "the selectors hide %s of %s, without which the output would be wrong; let %s see it", id, e.File, s.name)
			return nil
		}
	}
	work.Tree.LeaveOut(hiddenConfigs)
	return nil
}
