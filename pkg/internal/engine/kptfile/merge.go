package kptfile

import (
	"context"
	"io/fs"
	"maps"
	"path"
	"slices"
	"testing/fstest"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/engine"
	"github.com/keelson-fn/keelson/pkg/internal/engine/resourcelist"
	"github.com/keelson-fn/keelson/pkg/internal/model/manifest"
	"github.com/keelson-fn/keelson/pkg/internal/output/layout"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// merger takes what a step has returned back into the work.
type merger struct {
	step
	work *engine.Work
}

// position is how a function's output is matched with its input.
type position struct {
	file  string
	index int
}

// merge compares what the step was handed with what it has returned. Objects go back to their
// units, and edits of source files make the tree be read again.
func (m merger) merge(ctx context.Context, input []listed, output []resourcelist.Item) error {
	sent := map[position]listed{}
	sentObjects := map[*krm.Object]bool{}
	// These have the documents of each source file, before and after the step.
	before, after := map[string][]*yaml.Node{}, map[string][]*yaml.Node{}
	for _, e := range input {
		sent[position{e.File, e.Index()}] = e
		if e.object != nil {
			sentObjects[e.object] = true
		}
		if e.unit == nil {
			before[e.File] = append(before[e.File], e.Plain())
		}
	}
	places := map[krm.Place]bool{}
	for _, u := range m.work.AllUnits() {
		for _, o := range u.Objects {
			places[o.Place] = true
		}
		// Those that the step has kept come back below.
		u.Objects = slices.DeleteFunc(u.Objects, func(o *krm.Object) bool {
			return sentObjects[o] || before[o.Origin.File] != nil && m.expands(u, o)
		})
	}
	resourcelist.Sort(output)
	for _, item := range output {
		was := sent[position{item.File, item.Index()}]
		switch {
		case was.object != nil && sameMeaning(was.Plain(), item.Plain()):
			was.unit.Objects = append(was.unit.Objects, was.object) // the original has its line numbers and its spelling
		case was.unit != nil && was.object == nil:
			if !sameMeaning(node.Get(was.Root, "spec"), node.Get(item.Root, "spec")) {
				m.work.Findings.Errorf(m.Origin, "%s changes the lock %s, which only Keelson may; exclude the kind %s from this step", m.step, item.File, api.KindLock)
			}
		case m.takeObject(item, was, places):
		case !fs.ValidPath(item.File) || item.File == ".":
			m.work.Findings.Errorf(m.Origin, "%s puts %s at %q, which is outside the package", m.step, kube.Identify(item.Root), item.File)
		default:
			after[item.File] = append(after[item.File], item.Plain())
			// Before any object is made, a new file is an input for later steps.
			if len(sentObjects) > 0 && before[item.File] == nil {
				m.work.Findings.Warnf(m.Origin, "%s makes %s, which is in no environment's folder, and so not in the output", m.step, item.File)
			}
		}
	}
	for _, u := range m.work.Tree.Units() {
		dropPlaceholders(u)
	}
	return m.editSources(ctx, before, after)
}

func sameMeaning(a, b *yaml.Node) bool {
	if a == nil || b == nil {
		return a == b
	}
	a, errA := node.ExpandShared(a)
	b, errB := node.ExpandShared(b)
	return errA == nil && errB == nil && node.Hash(a) == node.Hash(b)
}

// takeObject adds a new or changed object to its unit. It reports false for an item that is a source file's document.
// places has the places that exist, since a step may add an object only to one of those.
func (m merger) takeObject(item resourcelist.Item, was listed, places map[krm.Place]bool) bool {
	o, inProgress, err := resourcelist.Unpack(item)
	place, inEnvironment := layout.PlaceOf(item.File)
	owner := was.unit
	switch {
	case err != nil:
		m.work.Findings.Errorf(m.Origin, "%v", err)
		return true
	case inProgress:
		owner = m.work.Unit(o.Place.Config)
	case was.object != nil && was.object.Path == "":
		m.work.Findings.Errorf(m.Origin, "%s has dropped the annotation keelson.dev/work from %s; it must pass unchanged", m.step, kube.Identify(item.Root))
		return true
	case was.object != nil:
		o = was.object.With(nil)
	case inEnvironment && places[place]:
		owner, o = m.work.Unit(place.Config), &krm.Object{Place: place, Origin: m.Origin, Path: path.Join(layout.Folder(place), path.Base(item.File))}
	case m.standaloneOf(item) != nil:
		owner, o = m.standaloneOf(item), &krm.Object{Origin: m.Origin, Path: item.File}
	default:
		return false
	}
	if owner == nil {
		m.work.Findings.Errorf(m.Origin, "%s has made %s for a config that does not exist", m.step, kube.Identify(item.Root))
		return true
	}
	if !inProgress {
		parsed, ok := api.ParseManifest(item.File, item.Plain(), &owner.Findings)
		if !ok {
			return true
		}
		o.Node = parsed.Node
	}
	if o.Node != nil {
		manifest.CheckMetadata(&owner.Findings, m.Origin, o.Node)
		if !manifest.CheckKindAndName(&owner.Findings, m.Origin, o.Node) {
			return true
		}
	}
	if !inProgress && (was.object == nil || path.Base(o.Path) == layout.FileName(kube.Identify(was.Root))) {
		// A renamed object gets a new file: the guards know an object by its file, and would miss that Flux prunes the old one.
		o.Path = path.Join(path.Dir(o.Path), layout.FileName(kube.Identify(o.Node)))
	}
	owner.Objects = append(owner.Objects, o)
	return true
}

// dropPlaceholders removes the placeholder of each folder that now has an object, since Flux would then apply only the placeholder.
func dropPlaceholders(u *krm.Unit) {
	isPlaceholder := func(o *krm.Object) bool { return path.Base(o.Path) == layout.Placeholder }
	filled := map[string]bool{}
	for _, o := range u.Objects {
		if o.Withheld == "" && !isPlaceholder(o) {
			filled[path.Dir(o.Path)] = true
		}
	}
	u.Objects = slices.DeleteFunc(u.Objects, func(o *krm.Object) bool { return isPlaceholder(o) && filled[path.Dir(o.Path)] })
}

// standaloneOf returns the standalone unit from which one of Keelson's own steps has made an item, or nil.
func (m merger) standaloneOf(item resourcelist.Item) *krm.Unit {
	if len(m.function.Standalone) == 0 || !layout.IsStandalone(item.File) {
		return nil
	}
	header, _ := item.Header()
	for _, s := range m.work.Tree.Standalone() {
		if s.File == header.File && layout.StandaloneFolder(s.Function) == path.Dir(item.File) {
			return s.Unit
		}
	}
	return nil
}

// expands reports whether the step has replaced a standalone object.
func (m merger) expands(u *krm.Unit, o *krm.Object) bool {
	return u.Config == nil && slices.Contains(m.function.Standalone, kube.FunctionFor(o.Node)) && m.takes(o.Node)
}

// editSources reads the tree again if the step has changed a source file. Nothing is written.
func (m merger) editSources(ctx context.Context, before, after map[string][]*yaml.Node) error {
	edited := fstest.MapFS{}
	for file := range before {
		if after[file] == nil {
			edited[file] = &fstest.MapFile{}
		}
	}
	for _, file := range slices.Sorted(maps.Keys(after)) {
		if slices.EqualFunc(before[file], after[file], sameMeaning) {
			continue
		}
		text, err := node.Encode(after[file]...)
		if err != nil {
			m.work.Findings.Errorf(m.Origin, "%v", err)
		}
		edited[file] = &fstest.MapFile{Data: text}
	}
	if len(edited) == 0 {
		return nil
	}
	return m.work.Reread(ctx, overlay{m.work.Tree.FS, edited})
}
