package source

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/concurrency"
	"github.com/keelson-fn/keelson/pkg/internal/model/krmfile"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// Tree is a source tree. Its configs are parsed when they are first asked for, since
// a parsed config takes twenty times the memory of its file: [Tree.Units] keeps them
// all, and [Tree.Map] keeps only what a function makes of each.
// A Tree is not safe for concurrent use until it is parsed.
type Tree struct {
	Selection krmfile.Selection
	// Only narrows the selection to some configs, by name. It may be nil.
	Only   func(config string) bool
	Shared *krm.Shared
	// Findings concern every config. All errors among them are known before any config is parsed.
	Findings api.Findings
	// FS has the tree's files, and Kptfiles the paths of its Kptfiles. A KRM host gives neither.
	FS       fs.FS
	Kptfiles []string

	skipped []string
	// paths are the files that Read has found, sorted.
	paths []string
	// families has one function for each config file with its lock, which parses them.
	families []func() *family
	// contents is nil until the configs are parsed.
	contents *contents
	// storedLocks has copies of the locks as they are stored, by file.
	storedLocks map[string][]*api.DeliveryLock
	// lockTexts has the bytes that each lock file was parsed from. Map keeps none, as nothing stores its locks.
	lockTexts map[string][]byte
}

// contents is what the families of a tree hold together.
type contents struct {
	units      []*krm.Unit
	standalone []Standalone
	bare       []api.Origin
}

// newTree takes from some documents what all configs share.
func newTree(selection krmfile.Selection, documents []Document) *Tree {
	t := &Tree{Selection: selection, Shared: &krm.Shared{}}
	for _, d := range documents {
		t.Shared.CRDs = append(t.Shared.CRDs, definitions(d)...)
	}
	shared := slices.DeleteFunc(slices.Clone(documents), func(d Document) bool { return !d.isShared() })
	for _, p := range concurrency.Map(shared, func(d Document) parsed { return parse(d, nil) }) {
		switch value := p.value.(type) {
		case *api.Platform:
			if first := t.Shared.Platform; first != nil {
				p.findings.Errorf(value.Origin, "a source tree has one Platform, and %s is another; remove one, or render their folders apart", first.Origin.Position())
			}
			t.Shared.Platform = cmp.Or(t.Shared.Platform, value)
		case *api.SealedCredential:
			t.Shared.Credentials = append(t.Shared.Credentials, value)
		}
		t.Findings = append(t.Findings, p.findings...)
	}
	t.Shared.Platform = cmp.Or(t.Shared.Platform, api.DefaultPlatform())
	return t
}

// Units returns all of the tree's units, selected or not, in the order of their files.
// A faulty file that is no config is a unit with only findings, so that it stops
// the runs that select it, and no others.
func (t *Tree) Units() []*krm.Unit { return t.parsed().units }

// Standalone returns the objects that belong to no config.
func (t *Tree) Standalone() []Standalone { return t.parsed().standalone }

// BareConfigs returns where the configs in Keel's format start.
func (t *Tree) BareConfigs() []api.Origin { return t.parsed().bare }

func (t *Tree) parsed() *contents {
	if t.contents == nil {
		t.lockTexts = map[string][]byte{}
		_ = t.parseWith(func(u *krm.Unit) (*krm.Unit, error) { return u, nil }) // only the function can fail
		t.MarkLocksStored()
	}
	return t.contents
}

// Transform makes a new unit of a unit, and leaves the old one as it is.
type Transform func(*krm.Unit) (*krm.Unit, error)

// Map returns a tree that has, in place of each unit, standalone or not, what
// transform makes of it. The units are transformed in parallel. t does not change.
func (t *Tree) Map(transform Transform) (*Tree, error) {
	mapped := *t
	mapped.Findings = slices.Clone(t.Findings)
	var err error
	if t.contents == nil {
		err = mapped.parseWith(transform)
	} else {
		mapped.contents = new(*t.contents)
		mapped.contents.units, err = transformAll(t.contents.units, transform)
	}
	standalone := slices.Clone(mapped.contents.standalone)
	units := make([]*krm.Unit, len(standalone))
	for i, s := range standalone {
		units[i] = s.Unit
	}
	units, errStandalone := transformAll(units, transform)
	for i, u := range units {
		standalone[i].Unit = u
	}
	mapped.contents.standalone = standalone
	return &mapped, errors.Join(err, errStandalone)
}

func transformAll(units []*krm.Unit, transform Transform) ([]*krm.Unit, error) {
	type result struct {
		unit *krm.Unit
		err  error
	}
	transformed, failures := make([]*krm.Unit, len(units)), make([]error, len(units))
	for i, r := range concurrency.Map(units, func(u *krm.Unit) result {
		made, err := transform(u)
		return result{made, err}
	}) {
		transformed[i], failures[i] = r.unit, r.err
	}
	return transformed, errors.Join(failures...)
}

// Filter returns a tree that has only some of the units. t does not change.
func (t *Tree) Filter(keepConfig func(*krm.Unit) bool, keepStandalone func(Standalone) bool) *Tree {
	kept := *t.parsed()
	kept.units = slices.DeleteFunc(slices.Clone(kept.units), func(u *krm.Unit) bool { return !keepConfig(u) })
	kept.standalone = slices.DeleteFunc(slices.Clone(kept.standalone), func(s Standalone) bool { return !keepStandalone(s) })
	filtered := *t
	filtered.contents = &kept
	return &filtered
}

// Selected returns the units that the run was asked for.
func (t *Tree) Selected() []*krm.Unit {
	return slices.DeleteFunc(slices.Clone(t.Units()), func(u *krm.Unit) bool { return !t.Selects(u.Config.Name, u.Config.Origin.File) })
}

// Selects reports whether the run was asked for a config, which need not exist.
func (t *Tree) Selects(config, file string) bool {
	return t.Selection.Holds(file) && (t.Only == nil || t.Only(config))
}

// LeaveOut takes some configs out of the selection.
func (t *Tree) LeaveOut(configs map[string]bool) {
	only := t.Only
	t.Only = func(config string) bool { return !configs[config] && (only == nil || only(config)) }
}

// Report returns the findings of the tree and of the given units.
func (t *Tree) Report(units []*krm.Unit) api.Findings {
	t.parsed() // parsing may add warnings to the tree's own findings
	findings := slices.Clone(t.Findings)
	for _, u := range units {
		findings = append(findings, u.Findings...)
	}
	return findings
}

// ReportIfEmpty adds a finding if no config is selected. That is no error for a whole
// tree with a Platform, whose last config may have been retired.
func (t *Tree) ReportIfEmpty(findings *api.Findings) {
	// Only is not asked, since the configs that it leaves out are for other shards.
	if slices.ContainsFunc(t.Units(), func(u *krm.Unit) bool { return t.Selection.Holds(u.Config.Origin.File) }) {
		return
	}
	report := findings.Errorf
	if t.Selection == krmfile.Everything && t.Shared.Platform.Origin.File != "" {
		report = findings.Warnf
	}
	report(api.Origin{File: t.Selection.Path}, "there is no delivery config here; give a file or folder that holds a DeliveryConfig, or a Keel config with application and environments (under kustomize, as spec.path); keelson init writes a first one")
}
