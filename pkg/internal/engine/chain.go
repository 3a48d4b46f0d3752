// Package engine runs a chain of functions over a source tree. The command and
// the KRM hosts all go through it, which is why they give the same objects.
//
// [Chain.Emit] returns the units with their objects. [Render.Run] runs the same
// chain with one more step, which prints the objects, and returns the output's plan.
package engine

import (
	"context"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/concurrency"
	"github.com/keelson-fn/keelson/pkg/internal/source"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// Chain is how a source tree is rendered.
type Chain struct {
	// Steps end with emit.
	Steps []Step
	// Update has the steps of a Kptfile that change the locks, or is nil. The caller runs
	// it before the render, and stores the locks. UpdateAt is where the Kptfile asks for it.
	Update   krm.Func
	UpdateAt api.Origin
	// Options are those that the Kptfile gives emit.
	Options api.Render
	// Findings with an error keep the chain from running.
	Findings api.Findings
}

// Step is one step of a chain. Exactly one of its fields is set.
type Step struct {
	// OnUnit is run on each unit by itself.
	OnUnit krm.Func
	// OnTree is for a step that must see all units at once, such as someone else's program.
	OnTree func(context.Context, *Work) error
}

// ChainFor returns the chain that renders a tree.
type ChainFor func(*source.Tree) Chain

// Always returns the chain of one function, whatever the tree.
func Always(f krm.Func) ChainFor {
	return func(*source.Tree) Chain { return Chain{Steps: []Step{{OnUnit: f}}} }
}

// Emit renders a tree, and returns its units with their objects. The tree does not change.
// If environments are given, the findings about any others are dropped.
func (c Chain) Emit(ctx context.Context, tree *source.Tree, environments ...string) (*Work, error) {
	w := &Work{Tree: tree, bind: bindToLock, environments: environments}
	return w, w.run(ctx, c)
}

// bindToLock gives each environment the snapshot of the config that the lock has for it.
// The lock may have changed since the config was parsed.
func bindToLock(_ context.Context, u *krm.Unit) error {
	if u.Config != nil && !u.Has(api.Error) {
		u.Config = u.Config.At(u.Lock, &u.Findings)
	}
	return nil
}

// Each runs a function that may wait for the network on the units that have no errors.
// It changes the units themselves, and returns each one's failure.
func Each(ctx context.Context, units []*krm.Unit, f krm.Func) []error {
	return concurrency.MapN(concurrency.NetworkWorkers, units, func(u *krm.Unit) error {
		if u.Has(api.Error) {
			return nil
		}
		return f(ctx, u)
	})
}
