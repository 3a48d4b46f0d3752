package artifact

import (
	"context"

	"github.com/keelson-fn/keelson/pkg/api"
)

// snapshot is the type of the artifact that promoteConfig adds, whose versions are the config's own shared part.
type snapshot struct{}

func (snapshot) Find(context.Context, Remotes, Query) (Answer, error) {
	return Answer{}, &NoVersionError{"a snapshot exists only in the lock"}
}

func (snapshot) Fits(r *api.Release) bool { return !isChart(r) && !isCommit(r) }

func (snapshot) TemplateFields(_ *api.Artifact, r *api.Release, _ api.Mirror) map[string]any {
	return map[string]any{"Repository": r.Repository, "Tag": r.Version.Tag, "Digest": r.Version.Digest}
}
