package output

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/concurrency"
	"github.com/keelson-fn/keelson/pkg/internal/base/files"
	"github.com/keelson-fn/keelson/pkg/internal/model/event"
	"github.com/keelson-fn/keelson/pkg/internal/output/layout"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// Scope is what a run was asked for, beyond which configs are Selected.
type Scope struct {
	// Tree is the name of the source tree.
	Tree string
	// Covers says whether a config that has left the source would have been
	// selected. Its file is "" where that is not known.
	Covers func(config, file string) bool
	// Environment and Account are "" for all.
	Environment, Account string
	// GoingBack names the configs whose versions may go down unexplained.
	GoingBack map[string]bool
	// AllowRemoval names what may vanish, and Allow words how to add a name to it.
	AllowRemoval []string
	Allow        func(name string) string
}

func (s Scope) holds(p krm.Place) bool {
	return (s.Environment == "" || s.Environment == p.Environment) && (s.Account == "" || s.Account == p.Account)
}

// Change is one file that differs. Old is nil for a new file, and New for a deleted one.
type Change struct {
	Path     string
	Place    krm.Place
	Old, New []byte
}

// Plan is the output as it should be.
type Plan struct {
	// Files are the fresh files within the scope, sorted by path.
	Files   []*File
	Changes []Change
	Moves   []event.Move
	// Findings are those of the checks across units and of the guards.
	Findings api.Findings
	// Refused names the selected configs that have an error, of their own or among the Findings.
	Refused map[string]bool
}

// planner holds a plan's files, sorted into those that the run may change and the rest.
type planner struct {
	*Plan
	scope    Scope
	previous Previous
	units    map[string]*Rendered // by config

	fresh      map[string]*File // in scope, by path
	neighbours []*File          // fresh, out of scope
	old        map[string]*File // previous and in scope, by path
	kept       []*File          // previous, and not this run's to change
	differing  []string         // the previous paths, sorted, but for the fresh files that have not changed
	// holders has, for each object, the files that hold it after this run, or will
	// once the rest of the tree is rendered.
	holders map[slot][]*File
}

// NewPlan compares the units with the previous output, which is nil if there is no
// output at all: the plan then has no Changes or Moves. A unit that has errors is left as it was.
func NewPlan(units []*Rendered, previous Previous, scope Scope) (*Plan, error) {
	p := planner{
		Plan: &Plan{Refused: map[string]bool{}}, scope: scope, previous: previous,
		units: map[string]*Rendered{},
	}
	concurrency.Each(units, func(u *Rendered) { u.unshelve(previous) })
	faulty := map[string]bool{}
	for _, u := range units {
		p.units[u.Config.Name] = u
		if u.Selected && u.Has(api.Error) {
			p.Refused[u.Config.Name] = true
		}
		faulty[u.Config.Origin.File] = faulty[u.Config.Origin.File] || u.Has(api.Error)
		for _, f := range u.files {
			if u.Selected && !u.Has(api.Error) && scope.holds(f.Place) {
				f.order, p.Files = len(p.Files), append(p.Files, f)
			} else {
				p.neighbours = append(p.neighbours, f)
			}
		}
	}
	slices.SortFunc(p.Files, func(a, b *File) int { return cmp.Or(strings.Compare(a.Path, b.Path), a.order-b.order) })
	p.fresh, p.old = make(map[string]*File, len(p.Files)), make(map[string]*File, len(previous))
	for _, f := range p.Files {
		p.fresh[f.Path] = cmp.Or(p.fresh[f.Path], f)
	}
	p.sortPrevious(faulty)
	if err := p.share(); err != nil {
		return nil, err
	}
	p.checkPaths()
	if previous != nil {
		p.guardVersions()
		p.guardRemovals()
		p.listChanges()
	}
	return p.Plan, nil
}

// sortPrevious sorts the files that some source tree generated into old and kept.
func (p *planner) sortPrevious(faulty map[string]bool) {
	for file, data := range p.previous {
		// One that has not changed need not be parsed to know what it holds.
		if f := p.fresh[file]; f != nil && bytes.Equal(f.Data, data) && p.mayChange(f, faulty) {
			p.old[file] = f
		} else {
			p.differing = append(p.differing, file)
		}
	}
	slices.Sort(p.differing)
	for _, f := range concurrency.Map(p.differing, p.previous.recognise) {
		switch {
		case f == nil:
		case p.mayChange(f, faulty):
			p.old[f.Path] = f
		default:
			p.kept = append(p.kept, f)
		}
	}
}

// mayChange reports whether a previous file is this run's to change or delete.
func (p *planner) mayChange(f *File, faulty map[string]bool) bool {
	switch u := p.units[f.Place.Config]; {
	case f.header.Tree != p.scope.Tree:
		return false
	case layout.IsStandalone(f.Path):
		return p.scope.holds(f.Place) && p.scope.Covers("", f.header.File) && !faulty[f.header.File]
	case f.Place.Config == "": // a hand edit has broken it, so only its path tells whose it is
		return p.fresh[f.Path] != nil
	case !p.scope.holds(f.Place):
		return false
	case u != nil:
		return u.Selected && !u.Has(api.Error)
	}
	return p.scope.Covers(f.Place.Config, f.header.File) && !faulty[f.header.File]
}

func (p *planner) refuse(config string, at api.Origin, format string, args ...any) {
	p.Refused[config] = true
	p.Findings.Errorf(at, format, args...)
}

// listChanges orders the changes so that a run that is cut short leaves no
// Kustomization without its folder: objects, then clusters/, then deletions.
func (p *planner) listChanges() {
	var clusters, deletions []Change
	p.Changes = slices.Grow(p.Changes, max(0, len(p.Files)-len(p.old)))
	for _, f := range p.Files {
		change := Change{Path: f.Path, Place: f.Place, Old: p.previous[f.Path], New: f.Data}
		switch {
		case bytes.Equal(change.Old, change.New):
		case path.Base(f.Path) == machineIndex:
			// Ahead of the files that it vouches for.
			p.Changes = slices.Insert(p.Changes, 0, change)
		case strings.HasPrefix(f.Path, layout.Clusters+"/"):
			clusters = append(clusters, change)
		default:
			p.Changes = append(p.Changes, change)
		}
	}
	for _, file := range p.differing {
		if old := p.old[file]; old != nil && p.fresh[file] == nil {
			deletions = append(deletions, Change{Path: file, Place: old.Place, Old: old.Data})
		} else if files.IsLeftover(file) {
			deletions = append(deletions, Change{Path: file, Old: []byte{}})
		}
	}
	p.Changes = append(append(p.Changes, clusters...), deletions...)
}
