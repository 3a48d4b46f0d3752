package discover

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/chart"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/model/artifact"
	"github.com/keelson-fn/keelson/pkg/internal/remote/git/gitremote"
	"github.com/keelson-fn/keelson/pkg/internal/remote/helmrepo"
	"github.com/keelson-fn/keelson/pkg/internal/remote/oci"
	"github.com/keelson-fn/keelson/pkg/internal/remote/oci/cosign"
)

// clients implements artifact.Remotes with the network clients of one run.
type clients struct {
	registry *oci.Client
	git      *gitremote.Client
	charts   *helmrepo.Client
}

func newClients(platform *api.Platform) *clients {
	return &clients{
		registry: oci.New(oci.Options{PlainHTTP: platform.InsecureRegistries}),
		git:      gitremote.New(),
		charts:   helmrepo.New(platform.InsecureRegistries),
	}
}

func (c *clients) ImageTags(ctx context.Context, repository string) (all, releases []string, err error) {
	all, err = c.registry.Tags(ctx, repository)
	return all, slices.DeleteFunc(slices.Clone(all), cosign.IsCosignTag), err
}

func (c *clients) ImageDigest(ctx context.Context, repository, tag string) (digest string, missing bool, err error) {
	digest, err = c.registry.Digest(ctx, repository, tag)
	return digest, errors.Is(err, oci.ErrNoSuchTag), err
}

func (c *clients) GitRefs(ctx context.Context, url string) (branches, tags map[string]string, err error) {
	refs, err := c.git.Refs(ctx, url)
	return refs.Branches, refs.Tags, err
}

func (c *clients) ChartVersions(ctx context.Context, at chart.Location) ([]string, artifact.DigestFinder, error) {
	if at.OCI() {
		return c.chartVersionsInRegistry(ctx, at)
	}
	return c.chartVersionsInIndex(ctx, at)
}

func (c *clients) chartVersionsInRegistry(ctx context.Context, at chart.Location) ([]string, artifact.DigestFinder, error) {
	versions, err := c.registry.Tags(ctx, at.Image())
	if err != nil && strings.HasSuffix(at.Repository, "/"+at.Name) {
		err = errors.Join(err, fmt.Errorf("the chart's name is added to repository, so that may need to lose its /%s", at.Name))
	}
	for i, tag := range versions {
		versions[i] = chart.Version(tag)
	}
	findDigest := func(version string) (string, error) { return c.registry.Digest(ctx, at.Image(), chart.Tag(version)) }
	return versions, findDigest, err
}

func (c *clients) chartVersionsInIndex(ctx context.Context, at chart.Location) ([]string, artifact.DigestFinder, error) {
	index, err := c.charts.Index(ctx, at.Repository)
	if err != nil {
		return nil, nil, err
	}
	entries, err := index.Entries(at.Name)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", at.Repository, err)
	}
	if len(entries) == 0 && !slices.Contains(index.Names(), at.Name) {
		return nil, nil, &artifact.NoVersionError{Reason: fmt.Sprintf("%s has no chart %q; %s", at.Repository, at.Name, names.Suggest(at.Name, index.Names()))}
	}
	findDigest := func(version string) (string, error) {
		entry := entries[version]
		if download, _ := chart.Parse(entry.URLs[0]); download.OCI() {
			return "", &artifact.NoVersionError{Reason: fmt.Sprintf("%s keeps version %s in a registry, where Flux does not follow an index; set repository to %s", at, version, download.Repository)}
		}
		return c.charts.Digest(ctx, at.Repository, entry)
	}
	return slices.Collect(maps.Keys(entries)), findDigest, nil
}
