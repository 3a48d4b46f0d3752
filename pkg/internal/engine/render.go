package engine

import (
	"context"
	"slices"
	"sync"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/output"
	"github.com/keelson-fn/keelson/pkg/internal/source"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// Render says how to turn a tree into a plan for the output.
type Render struct {
	Chain ChainFor
	Scope output.Scope
	// Previous is the output to compare with, or nil for none.
	Previous output.Previous
	// LocksUpdated says that the caller has run the chain's Update, or has promoted in its own way.
	LocksUpdated bool
	// OnlyObjects leaves out the files for machines, which a KRM host cannot carry.
	OnlyObjects bool
}

// Run returns the plan, whose Findings are all that the run has to say. The plan must
// not be applied if one is an error. The tree does not change.
func (r Render) Run(ctx context.Context, tree *source.Tree) (*output.Plan, error) {
	return r.run(ctx, tree, bindToLock)
}

func (r Render) run(ctx context.Context, tree *source.Tree, bind krm.Func) (*output.Plan, error) {
	chain := r.Chain(tree)
	r.adoptOptions(&chain)
	if chain.Update != nil && !r.LocksUpdated {
		chain.Findings.Errorf(chain.UpdateAt, "this step changes the locks, and what is published must be in git first; run keelson reconcile, which does both, or take resolve and promote out of the Kptfile and run keelson update")
	}
	var collected sync.Map // a *output.Rendered for each *krm.Unit
	chain.Steps = append(slices.Clip(chain.Steps), Step{OnUnit: func(_ context.Context, u *krm.Unit) error {
		if u.Config == nil {
			return nil // its objects have no path yet
		}
		if r.OnlyObjects && len(u.Machines) > 0 {
			u.Notef(u.Config.Origin, "the plugins' files for machines are left out here; keelson render --out writes them")
			u.Machines = nil
		}
		rendered, err := output.Collect(u, r.Previous)
		collected.Store(u, rendered)
		return err
	}})

	w := &Work{Tree: tree, bind: bind, environments: r.Scope.Environments}
	if err := w.run(ctx, chain); err != nil {
		return nil, err
	}
	if w.Findings.Has(api.Error) {
		return &output.Plan{Findings: append(w.Tree.Report(nil), w.Findings...), Refused: map[string]bool{}}, nil
	}
	var units []*output.Rendered
	for _, u := range w.Tree.Units() {
		rendered, _ := collected.Load(u)
		units = append(units, rendered.(*output.Rendered))
	}
	for _, s := range w.Tree.Standalone() {
		rendered, err := collectStandalone(s)
		if err != nil {
			return nil, err
		}
		units = append(units, rendered)
	}
	plan, err := r.plan(w, units)
	if err == nil && !plan.Findings.Has(api.Error) {
		r.checkSelection(w.Tree, plan)
	}
	return plan, err
}

// plan runs the checks across units and the guards, and gathers the findings of the whole run.
func (r Render) plan(w *Work, units []*output.Rendered) (*output.Plan, error) {
	tree := w.Tree
	plan, err := output.NewPlan(tree, units, r.Previous, r.Scope)
	if err != nil {
		return nil, err
	}
	if tree.Findings.Has(api.Error) {
		plan.Findings = nil // they may only follow from the Platform's faults
	}
	plan.Findings = slices.Concat(plan.Findings, tree.Findings, w.Findings)
	for _, u := range plan.Units {
		plan.Findings = append(plan.Findings, u.Findings...)
	}
	return plan, nil
}

// Refusals runs the checks across the units that Emit has returned, which keep their objects.
// It returns the errors of the whole render, and the configs that have one.
func (w *Work) Refusals() (errs api.Findings, configs map[string]bool, err error) {
	var units []*output.Rendered
	for _, u := range w.Tree.Units() {
		rendered, err := output.Collect(new(*u), nil)
		if err != nil {
			return nil, nil, err
		}
		units = append(units, rendered)
	}
	plan, err := Render{Scope: output.Scope{Environments: w.environments}}.plan(w, units)
	if err != nil {
		return nil, nil, err
	}
	return slices.DeleteFunc(plan.Findings, func(f api.Finding) bool { return f.Severity != api.Error }), plan.Refused, nil
}

// adoptOptions adds to the scope the options that a Kptfile gives emit.
func (r *Render) adoptOptions(chain *Chain) {
	narrow := func(asked []string, only string) []string {
		if only == "" {
			return asked
		}
		for _, name := range asked {
			if name != only {
				chain.Findings.Errorf(api.Origin{File: "Kptfile"}, "this pipeline renders only %s, not %s; change one of the two", only, name)
			}
		}
		return []string{only}
	}
	r.Scope.Environments = narrow(r.Scope.Environments, chain.Options.Environment)
	r.Scope.Accounts = narrow(r.Scope.Accounts, chain.Options.Account)
	r.Scope.AllowRemoval = slices.Concat(r.Scope.AllowRemoval, chain.Options.AllowRemoval)
}

// checkSelection tells a slip in what was asked for from an output that is rightly empty.
// A name that the source no longer has is no slip while the run removes its output.
func (r Render) checkSelection(tree *source.Tree, plan *output.Plan) {
	selected := tree.Selected()
	if len(plan.Files)+len(plan.Changes) == 0 && len(selected) == 0 {
		hasStandalone := slices.ContainsFunc(tree.Standalone(), func(s source.Standalone) bool { return tree.Selects("", s.File) })
		// Where only standalone objects were asked for, their function has said why it made nothing.
		if !hasStandalone || !r.Scope.HasEveryPlace() {
			tree.ReportIfEmpty(&plan.Findings)
		}
		return
	}
	var environments, accounts []string
	for _, u := range selected {
		for _, e := range u.Config.Environments {
			environments = append(environments, e.Name)
			if r.Scope.HasEnvironment(e.Name) {
				accounts = append(accounts, e.Accounts...)
			}
		}
	}
	for _, name := range r.Scope.Environments {
		if !slices.Contains(environments, name) && !plan.Touches(func(p krm.Place) bool { return p.Environment == name }) {
			plan.Findings.Errorf(api.Origin{}, "there is no environment %q; %s", name, names.Suggest(name, names.SortedUnique(environments)))
		}
	}
	if plan.Findings.Has(api.Error) {
		return
	}
	for _, name := range r.Scope.Accounts {
		if !plan.Touches(func(p krm.Place) bool { return p.Account == name }) {
			plan.Findings.Errorf(api.Origin{}, "nothing runs in the account %q; %s", name, names.Suggest(name, names.SortedUnique(accounts)))
		}
	}
}
