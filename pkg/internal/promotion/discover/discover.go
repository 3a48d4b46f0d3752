// Package discover asks registries and git remotes which versions an artifact
// has, and records them in its lock.
package discover

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/model/versions"
	"github.com/keelson-fn/keelson/pkg/internal/remote/git/gitremote"
	"github.com/keelson-fn/keelson/pkg/internal/remote/helmrepo"
	"github.com/keelson-fn/keelson/pkg/internal/remote/oci"
	"github.com/keelson-fn/keelson/pkg/internal/remote/oci/cosign"
)

// Finder asks each repository once, so make a new one for each run. The zero
// value is ready, and safe for concurrent use within one source tree.
type Finder struct {
	once     sync.Once
	registry *oci.Client
	git      *gitremote.Client
	charts   *helmrepo.Client
}

// NoVersionError is an answer from a repository in which there is nothing to
// deploy. Any other error is a failure to get an answer.
type NoVersionError struct{ Reason string }

func (e *NoVersionError) Error() string { return e.Reason }

// Listing is what a repository says about an artifact.
type Listing struct {
	repository string
	// Best is nil where Missing says why there is none.
	Best    *api.Release
	Missing *NoVersionError
	// exists says whether a known version is still there, where that can be told.
	exists func(*api.Release) (exists, known bool)
	// holds reports whether a version from elsewhere is, for certain, here too.
	holds func(*api.Release) bool
}

// Best lists an artifact's repository, and finds the best version in it.
func (f *Finder) Best(ctx context.Context, platform *api.Platform, a *api.Artifact) (*Listing, error) {
	name, branch := versions.Of(a).Followed()
	return f.find(ctx, platform, a, name, branch)
}

// Tag finds the version that one tag stands for now, whatever the artifact's strategy.
func (f *Finder) Tag(ctx context.Context, platform *api.Platform, a *api.Artifact, tag string) (*Listing, error) {
	if a.Type == api.ConfigArtifact {
		return &Listing{Missing: &NoVersionError{"a snapshot exists only in the lock"}}, nil
	}
	name, branch := versions.Of(a).Followed()
	return f.find(ctx, platform, a, tag, branch && name == tag)
}

func (f *Finder) connect(platform *api.Platform) {
	f.once.Do(func() {
		f.registry, f.git = oci.New(oci.Options{PlainHTTP: platform.InsecureRegistries}), gitremote.New()
		f.charts = helmrepo.New(platform.InsecureRegistries)
	})
}

// find looks for a tag or branch, or for the best tag if name is "".
func (f *Finder) find(ctx context.Context, platform *api.Platform, a *api.Artifact, name string, branch bool) (*Listing, error) {
	f.connect(platform)
	repository, err := platform.Repository(a)
	if err != nil {
		return &Listing{Missing: &NoVersionError{err.Error()}}, nil //nolint:nilerr // a fault of the config, not a failure outside
	}
	l := &Listing{repository: repository}
	var version api.Version
	switch a.Type {
	case api.Git:
		version, err = f.inGit(ctx, l, a, name, branch)
	case api.Helm:
		version, err = f.inCharts(ctx, l, a, name)
	default:
		version, err = f.inRegistry(ctx, l, a, name)
	}
	if errors.As(err, &l.Missing) {
		return l, nil
	}
	if err != nil {
		return nil, err
	}
	// A lock that cannot be read again must never be written.
	if err := new(api.Version).UnmarshalText([]byte(version.String())); err != nil {
		return nil, fmt.Errorf("%s gave an answer that cannot be used: %w", repository, err)
	}
	l.Best = &api.Release{Version: version, Repository: repository, Branch: branch}
	return l, nil
}

func best(l *Listing, a *api.Artifact, tags []string) (string, error) {
	tag, err := versions.Of(a).Tags.Best(tags)
	if err != nil {
		return "", &NoVersionError{l.repository + ": " + err.Error()}
	}
	return tag, nil
}

func (f *Finder) inRegistry(ctx context.Context, l *Listing, a *api.Artifact, tag string) (api.Version, error) {
	listed := tag == ""
	if !listed && !names.IsImageTag(tag) {
		return api.Version{}, &NoVersionError{fmt.Sprintf("%q cannot be an image's tag", tag)}
	}
	if listed {
		tags, err := f.registry.Tags(ctx, l.repository)
		if err != nil {
			return api.Version{}, err
		}
		l.exists = func(r *api.Release) (bool, bool) {
			_, found := slices.BinarySearch(tags, r.Version.Tag)
			return found, true
		}
		if tag, err = best(l, a, slices.DeleteFunc(slices.Clone(tags), cosign.IsOwnTag)); err != nil {
			return api.Version{}, err
		}
	}
	digest, err := f.registry.Digest(ctx, l.repository, tag)
	if !listed {
		l.exists = func(r *api.Release) (bool, bool) { return err == nil, r.Version.Tag == tag }
		if errors.Is(err, oci.ErrNoSuchTag) {
			return api.Version{}, &NoVersionError{fmt.Sprintf("%s has no tag %q; push it, or name another", l.repository, tag)}
		}
	}
	version := api.Version{Tag: tag, Digest: digest}
	l.holds = func(r *api.Release) bool { return r.Version == version }
	return version, err
}

func (f *Finder) inGit(ctx context.Context, l *Listing, a *api.Artifact, name string, branch bool) (api.Version, error) {
	refs, err := f.git.Refs(ctx, l.repository)
	if err != nil {
		return api.Version{}, err
	}
	commit := func(name string, branch bool) string {
		if branch {
			return refs.Branches[name]
		}
		return refs.Tags[name]
	}
	l.exists = func(r *api.Release) (bool, bool) { return commit(r.Version.Tag, r.Branch) != "", true }
	l.holds = func(r *api.Release) bool { return commit(r.Version.Tag, r.Branch) == r.Version.Digest }
	if name == "" {
		if name, err = best(l, a, slices.Collect(maps.Keys(refs.Tags))); err != nil {
			return api.Version{}, err
		}
	}
	if commit(name, branch) == "" {
		what := map[bool]string{true: "branch", false: "tag"}[branch]
		return api.Version{}, &NoVersionError{fmt.Sprintf("%s has no %s %q; push it, or name another", l.repository, what, name)}
	}
	return api.Version{Tag: name, Digest: commit(name, branch)}, nil
}
