package app

import (
	"context"
	"errors"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/output"
	"github.com/keelson-fn/keelson/pkg/internal/source"
)

// Check is keelson check.
type Check struct {
	RenderOptions
	// Folder or Target names the output to compare with. Both may be empty.
	Folder string
	Target Target
	// UsePlatformOutput compares with the Platform's repository, if it has one and no other output is named.
	UsePlatformOutput bool
}

// Checked is the result of a check.
type Checked struct {
	// Plan has all findings. It has changes and moves only if it was compared, and has no errors.
	Plan *output.Plan
	// ComparedWith is the output's folder or branch, or "" for none.
	ComparedWith string
}

// Run renders a workspace, and writes nothing.
func (c Check) Run(ctx context.Context, w *source.Workspace) (Checked, error) {
	targetNamed := c.Target != Target{}
	if c.Folder != "" && targetNamed {
		return Checked{}, errors.New("compare with either --out or --repo and --branch")
	}
	render, checked := c.render(w.Folder), Checked{ComparedWith: c.Folder}
	var err error
	if render.Previous, err = readFolder(c.Folder); err != nil {
		return Checked{}, err
	}
	tree, err := readWithLocks(ctx, w, c.Target, c.Folder)
	if err != nil {
		return Checked{}, err
	}
	platform := tree.Shared.Platform
	byPlatform := c.UsePlatformOutput && c.Folder == "" && platform.Output.Repo != ""
	if (targetNamed || byPlatform) && !tree.Findings.Has(api.Error) {
		fetched, err := c.Target.fetch(ctx, platform, w, false)
		if err != nil {
			return Checked{}, err
		}
		if render.Previous, err = output.Read(fetched.liveFS()); err != nil {
			return Checked{}, err
		}
		checked.ComparedWith = fetched.Branch
	}
	if update := kptfileUpdate(render.Chain(tree)); update != nil {
		if err := update(ctx, tree).Err; err != nil {
			return Checked{}, err
		}
		render.LocksUpdated = true
	}
	if checked.Plan, err = render.Check(ctx, tree); err != nil {
		return Checked{}, err
	}
	if checked.Plan.Findings.Has(api.Error) {
		checked.Plan.Changes, checked.Plan.Moves = nil, nil
	}
	return checked, nil
}
