package artifact

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/keelson-fn/keelson/pkg/api"
)

// gitRepository is the type git.
type gitRepository struct{}

func (gitRepository) Find(ctx context.Context, remotes Remotes, q Query) (Answer, error) {
	branches, tags, err := remotes.GitRefs(ctx, q.Repository)
	if err != nil {
		return Answer{}, err
	}
	commitOf := func(name string, branch bool) string {
		if branch {
			return branches[name]
		}
		return tags[name]
	}
	answer := Answer{
		Exists: func(r *api.Release) (bool, bool) { return commitOf(r.Version.Tag, r.Branch) != "", true },
		Holds:  func(r *api.Release) bool { return commitOf(r.Version.Tag, r.Branch) == r.Version.Digest },
	}
	if q.Name == "" {
		if q.Name, err = q.bestTag(slices.Collect(maps.Keys(tags))); err != nil {
			return answer, err
		}
	}
	answer.Version = api.Version{Tag: q.Name, Digest: commitOf(q.Name, q.Branch)}
	if answer.Version.Digest == "" {
		noun := "tag"
		if q.Branch {
			noun = "branch"
		}
		return answer, &NoVersionError{fmt.Sprintf("%s has no %s %q; push it, or name another", q.Repository, noun, q.Name)}
	}
	return answer, nil
}

func (gitRepository) Fits(r *api.Release) bool { return !isChart(r) && isCommit(r) }

func (gitRepository) TemplateFields(_ *api.Artifact, r *api.Release, _ api.Mirror) map[string]any {
	return map[string]any{"Repository": r.Repository, "Tag": r.Version.Tag, "Commit": r.Version.Digest}
}
