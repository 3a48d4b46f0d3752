// Package kptfile runs the pipeline of a source tree's Kptfile for the command.
//
// Keelson's functions work on the units, as they do without a Kptfile. A step that
// needs the whole package gets a ResourceList like kpt's (list.go), and what it
// changes is taken back into the units (merge.go).
package kptfile

import (
	"context"
	"path"
	"slices"
	"sync"
	"time"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/engine"
	"github.com/keelson-fn/keelson/pkg/internal/engine/resourcelist"
	"github.com/keelson-fn/keelson/pkg/internal/source"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// Runner turns Kptfiles into chains.
type Runner struct {
	// Functions returns Keelson's own functions by name, as of a time.
	Functions func(now time.Time) map[string]Function
	// AllowExec lets other people's programs run.
	AllowExec bool
	// Folder is the source tree's root, or "" for a tree that is not on disk.
	Folder string
}

// Function is one of Keelson's own functions.
type Function struct {
	resourcelist.Function
	// ChangesLocks is set if the function's result is a new lock, which must be stored before a render.
	ChangesLocks bool
}

const (
	rootKptfile = "Kptfile"
	// defaultFunction is the whole chain of a tree whose Kptfile has no pipeline.
	defaultFunction = "render"
)

// Chain returns how a tree is rendered: as its Kptfile says, or else by the function render.
func (r Runner) Chain(tree *source.Tree) engine.Chain {
	var chain engine.Chain
	steps := r.readSteps(tree, &chain.Findings)
	if len(steps) == 0 {
		chain.Steps = []engine.Step{{OnUnit: r.Functions(time.Time{})[defaultFunction].Run}}
		return chain
	}
	if chain.Findings.Has(api.Error) {
		return chain
	}
	steps = takeUpdates(steps, &chain)
	emitAt := slices.IndexFunc(steps, func(s step) bool { return s.function.Emits })
	checkSteps(steps, emitAt, &chain)
	if emitAt < 0 && len(tree.Units()) > 0 {
		chain.Findings.Errorf(api.Origin{File: rootKptfile}, "this pipeline renders no config; add the mutator exec: keelson fn render")
	}
	for i, s := range steps {
		switch {
		case s.function.Emits && s.isNarrowed():
			chain.Steps = append(chain.Steps, engine.Step{OnTree: s.leaveOutHidden}, engine.Step{OnUnit: s.runOnUnit})
		case s.needsPackage(i > emitAt):
			chain.Steps = append(chain.Steps, engine.Step{OnTree: func(ctx context.Context, work *engine.Work) error {
				return r.runOnPackage(ctx, s, work)
			}})
		default:
			chain.Steps = append(chain.Steps, engine.Step{OnUnit: s.runOnUnit})
		}
	}
	chain.Steps = append(chain.Steps, engine.Step{OnUnit: refuseUnexpanded})
	return chain
}

// readSteps returns the steps of the root's Kptfile, and refuses those of others that would apply to a selected config.
func (r Runner) readSteps(tree *source.Tree, findings *api.Findings) []step {
	var steps []step
	configFolders := sync.OnceValue(func() map[string]bool { return foldersAbove(tree.Selected()) })
	for _, file := range tree.Kptfiles {
		switch {
		case file == rootKptfile:
			for _, entry := range readPipeline(tree.FS, file, findings) {
				if entry.Image != "" || entry.Exec != "" {
					steps = append(steps, r.identify(entry, findings))
				}
			}
		case configFolders()[path.Dir(file)]:
			r.refuseNested(tree, file, findings)
		}
	}
	return steps
}

// foldersAbove returns the folders that hold a config, at any depth.
func foldersAbove(units []*krm.Unit) map[string]bool {
	folders := map[string]bool{}
	for _, u := range units {
		for folder := path.Dir(u.Config.Origin.File); !folders[folder]; folder = path.Dir(folder) {
			folders[folder] = true
		}
	}
	return folders
}

// refuseNested refuses a pipeline that kpt would run on a config ahead of the root's. A plain render does no harm.
func (r Runner) refuseNested(tree *source.Tree, file string, findings *api.Findings) {
	for _, entry := range readPipeline(tree.FS, file, findings) {
		if s := r.identify(entry, new(api.Findings)); s.name != defaultFunction || s.Config != nil || s.isNarrowed() {
			findings.Errorf(s.Origin, "the command follows only the Kptfile at the root of the source tree, and would skip this step; move it there, or run kpt fn render")
		}
	}
}

// takeUpdates moves the steps that change locks into the chain's Update, and returns the rest.
func takeUpdates(steps []step, chain *engine.Chain) (rest []step) {
	var updates []krm.Func
	for _, s := range steps {
		switch {
		case !s.function.ChangesLocks:
			rest = append(rest, s)
		case s.isNarrowed() || s.Validator || len(rest) > 0:
			chain.Findings.Errorf(s.Origin, "the command runs %s only at the start of the mutators, and without selectors; move it there, or run kpt fn render", s.name)
		default:
			updates = append(updates, s.function.Run)
			chain.Update, chain.UpdateAt = krm.Chain(updates...), s.Origin
		}
	}
	return rest
}

// checkSteps checks the order and the options of Keelson's own steps, and gives the chain those of emit.
// emitAt is the position of the first step that emits, or -1.
func checkSteps(steps []step, emitAt int, chain *engine.Chain) {
	for i, s := range steps {
		if s.name == "" {
			continue
		}
		var findings api.Findings
		options, _ := resourcelist.Options(s.Config, s.function.Function, &findings)
		for _, finding := range findings {
			chain.Findings.Errorf(s.Origin, "its config: %s", finding.Message)
		}
		misplacedEmit := s.function.Emits && (i != emitAt || s.Validator)
		tooLate := emitAt >= 0 && i > emitAt && s.function.Alone == nil && s.function.Standalone == nil
		switch {
		case options.Path != "":
			chain.Findings.Errorf(s.Origin, "path is for a kustomize generator; remove it")
		case misplacedEmit || tooLate:
			chain.Findings.Errorf(s.Origin, "a pipeline has one emit or render, among its mutators, and %s cannot follow that; move this step, or remove it", s.name)
		case s.function.Emits:
			chain.Options = *options
		}
	}
}

// needsPackage reports whether a step must see more than one unit.
// afterEmit says that no emit is still to come, so that the step finds finished objects.
func (s step) needsPackage(afterEmit bool) bool {
	if s.name == "" || s.isNarrowed() {
		return true
	}
	if s.function.Checks {
		return false // it changes nothing, so it can see the objects wherever they have got to
	}
	return s.Validator || s.function.Alone != nil && (s.function.Run == nil || afterEmit)
}

// runOnUnit runs one of Keelson's own steps on a unit.
func (s step) runOnUnit(ctx context.Context, u *krm.Unit) error {
	if u.Config == nil && s.function.Standalone == nil && !s.function.Checks {
		return nil
	}
	return s.function.Run(ctx, u)
}

// refuseUnexpanded reports a standalone object whose function has not run. For a config's objects, emit does that.
func refuseUnexpanded(_ context.Context, u *krm.Unit) error {
	if u.Config != nil {
		return nil
	}
	for _, o := range u.Objects {
		if function := kube.FunctionFor(o.Node); function != "" && !u.Has(api.Error) {
			u.Errorf(o.Origin, "this needs the function %s, which has not run; put it in the Kptfile's pipeline", function)
		}
	}
	return nil
}
