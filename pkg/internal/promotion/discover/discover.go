// Package discover asks registries, git hosts and chart repositories which versions
// an artifact has and which keys have signed them, and records the answers in the lock.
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
	// Best is the version that was found. If it is nil, Missing says why.
	Best    *api.Release
	Missing *artifact.NoVersionError
	// exists and holds are Exists and Holds of the repository's artifact.Answer. Either may be nil.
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
	query := artifact.Query{Artifact: a, Repository: repository, Name: name, Branch: branch}
	answer, err := artifact.TypeOf(a).Find(ctx, f.connect(platform), query)
	listing := &Listing{repository: repository, exists: answer.Exists, holds: answer.Holds}
	if errors.As(err, &listing.Missing) {
		return listing, nil
	}
	if err != nil {
		return nil, err
	}
	// Refuse a version that would not parse, or the lock could not be read again.
	if err := new(api.Version).UnmarshalText([]byte(answer.Version.String())); err != nil {
		return nil, fmt.Errorf("%s gave an answer that cannot be used: %w", repository, err)
	}
	listing.Best = &api.Release{Version: answer.Version, Repository: repository, Branch: branch}
	return listing, nil
}
