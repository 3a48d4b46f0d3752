package artifact

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/chart"
)

// helmChart is the type helm. A lock spells its versions as Chart.yaml does, with '+', wherever the chart is.
type helmChart struct{}

func (helmChart) Find(ctx context.Context, remotes Remotes, q Query) (Answer, error) {
	at := chart.At(q.Artifact.Repository, q.Artifact.Name)
	published, digestOf, err := remotes.ChartVersions(ctx, at)
	if err != nil {
		return Answer{}, err
	}
	slices.Sort(published)
	has := func(version string) bool {
		_, found := slices.BinarySearch(published, version)
		return found
	}
	answer := Answer{Exists: func(r *api.Release) (bool, bool) { return has(r.Version.Tag), true }}
	version := chart.Version(q.Name)
	if version == "" {
		if version, err = q.bestTag(published); err != nil {
			return answer, err
		}
	}
	if !has(version) {
		wayOut := "publish it, or name another"
		if bare := strings.TrimPrefix(version, "v"); has(bare) {
			wayOut = "write " + bare
		} else if has("v" + bare) {
			wayOut = "write v" + bare
		}
		return answer, &NoVersionError{fmt.Sprintf("%s has no version %q; %s", at, version, wayOut)}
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
	// A version stays where it was found when its artifact moves.
	at, found := chart.Parse(r.Repository)
	if !found {
		at = chart.At(a.Repository, a.Name)
	}
	return map[string]any{
		"Repository": at.Mirrored(mirror.Image).Repository, "Chart": at.Name,
		"Version": r.Version.Tag, "Tag": chart.Tag(r.Version.Tag), "Digest": r.Version.Digest,
	}
}
