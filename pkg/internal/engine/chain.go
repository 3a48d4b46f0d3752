package engine

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/concurrency"
	"github.com/keelson-fn/keelson/pkg/internal/source"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// Chain is the steps that render a source tree. They end with emit.
type Chain struct {
	// Each takes one unit through all of them. It is nil if a step must see the whole tree.
	Each krm.Func
	// All is used where Each is nil.
	All func(context.Context, *Work) error
	// Update, if set, changes the locks first. UpdateAt is where that is asked for.
	Update   krm.Func
	UpdateAt api.Origin
	Options  api.Render
	// Findings with an error keep the chain from running.
	Findings api.Findings
}

// Always returns the chain of one function, whatever the tree.
func Always(f krm.Func) func(*source.Tree) Chain {
	return func(*source.Tree) Chain { return Chain{Each: f} }
}

// Work is a tree on its way through a chain. Its units are copies, in the order of the tree's.
type Work struct {
	Tree       *source.Tree
	Units      []*krm.Unit
	Standalone []source.Standalone
	// Findings concern every unit. After an error, the units are unfinished.
	Findings api.Findings

	asWritten bool
}

// Emit renders a tree, and returns its units with their objects. The tree is not changed.
func (c Chain) Emit(ctx context.Context, tree *source.Tree) (*Work, error) {
	return c.emit(ctx, tree, false)
}

func (c Chain) emit(ctx context.Context, tree *source.Tree, asWritten bool) (*Work, error) {
	w := &Work{Findings: slices.Clone(c.Findings), asWritten: asWritten}
	switch w.begin(tree); {
	case w.Findings.Has(api.Error):
		return w, nil
	case c.Each != nil:
		return w, w.Each(ctx, c.Each)
	}
	return w, c.All(ctx, w)
}

func (w *Work) begin(tree *source.Tree) {
	w.Tree, w.Standalone = tree, nil
	w.Units = concurrency.Map(tree.Units, func(u *krm.Unit) *krm.Unit { return bind(*u, w.asWritten) })
	for _, s := range tree.Standalone {
		s.Unit = copyStandalone(s)
		w.Standalone = append(w.Standalone, s)
	}
}

// bind returns a unit to render, whose config fits its lock: that may have changed since it was read.
func bind(u krm.Unit, asWritten bool) *krm.Unit {
	u.Findings = slices.Clone(u.Findings)
	if asWritten {
		u.Config = u.Config.At(nil, &u.Findings)
	} else if !u.Has(api.Error) {
		u.Config = u.Config.At(u.Lock, &u.Findings)
	}
	return &u
}

// All returns the configs' units, and then those of no config.
func (w *Work) All() []*krm.Unit {
	units := slices.Clone(w.Units)
	for _, s := range w.Standalone {
		units = append(units, s.Unit)
	}
	return units
}

// Unit returns that of a config, or nil.
func (w *Work) Unit(config string) *krm.Unit {
	if i := slices.IndexFunc(w.Units, func(u *krm.Unit) bool { return u.Config.Name == config }); i >= 0 {
		return w.Units[i]
	}
	return nil
}

// Each runs a function on every unit.
func (w *Work) Each(ctx context.Context, f krm.Func) error {
	err := errors.Join(concurrency.Map(w.All(), func(u *krm.Unit) error { return errors.Join(ctx.Err(), f(ctx, u)) })...)
	for _, s := range w.Standalone {
		placeStandalone(s)
	}
	return err
}

// LeaveOut takes configs out of the selection.
func (w *Work) LeaveOut(configs map[string]bool) {
	tree, only := *w.Tree, w.Tree.Only
	tree.Only = func(config string) bool { return !configs[config] && (only == nil || only(config)) }
	w.Tree = &tree
}

// Reread goes on with other source files. The locks stay, and so does what has been made.
func (w *Work) Reread(fsys fs.FS) {
	old := *w
	tree := old.Tree.Reread(fsys)
	known := map[string]int{}
	for i, u := range old.Units {
		known[u.Config.Name] = i
	}
	for _, u := range tree.Units {
		if i, ok := known[u.Config.Name]; ok && old.Units[i].Lock != nil {
			u.Lock = old.Units[i].Lock
		}
	}
	w.begin(tree)
	for _, u := range w.Units {
		if i, ok := known[u.Config.Name]; ok {
			made := old.Units[i]
			u.Objects, u.Machines = made.Objects, made.Machines
			u.Findings = append(u.Findings, made.Findings[len(old.Tree.Units[i].Findings):]...)
		}
	}
	for i, s := range w.Standalone {
		for _, made := range old.Standalone {
			if made.File == s.File && made.Function == s.Function && !slices.ContainsFunc(made.Unit.Objects, isUnexpanded) {
				w.Standalone[i] = made
			}
		}
	}
}
