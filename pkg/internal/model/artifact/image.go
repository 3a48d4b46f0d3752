package artifact

import (
	"context"
	"fmt"
	"slices"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
)

// image is the type docker.
type image struct{}

func (image) Find(ctx context.Context, remotes Remotes, q Query) (Answer, error) {
	if q.Name != "" {
		return findImageTag(ctx, remotes, q)
	}
	all, releases, err := remotes.ImageTags(ctx, q.Repository)
	if err != nil {
		return Answer{}, err
	}
	answer := Answer{Exists: func(r *api.Release) (bool, bool) {
		_, listed := slices.BinarySearch(all, r.Version.Tag)
		return listed, true
	}}
	if answer.Version.Tag, err = q.bestTag(releases); err != nil {
		return answer, err
	}
	// If a listed tag has no manifest, the registry is at fault, so that is not turned into a NoVersionError.
	answer.Version.Digest, _, err = remotes.ImageDigest(ctx, q.Repository, answer.Version.Tag)
	answer.Holds = func(r *api.Release) bool { return r.Version == answer.Version }
	return answer, err
}

// findImageTag looks up the one tag that the query names, without listing the repository's tags.
func findImageTag(ctx context.Context, remotes Remotes, q Query) (Answer, error) {
	if !names.IsImageTag(q.Name) {
		return Answer{}, &NoVersionError{fmt.Sprintf("%q cannot be an image's tag", q.Name)}
	}
	digest, missing, err := remotes.ImageDigest(ctx, q.Repository, q.Name)
	answer := Answer{
		Version: api.Version{Tag: q.Name, Digest: digest},
		Exists:  func(r *api.Release) (bool, bool) { return !missing, r.Version.Tag == q.Name },
	}
	if missing {
		return answer, &NoVersionError{fmt.Sprintf("%s has no tag %q; push it, or name another", q.Repository, q.Name)}
	}
	answer.Holds = func(r *api.Release) bool { return r.Version == answer.Version }
	return answer, err
}

func (image) Fits(r *api.Release) bool { return !isChart(r) && !isCommit(r) }

func (image) TemplateFields(_ *api.Artifact, r *api.Release, mirror api.Mirror) map[string]any {
	return map[string]any{
		"Repository": mirror.Image(r.Repository), "Image": mirror.Image(r.Image()),
		"Tag": r.Version.Tag, "Digest": r.Version.Digest,
	}
}
