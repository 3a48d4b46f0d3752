package engine

import (
	"cmp"
	"context"
	"io/fs"
	"slices"
	"strings"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/source"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// Work is a source tree on its way through a chain.
type Work struct {
	// Tree has copies of the units, with the objects that the steps have made so far.
	Tree *source.Tree
	// Findings concern every unit. After an error among them, the units are unfinished.
	Findings api.Findings

	// asRead is the tree before the first step.
	asRead *source.Tree
	// bind is run on each unit ahead of the chain's steps.
	bind krm.Func
	// environments are those that the run was asked for, or nil for all.
	environments []string
}

// run takes each unit through all the steps up to the next one that needs the whole
// tree. So without such a step, a config is finished before the next one is parsed.
func (w *Work) run(ctx context.Context, c Chain) error {
	w.asRead, w.Findings = w.Tree, slices.Clone(c.Findings)
	if w.Findings.Has(api.Error) {
		return nil
	}
	pending := []krm.Func{w.bind}
	for _, step := range c.Steps {
		if step.OnUnit != nil {
			pending = append(pending, step.OnUnit)
			continue
		}
		if err := w.apply(ctx, krm.Chain(pending...)); err != nil {
			return err
		}
		pending = nil
		if err := step.OnTree(ctx, w); err != nil || w.Findings.Has(api.Error) {
			return err
		}
	}
	return w.apply(ctx, krm.Chain(pending...))
}

// apply replaces each unit by a copy on which a function has run.
func (w *Work) apply(ctx context.Context, f krm.Func) error {
	var err error
	w.Tree, err = w.Tree.Map(func(before *krm.Unit) (*krm.Unit, error) {
		u := copyUnit(before)
		if ctx.Err() != nil {
			return u, nil //nolint:nilerr // it is returned once, below
		}
		err := f(ctx, u)
		added := u.Findings[len(before.Findings):]
		u.Findings = slices.Concat(before.Findings, slices.DeleteFunc(added, func(f api.Finding) bool { return w.isOfOtherEnvironment(u, f) }))
		return u, err
	})
	for _, s := range w.Tree.Standalone() {
		placeStandalone(s)
	}
	return cmp.Or(ctx.Err(), err)
}

func copyUnit(before *krm.Unit) *krm.Unit {
	u := *before
	u.Findings = slices.Clone(before.Findings)
	if before.Config == nil {
		// Standalone objects are the source's own documents, which the functions would change.
		u.Objects = nil
		for _, o := range before.Objects {
			u.Objects = append(u.Objects, o.With(node.Copy(o.Node)))
		}
	}
	return &u
}

// isOfOtherEnvironment reports whether a finding is about an environment that the run was not
// asked for. What keeps such an environment from rendering does not concern the run.
func (w *Work) isOfOtherEnvironment(u *krm.Unit, f api.Finding) bool {
	if len(w.environments) == 0 || u.Config == nil {
		return false
	}
	needed := slices.Clone(w.environments)
	for _, name := range w.environments {
		if e := u.Config.Environment(name); e != nil && e.PreviewOf != nil {
			needed = append(needed, e.PreviewOf.Name)
		}
	}
	return slices.ContainsFunc(u.Config.Environments, func(e *api.Environment) bool {
		return !slices.Contains(needed, e.Name) && e.PreviewOf == nil && strings.HasPrefix(f.Origin.Field, e.Origin.Field)
	})
}

// AllUnits returns the configs' units, and then the standalone ones.
func (w *Work) AllUnits() []*krm.Unit {
	units := slices.Clone(w.Tree.Units())
	for _, s := range w.Tree.Standalone() {
		units = append(units, s.Unit)
	}
	return units
}

// Unit returns the unit of a config, or nil.
func (w *Work) Unit(config string) *krm.Unit {
	units := w.Tree.Units()
	if i := slices.IndexFunc(units, func(u *krm.Unit) bool { return u.Config.Name == config }); i >= 0 {
		return units[i]
	}
	return nil
}

// Reread goes on with source files that a step has edited. The locks stay, and so does what earlier steps have made.
func (w *Work) Reread(ctx context.Context, fsys fs.FS) error {
	earlier, earlierStandalone := map[string]*krm.Unit{}, w.Tree.Standalone()
	for _, u := range w.Tree.Units() {
		earlier[u.Config.Name] = u
	}
	// The findings from reading are dropped, since the edit may have mended their cause.
	fromReading := map[api.Finding]bool{}
	for _, f := range w.asRead.Report(w.asRead.Units()) {
		fromReading[f] = true
	}

	w.asRead = w.Tree.Reread(fsys)
	w.Tree = w.asRead
	w.Tree.Units() // parsing all configs now finds any two of one name
	err := w.apply(ctx, func(ctx context.Context, u *krm.Unit) error {
		if u.Config == nil || earlier[u.Config.Name] == nil {
			return w.bind(ctx, u)
		}
		made := earlier[u.Config.Name]
		u.Lock = cmp.Or(made.Lock, u.Lock)
		// Two configs of one name have an error from reading, and must not work on the same objects.
		// An error from bind must not count: it may be dropped later, as another environment's.
		if !u.Has(api.Error) {
			u.Objects, u.Machines = made.Objects, made.Machines
		}
		err := w.bind(ctx, u)
		u.Findings = append(u.Findings, slices.DeleteFunc(slices.Clone(made.Findings), func(f api.Finding) bool { return fromReading[f] })...)
		return err
	})
	standalone := w.Tree.Standalone()
	for i, s := range standalone {
		for _, made := range earlierStandalone {
			if made.File == s.File && made.Function == s.Function && !slices.ContainsFunc(made.Unit.Objects, isUnexpanded) {
				standalone[i] = made
			}
		}
	}
	return err
}
