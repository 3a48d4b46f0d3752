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
	"github.com/keelson-fn/keelson/pkg/internal/source"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// Change is one file that differs. Old is nil for a new file, and New for a deleted one.
type Change struct {
	Path     string
	Place    krm.Place
	Old, New []byte
}

// Plan is the output as it should be.
type Plan struct {
	// Units are those that the run was asked for, the standalone ones included.
	Units []*Rendered
	// Files are the fresh files within the scope, sorted by path.
	Files   []*File
	Changes []Change
	// Moves are the versions that the changes replace.
	Moves []event.Move
	// Findings are those of the checks across units and of the guards.
	Findings api.Findings
	// Refused names the selected configs that have an error, of their own or among the Findings.
	Refused map[string]bool
}

// Touches reports whether the plan has a file, or removes one, in a place that matches.
func (p *Plan) Touches(matches func(krm.Place) bool) bool {
	return slices.ContainsFunc(p.Files, func(f *File) bool { return matches(f.Place) }) ||
		slices.ContainsFunc(p.Changes, func(c Change) bool { return matches(c.Place) })
}

// planner holds a plan's files, sorted into those that the run may change and the rest.
type planner struct {
	*Plan
	tree     *source.Tree
	treeName string
	scope    Scope
	previous Previous
	// units has every unit of the tree, selected or not, by the name of its config.
	units map[string]*Rendered
	// faulty marks the source files that hold a config with errors.
	faulty map[string]bool

	// fresh has the plan's Files by path.
	fresh map[string]*File
	// neighbours are the files that were rendered only to see what they share with the fresh ones.
	neighbours []*File
	// old has, by path, the files of the previous output that this run may change or delete.
	old map[string]*File
	// kept are the other generated files of the previous output.
	kept []*File
	// differing has the sorted paths of the previous output, except those whose fresh file is the same.
	differing []string
	// holders has, for each object, the files that hold it after this run, or will
	// once the rest of the tree is rendered.
	holders map[slot][]*File
}

// NewPlan compares the units with the previous output, which is nil if there is no
// output at all: the plan then has no Changes or Moves. A unit that has errors is left as it was.
func NewPlan(tree *source.Tree, units []*Rendered, previous Previous, scope Scope) (*Plan, error) {
	p := planner{
		Plan: &Plan{Refused: map[string]bool{}}, tree: tree, treeName: tree.Shared.Platform.Name, scope: scope, previous: previous,
		units: map[string]*Rendered{}, faulty: map[string]bool{},
	}
	for _, u := range units {
		p.add(u)
	}
	slices.SortFunc(p.Files, func(a, b *File) int { return cmp.Or(strings.Compare(a.Path, b.Path), a.order-b.order) })
	p.fresh, p.old = make(map[string]*File, len(p.Files)), make(map[string]*File, len(previous))
	for _, f := range p.Files {
		p.fresh[f.Path] = cmp.Or(p.fresh[f.Path], f)
	}
	p.sortPrevious()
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

func (p *planner) add(u *Rendered) {
	p.units[u.Config.Name] = u
	selected, faulty := p.selects(u), u.Has(api.Error)
	if selected {
		p.Units = append(p.Units, u)
	}
	if faulty {
		p.faulty[u.Config.Origin.File] = true
	}
	if selected && faulty {
		p.Refused[u.Config.Name] = true
	}
	for _, f := range u.files {
		if selected && !faulty && p.scope.holds(f.Place) {
			f.order = len(p.Files)
			p.Files = append(p.Files, f)
		} else {
			p.neighbours = append(p.neighbours, f)
		}
	}
}

func (p *planner) selects(u *Rendered) bool {
	return p.tree.Selects(u.Config.Name, u.Config.Origin.File)
}

// sortPrevious sorts the files that some source tree generated into old and kept.
func (p *planner) sortPrevious() {
	for file, data := range p.previous {
		// A file that has not changed need not be parsed to know what it holds.
		if f := p.fresh[file]; f != nil && bytes.Equal(f.Data, data) && p.mayChange(f) {
			p.old[file] = f
		} else {
			p.differing = append(p.differing, file)
		}
	}
	slices.Sort(p.differing)
	for _, f := range concurrency.Map(p.differing, p.previous.recognise) {
		switch {
		case f == nil:
		case p.mayChange(f):
			p.old[f.Path] = f
		default:
			p.kept = append(p.kept, f)
		}
	}
}

// mayChange reports whether a previous file is this run's to change or delete.
func (p *planner) mayChange(f *File) bool {
	switch u := p.units[f.Place.Config]; {
	case f.header.Tree != p.treeName:
		return false
	case layout.IsStandalone(f.Path):
		return p.scope.holds(f.Place) && p.tree.Selects("", f.header.File) && !p.faulty[f.header.File]
	case f.Place.Config == "": // a hand edit has broken it, so only its path tells whose it is
		return p.fresh[f.Path] != nil
	case !p.scope.holds(f.Place):
		return false
	case u != nil:
		return p.selects(u) && !u.Has(api.Error)
	}
	return p.tree.Selects(f.Place.Config, f.header.File) && !p.faulty[f.header.File]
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
			// The index goes first, since only it shows that a JSON file beside it is generated.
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
