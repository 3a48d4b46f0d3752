package kptfile

import (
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

func (m merger) merge(input []entry, output []resourcelist.Item) {
	sent := map[position]entry{}
	before, after := map[string][]*yaml.Node{}, map[string][]*yaml.Node{}
	handed, started := map[*krm.Object]bool{}, false
	for _, e := range input {
		sent[position{e.File, e.Index()}], handed[e.object] = e, true
		if started = started || e.object != nil; e.unit == nil {
			before[e.File] = append(before[e.File], e.Plain())
		}
	}
	places := map[krm.Place]*krm.Object{}
	for _, u := range m.work.All() {
		for _, o := range u.Objects {
			places[o.Place] = o
		}
		u.Objects = slices.DeleteFunc(u.Objects, func(o *krm.Object) bool { return handed[o] || before[o.Origin.File] != nil && m.expands(u, o) })
	}
	resourcelist.Sort(output)
	for _, it := range output {
		was := sent[position{it.File, it.Index()}]
		switch unchanged := was.unit != nil && same(was.Plain(), it.Plain()); {
		case unchanged && was.object != nil:
			was.unit.Objects = append(was.unit.Objects, was.object) // with its lines and its spelling
		case was.unit != nil && was.object == nil:
			if !same(node.Get(was.Root, "spec"), node.Get(it.Root, "spec")) {
				m.work.Findings.Errorf(m.Origin, "%s changes the lock %s, which only Keelson may; exclude the kind %s from this step", m.step, it.File, api.KindLock)
			}
		case m.takeObject(it, was, places):
		case !fs.ValidPath(it.File) || it.File == ".":
			m.work.Findings.Errorf(m.Origin, "%s puts %s at %q, which is outside the package", m.step, kube.Identify(it.Root), it.File)
		default:
			if after[it.File] = append(after[it.File], it.Plain()); started && before[it.File] == nil {
				m.work.Findings.Warnf(m.Origin, "%s makes %s, which is in no environment's folder, and so not in the output", m.step, it.File)
			}
		}
	}
	for _, u := range m.work.Units {
		dropPlaceholders(u)
	}
	m.editSources(before, after)
}

func same(a, b *yaml.Node) bool {
	if a == nil || b == nil {
		return a == b
	}
	a, errA := node.ExpandShared(a)
	b, errB := node.ExpandShared(b)
	return errA == nil && errB == nil && node.Hash(a) == node.Hash(b)
}

// takeObject adds an item to its unit, and reports whether it is an object of one.
func (m merger) takeObject(it resourcelist.Item, was entry, places map[krm.Place]*krm.Object) bool {
	o, inProgress, err := resourcelist.Unpack(it)
	place, inEnvironment := layout.PlaceOf(it.File)
	owner := was.unit
	switch {
	case err != nil:
		m.work.Findings.Errorf(m.Origin, "%v", err)
		return true
	case inProgress:
		owner = m.work.Unit(o.Place.Config)
	case was.object != nil && was.object.Path == "":
		m.work.Findings.Errorf(m.Origin, "%s has dropped the annotation keelson.dev/work from %s; it must pass unchanged", m.step, kube.Identify(it.Root))
		return true
	case was.object != nil:
		o = was.object.With(nil)
	case inEnvironment && places[place] != nil:
		owner, o = m.work.Unit(place.Config), &krm.Object{Place: place, Origin: m.Origin, Path: path.Join(layout.Folder(place), path.Base(it.File))}
	case m.standaloneOf(it) != nil:
		owner, o = m.standaloneOf(it), &krm.Object{Origin: m.Origin, Path: it.File}
	default:
		return false
	}
	if owner == nil {
		m.work.Findings.Errorf(m.Origin, "%s has made %s for a config that does not exist", m.step, kube.Identify(it.Root))
		return true
	}
	if !inProgress {
		parsed, ok := api.ParseManifest(it.File, it.Plain(), &owner.Findings)
		if o.Node = parsed.Node; !ok {
			return true
		}
	}
	if o.Node != nil {
		manifest.CheckMetadata(&owner.Findings, m.Origin, o.Node)
		if !manifest.CheckIdentity(&owner.Findings, m.Origin, o.Node) {
			return true
		}
	}
	if !inProgress && (was.object == nil || path.Base(o.Path) == layout.FileName(kube.Identify(was.Root))) {
		// The guards know an object by its file, and would miss that Flux prunes the old one.
		o.Path = path.Join(path.Dir(o.Path), layout.FileName(kube.Identify(o.Node)))
	}
	owner.Objects = append(owner.Objects, o)
	return true
}

// dropPlaceholders removes those of the folders that now have an object, which they would hide from Flux.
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

// standaloneOf returns the unit outside any config that one of our steps has made an item from, or nil.
func (m merger) standaloneOf(it resourcelist.Item) *krm.Unit {
	if len(m.function.Standalone) == 0 || !layout.IsStandalone(it.File) {
		return nil
	}
	header, _ := it.Header()
	for _, s := range m.work.Standalone {
		if s.File == header.File && layout.StandaloneFolder(s.Function) == path.Dir(it.File) {
			return s.Unit
		}
	}
	return nil
}

// expands reports whether the step has replaced an object that is outside any config.
func (m merger) expands(u *krm.Unit, o *krm.Object) bool {
	return u.Config == nil && slices.Contains(m.function.Standalone, kube.FunctionFor(o.Node)) && m.Takes(o.Node)
}

// editSources reads the tree again if the step has changed a source file. Nothing is written.
func (m merger) editSources(before, after map[string][]*yaml.Node) {
	edited := fstest.MapFS{}
	for file := range before {
		if after[file] == nil {
			edited[file] = &fstest.MapFile{}
		}
	}
	for _, file := range slices.Sorted(maps.Keys(after)) {
		if slices.EqualFunc(before[file], after[file], same) {
			continue
		}
		text, err := node.Encode(after[file]...)
		if err != nil {
			m.work.Findings.Errorf(m.Origin, "%v", err)
		}
		edited[file] = &fstest.MapFile{Data: text}
	}
	if len(edited) > 0 {
		m.work.Reread(overlay{m.work.Tree.FS, edited})
	}
}
