package discover

import (
	"context"

	"github.com/keelson-fn/keelson/pkg/api"
)

// Branches returns the commit of each branch of a git repository.
func (f *Finder) Branches(ctx context.Context, platform *api.Platform, url string) (map[string]string, error) {
	f.connect(platform)
	refs, err := f.git.Refs(ctx, url)
	if err != nil {
		return nil, err
	}
	return refs.Branches, nil
}
