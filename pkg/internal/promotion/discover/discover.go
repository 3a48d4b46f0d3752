// Package discover asks registries and git remotes which versions an artifact
// has, and records them in its lock.
package discover

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/model/artifact"
	"github.com/keelson-fn/keelson/pkg/internal/model/versions"
)

// Finder asks each repository once, so make a new one for each run. The zero
// value is ready, and safe for concurrent use within one source tree.
type Finder struct {
	once    sync.Once
	clients *clients
}

func (f *Finder) connect(platform *api.Platform) *clients {
	f.once.Do(func() { f.clients = newClients(platform) })
	return f.clients
}

// Listing is what a repository says about an artifact.
type Listing struct {
	repository string
	// Best is nil where Missing says why there is none.
	Best    *api.Release
	Missing *artifact.NoVersionError
	// exists and holds are those of the repository's artifact.Answer.
	exists func(*api.Release) (exists, known bool)
	holds  func(*api.Release) bool
}

// Best lists an artifact's repository, and finds the best version in it.
func (f *Finder) Best(ctx context.Context, platform *api.Platform, a *api.Artifact) (*Listing, error) {
	name, branch := versions.OrderOf(a).Followed()
	return f.find(ctx, platform, a, name, branch)
}

// Tag finds the version that one tag stands for now, whatever the artifact's strategy.
func (f *Finder) Tag(ctx context.Context, platform *api.Platform, a *api.Artifact, tag string) (*Listing, error) {
	name, branch := versions.OrderOf(a).Followed()
	return f.find(ctx, platform, a, tag, branch && name == tag)
}

// Branches returns the commit of each branch of a git repository.
func (f *Finder) Branches(ctx context.Context, platform *api.Platform, url string) (map[string]string, error) {
	branches, _, err := f.connect(platform).GitRefs(ctx, url)
	return branches, err
}

// find looks for a tag or branch, or for the best tag if name is "".
func (f *Finder) find(ctx context.Context, platform *api.Platform, a *api.Artifact, name string, branch bool) (*Listing, error) {
	repository, err := platform.Repository(a)
	if err != nil {
		return &Listing{Missing: &artifact.NoVersionError{Reason: err.Error()}}, nil //nolint:nilerr // a fault of the config, not a failure outside
	}
	answer, err := artifact.TypeOf(a).Find(ctx, f.connect(platform), artifact.Query{Artifact: a, Repository: repository, Name: name, Branch: branch})
	listing := &Listing{repository: repository, exists: answer.Exists, holds: answer.Holds}
	if errors.As(err, &listing.Missing) {
		return listing, nil
	}
	if err != nil {
		return nil, err
	}
	// A lock that cannot be read again must never be written.
	if err := new(api.Version).UnmarshalText([]byte(answer.Version.String())); err != nil {
		return nil, fmt.Errorf("%s gave an answer that cannot be used: %w", repository, err)
	}
	listing.Best = &api.Release{Version: answer.Version, Repository: repository, Branch: branch}
	return listing, nil
}
