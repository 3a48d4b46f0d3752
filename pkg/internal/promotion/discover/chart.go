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
)

// inCharts finds a version of a chart, or the best one if version is "".
// A lock spells it as Chart.yaml does, with '+', wherever the chart is.
func (f *Finder) inCharts(ctx context.Context, l *Listing, a *api.Artifact, version string) (api.Version, error) {
	at, list := chart.At(a.Repository, a.Name), f.listIndex
	if at.OCI() {
		list = f.listRegistry
	}
	known, digestOf, err := list(ctx, at)
	if err != nil {
		return api.Version{}, err
	}
	slices.Sort(known)
	has := func(version string) bool {
		_, found := slices.BinarySearch(known, version)
		return found
	}
	l.exists = func(r *api.Release) (bool, bool) { return has(r.Version.Tag), true }
	if version = chart.Version(version); version == "" {
		if version, err = best(l, a, known); err != nil {
			return api.Version{}, err
		}
	}
	if !has(version) {
		wayOut := "publish it, or name another"
		if bare := strings.TrimPrefix(version, "v"); has(bare) {
			wayOut = "write " + bare
		} else if has("v" + bare) {
			wayOut = "write v" + bare
		}
		return api.Version{}, &NoVersionError{fmt.Sprintf("%s has no version %q; %s", at, version, wayOut)}
	}
	digest, err := digestOf(version)
	found := api.Version{Tag: version, Digest: digest}
	if err == nil {
		l.holds = func(r *api.Release) bool { return r.Version == found }
	}
	return found, err
}

type digestFinder func(version string) (string, error)

func (f *Finder) listRegistry(ctx context.Context, at chart.Location) ([]string, digestFinder, error) {
	versions, err := f.registry.Tags(ctx, at.Image())
	if err != nil && strings.HasSuffix(at.Repository, "/"+at.Name) {
		err = errors.Join(err, fmt.Errorf("the chart's name is added to repository, so that may need to lose its /%s", at.Name))
	}
	for i, tag := range versions {
		versions[i] = chart.Version(tag)
	}
	return versions, func(version string) (string, error) { return f.registry.Digest(ctx, at.Image(), chart.Tag(version)) }, err
}

func (f *Finder) listIndex(ctx context.Context, at chart.Location) ([]string, digestFinder, error) {
	index, err := f.charts.Index(ctx, at.Repository)
	if err != nil {
		return nil, nil, err
	}
	entries, err := index.Entries(at.Name)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", at.Repository, err)
	}
	if len(entries) == 0 && !slices.Contains(index.Names(), at.Name) {
		return nil, nil, &NoVersionError{fmt.Sprintf("%s has no chart %q; %s", at.Repository, at.Name, names.Choices(at.Name, index.Names()))}
	}
	return slices.Collect(maps.Keys(entries)), func(version string) (string, error) {
		entry := entries[version]
		if moved, _ := chart.Parse(entry.URLs[0]); moved.OCI() {
			return "", &NoVersionError{fmt.Sprintf("%s keeps version %s in a registry, where Flux does not follow an index; set repository to %s", at, version, moved.Repository)}
		}
		return f.charts.Digest(ctx, at.Repository, entry)
	}, nil
}
