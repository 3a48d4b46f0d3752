package artifact

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/chart"
)

// helmChart is the type helm. The lock spells a chart's version as Chart.yaml does, with '+', even if
// the chart is in a registry, whose tags have '_' instead.
type helmChart struct{}

func (helmChart) Find(ctx context.Context, remotes Remotes, q Query) (Answer, error) {
	location := chart.At(q.Artifact.Repository, q.Artifact.Name)
	published, digestOf, err := remotes.ChartVersions(ctx, location)
	if err != nil {
		return Answer{}, err
	}
	slices.Sort(published)
	isPublished := func(version string) bool {
		_, found := slices.BinarySearch(published, version)
		return found
	}
	answer := Answer{Exists: func(r *api.Release) (bool, bool) { return isPublished(r.Version.Tag), true }}
	version := chart.Version(q.Name)
	if version == "" {
		if version, err = q.bestTag(published); err != nil {
			return answer, err
		}
	}
	if !isPublished(version) {
		advice := "publish it, or name another"
		if bare := strings.TrimPrefix(version, "v"); isPublished(bare) {
			advice = "write " + bare
		} else if isPublished("v" + bare) {
			advice = "write v" + bare
		}
		return answer, &NoVersionError{fmt.Sprintf("%s has no version %q; %s", location, version, advice)}
	}
	digest, err := digestOf(version)
	if err != nil {
		return answer, err
	}
	answer.Version = api.Version{Tag: version, Digest: digest}
	answer.Holds = func(r *api.Release) bool { return r.Version == answer.Version }
	return answer, nil
}

func (helmChart) Fits(r *api.Release) bool { return isChart(r) && !isCommit(r) }

func (helmChart) TemplateFields(a *api.Artifact, r *api.Release, mirror api.Mirror) map[string]any {
	// A version is fetched from where it was found, even after its artifact has moved.
	location, found := chart.Parse(r.Repository)
	if !found {
		location = chart.At(a.Repository, a.Name)
	}
	return map[string]any{
		"Repository": location.Mirrored(mirror.Image).Repository, "Chart": location.Name,
		"Version": r.Version.Tag, "Tag": chart.Tag(r.Version.Tag), "Digest": r.Version.Digest,
	}
}
