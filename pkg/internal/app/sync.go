package app

import (
	"context"
	"fmt"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/kptpkg/vendoring"
	"github.com/keelson-fn/keelson/pkg/internal/remote/git"
	"github.com/keelson-fn/keelson/pkg/internal/source"
)

// Sync is keelson sync.
type Sync struct {
	// Update moves each package to the commit that its branch or tag has now.
	Update bool
	// CacheFolder keeps fetched commits. It is "" for the user's cache.
	CacheFolder string
}

// Run vendors the packages that a workspace's ClusterPackages list, and says what became of each.
func (s Sync) Run(ctx context.Context, w *source.Workspace) ([]*vendoring.Outcome, api.Findings, error) {
	cache := git.Cache{Folder: s.CacheFolder}
	if cache.Folder == "" {
		cache = vendoring.UserCache()
	}
	plan, err := vendoring.Sync{Folder: w.Folder, FS: w.FS(), Cache: cache, Update: s.Update}.Plan(ctx, w.Selection)
	if err != nil || plan.Has(api.Error) {
		return nil, plan.Findings, err
	}
	if err := plan.Apply(w); err != nil {
		return nil, plan.Findings, fmt.Errorf("%w; run sync again to finish", err)
	}
	return plan.Outcomes, plan.Findings, nil
}
