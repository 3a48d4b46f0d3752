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
	"github.com/keelson-fn/keelson/pkg/krm/host"
)

// Follower turns Kptfiles into chains.
type Follower struct {
	// Functions returns Keelson's own, by name.
	Functions func(now time.Time) map[string]host.Function
	Now       func() time.Time
	// AllowExec lets other people's programs run.
	AllowExec bool
	// Folder is the source tree's root, or "" for one that is not on disk.
	Folder string
}

const rootKptfile = "Kptfile"

// Chain returns how a tree is rendered: as its Kptfile says, or else by the function render.
func (f Follower) Chain(tree *source.Tree) engine.Chain {
	var chain engine.Chain
	var steps []step
	configFolders := sync.OnceValue(func() map[string]bool { return foldersAbove(tree.Selected()) })
	for _, file := range tree.Kptfiles {
		if file != rootKptfile {
			if configFolders()[path.Dir(file)] {
				f.checkNested(tree, file, &chain.Findings)
			}
			continue
		}
		for _, written := range Read(tree.FS, file, &chain.Findings) {
			if written.Image != "" || written.Exec != "" {
				steps = append(steps, f.identify(written, &chain.Findings))
			}
		}
	}
	if len(steps) == 0 {
		chain.Each = f.Functions(time.Time{})["render"].Run
		return chain
	}
	if chain.Findings.Has(api.Error) {
		return chain
	}
	steps = takeUpdates(steps, &chain)
	emits := slices.IndexFunc(steps, func(s step) bool { return s.function.Emits })
	checkSteps(tree, steps, emits, &chain)

	r := run{Follower: f, steps: steps, emits: emits}
	if chain.All = r.all; !slices.ContainsFunc(steps, r.needsPackage) {
		chain.Each = r.each
	}
	return chain
}

// foldersAbove returns those that hold a config, at any depth.
func foldersAbove(units []*krm.Unit) map[string]bool {
	folders := map[string]bool{}
	for _, u := range units {
		for folder := path.Dir(u.Config.Origin.File); !folders[folder]; folder = path.Dir(folder) {
			folders[folder] = true
		}
	}
	return folders
}

// checkNested refuses a pipeline that kpt would run on a config ahead of the root's.
func (f Follower) checkNested(tree *source.Tree, file string, findings *api.Findings) {
	for _, written := range Read(tree.FS, file, findings) {
		if s := f.identify(written, new(api.Findings)); s.own != "render" || s.Config != nil || s.IsNarrowed() {
			findings.Errorf(s.Origin, "the command follows only the Kptfile at the root of the source tree, and would skip this step; move it there, or run kpt fn render")
		}
	}
}

// takeUpdates takes out the steps that change locks.
func takeUpdates(steps []step, chain *engine.Chain) (rest []step) {
	var updates []krm.Func
	for _, s := range steps {
		switch {
		case s.own != "resolve" && s.own != "promote":
			rest = append(rest, s)
		case s.IsNarrowed() || s.Validator || len(rest) > 0:
			chain.Findings.Errorf(s.Origin, "the command runs %s only at the start of the mutators, and without selectors; move it there, or run kpt fn render", s.own)
		default:
			updates = append(updates, s.function.Run)
			chain.Update, chain.UpdateAt = krm.Chain(updates...), s.Origin
		}
	}
	return rest
}

func checkSteps(tree *source.Tree, steps []step, emits int, chain *engine.Chain) {
	for i, s := range steps {
		if s.own == "" {
			continue
		}
		var findings api.Findings
		options, _ := resourcelist.Options(s.Config, s.function.Emits, s.function.Options, &findings)
		for _, finding := range findings {
			chain.Findings.Errorf(s.Origin, "its config: %s", finding.Message)
		}
		switch {
		case options.Path != "":
			chain.Findings.Errorf(s.Origin, "path is for a kustomize generator; remove it")
		case s.function.Emits && (i != emits || s.Validator), emits >= 0 && i > emits && s.function.Alone == nil && s.function.Standalone == nil:
			chain.Findings.Errorf(s.Origin, "a pipeline has one emit or render, among its mutators, and %s cannot follow that; move this step, or remove it", s.own)
		case s.function.Emits:
			chain.Options = *options
		}
	}
	if emits < 0 && len(tree.Units) > 0 {
		chain.Findings.Errorf(api.Origin{File: rootKptfile}, "this pipeline renders no config; add the mutator exec: keelson fn render")
	}
}

// run is a pipeline that has passed its checks.
type run struct {
	Follower
	steps []step
	emits int // the position of emit or render, or -1
}

// needsPackage reports whether a step must see more than one unit.
func (r run) needsPackage(s step) bool {
	afterEmit := r.emits >= 0 && slices.IndexFunc(r.steps, func(other step) bool { return other.Step == s.Step }) > r.emits
	alone := s.function.Alone != nil && (s.function.Run == nil || afterEmit || r.emits < 0)
	// A check changes nothing, so it can see objects wherever they have got to.
	return s.own == "" || s.IsNarrowed() || !s.function.Checks && (alone || s.Validator)
}

// on runs one of our steps on a unit.
func (s step) on(ctx context.Context, u *krm.Unit) error {
	if u.Config == nil && s.function.Standalone == nil && !s.function.Checks {
		return nil
	}
	return s.function.Run(ctx, u)
}

func (r run) each(ctx context.Context, u *krm.Unit) error {
	if u.Config != nil && r.emits < 0 {
		return nil // the chain is refused once the whole tree is read
	}
	for _, s := range r.steps {
		if err := s.on(ctx, u); err != nil {
			return err
		}
	}
	checkExpanded(u)
	return nil
}

func (r run) all(ctx context.Context, work *engine.Work) error {
	for _, s := range r.steps {
		var err error
		switch {
		case s.function.Emits && s.IsNarrowed():
			narrow(s, work)
			err = work.Each(ctx, s.on)
		case r.needsPackage(s):
			err = r.onPackage(ctx, s, work)
		default:
			err = work.Each(ctx, s.on)
		}
		if err != nil || work.Findings.Has(api.Error) {
			return err
		}
	}
	for _, s := range work.Standalone {
		checkExpanded(s.Unit)
	}
	return nil
}

// checkExpanded is for objects outside any config, which never reach emit and its check.
func checkExpanded(u *krm.Unit) {
	for _, o := range u.Objects {
		if function := kube.FunctionFor(o.Node); u.Config == nil && function != "" && !u.Has(api.Error) {
			u.Errorf(o.Origin, "this needs the function %s, which has not run; put it in the Kptfile's pipeline", function)
		}
	}
}
