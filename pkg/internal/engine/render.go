// Package engine runs functions over a source tree. The command and the KRM
// hosts both go through it, which is why they give the same objects.
package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/concurrency"
	"github.com/keelson-fn/keelson/pkg/internal/base/exit"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/output"
	"github.com/keelson-fn/keelson/pkg/internal/source"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// Each runs a function on the units that have no errors, and returns each one's failure.
func Each(ctx context.Context, units []*krm.Unit, f krm.Func) []error {
	return concurrency.MapN(concurrency.NetworkWorkers, units, func(u *krm.Unit) error {
		if u.Has(api.Error) {
			return nil
		}
		return f(ctx, u)
	})
}

// Render is one rendering of a tree.
type Render struct {
	Tree *source.Tree
	// Chain returns the steps for a tree.
	Chain func(*source.Tree) Chain
	// Updated says that the locks are as new as the chain's Update would make them.
	Updated  bool
	Previous output.Previous

	// OnlyObjects leaves out the files for machines, which a KRM host cannot carry.
	OnlyObjects bool
	// AsWritten renders each config's shared part, in place of its snapshots.
	AsWritten bool
	// GoingBack names the configs whose versions may go down unexplained.
	GoingBack map[string]bool

	Environment, Account string
	AllowRemoval         []string
	// Allow words how to add a name to AllowRemoval.
	Allow func(name string) string

	early *sync.Map // an earlyUnit for each *krm.Unit that Early has rendered
}

// Run returns the plan, whose Findings are all that the run has to say. It must
// not be applied if one is an error. The tree's units are not changed.
func (r Render) Run(ctx context.Context) (*output.Plan, error) {
	chain := r.Chain(r.Tree)
	if r.adopt(&chain); chain.Update != nil && !r.Updated {
		chain.Findings.Errorf(chain.UpdateAt, "this step changes the locks, and what is published must be in git first; run keelson reconcile, which does both, or take resolve and promote out of the Kptfile and run keelson update")
	}
	units, err := r.render(ctx, &chain)
	if err != nil {
		return nil, err
	}
	if chain.Findings.Has(api.Error) {
		return &output.Plan{Findings: slices.Concat(r.Tree.Findings, chain.Findings), Refused: map[string]bool{}}, nil
	}
	plan, err := output.NewPlan(units, r.Previous, output.Scope{
		Tree:        r.Tree.Shared.Platform.Name,
		Covers:      r.Tree.Selects,
		Environment: r.Environment, Account: r.Account, AllowRemoval: r.AllowRemoval, Allow: r.Allow, GoingBack: r.GoingBack,
	})
	if err != nil {
		return nil, err
	}
	if r.Tree.Findings.Has(api.Error) {
		plan.Findings = nil // they may only follow from the Platform's faults
	}
	plan.Findings = slices.Concat(plan.Findings, r.Tree.Findings, chain.Findings)
	for _, u := range units {
		if u.Selected {
			plan.Findings = append(plan.Findings, u.Findings...)
		}
	}
	if len(plan.Files)+len(plan.Changes) == 0 && !plan.Findings.Has(api.Error) {
		r.explainEmpty(&plan.Findings)
	}
	return plan, nil
}

// adopt takes over the options that a chain gives emit.
func (r *Render) adopt(chain *Chain) {
	own := chain.Options
	for _, pair := range [][2]string{{r.Environment, own.Environment}, {r.Account, own.Account}} {
		if pair[0] != "" && pair[1] != "" && pair[0] != pair[1] {
			chain.Findings.Errorf(api.Origin{File: "Kptfile"}, "this pipeline renders only %s, not %s; change one of the two", pair[1], pair[0])
		}
	}
	r.Environment, r.Account = cmp.Or(r.Environment, own.Environment), cmp.Or(r.Account, own.Account)
	r.AllowRemoval = slices.Concat(r.AllowRemoval, own.AllowRemoval)
}

// UpdateLocks runs the steps of the chain that change the tree's locks, and returns the lock files that differ.
func (r *Render) UpdateLocks(ctx context.Context) (map[string][]byte, error) {
	chain := r.Chain(r.Tree)
	if chain.Update == nil || chain.Findings.Has(api.Error) {
		return nil, nil
	}
	var failure error
	files, err := r.Tree.EditLocks(func() { failure = errors.Join(Each(ctx, r.Tree.Selected(), chain.Update)...) })
	if r.Updated = true; failure != nil {
		return nil, exit.MarkOutside(failure)
	}
	return files, err
}

// explainEmpty tells a slip in what was asked for from an output that is empty.
func (r Render) explainEmpty(findings *api.Findings) {
	var environments, accounts []string
	selected := r.Tree.Selected()
	for _, u := range selected {
		for _, e := range u.Config.Environments {
			environments = append(environments, e.Name)
			if r.Environment == "" || r.Environment == e.Name {
				accounts = append(accounts, e.Accounts...)
			}
		}
	}
	hasStandalone := slices.ContainsFunc(r.Tree.Standalone, func(s source.Standalone) bool { return r.Tree.Selects("", s.File) })
	switch {
	case hasStandalone && r.Environment == "" && r.Account == "":
		// Its function has said why it made nothing.
	case len(selected) == 0:
		r.Tree.ReportEmpty(findings)
	case r.Environment != "" && !slices.Contains(environments, r.Environment):
		findings.Errorf(api.Origin{}, "there is no environment %q; %s", r.Environment, names.Suggest(r.Environment, names.SortedUnique(environments)))
	case r.Account != "":
		findings.Errorf(api.Origin{}, "nothing runs in the account %q; %s", r.Account, names.Suggest(r.Account, names.SortedUnique(accounts)))
	}
}
