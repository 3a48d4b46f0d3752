// Package artifact says what each type of artifact does: how its versions are found, and what
// templates see of a version. It links no network client, since the offline functions use it too;
// package discover passes in the [Remotes].
package artifact

import (
	"context"
	"strings"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/chart"
	"github.com/keelson-fn/keelson/pkg/internal/model/versions"
)

// types has one entry for each type of artifact that package api parses, and a test fails if one is
// missing. To add a type, implement [Type] in a file like git.go, and add it here. If it talks to a
// new kind of server, add a method to [Remotes]. artifactTypes in package api lists the other steps.
var types = map[string]Type{
	api.Docker:         image{},
	api.Git:            gitRepository{},
	api.Helm:           helmChart{},
	api.ConfigArtifact: snapshot{},
}

// TypeOf returns an artifact's type. For a type that is not in the table, the result never finds a version.
func TypeOf(a *api.Artifact) Type {
	if known, ok := types[a.Type]; ok {
		return known
	}
	return unknown{}
}

// Type is one type of artifact.
type Type interface {
	// Find asks the artifact's repository for a version. Even if it returns a [NoVersionError], the
	// Answer's functions may be set, to say what has become of the versions that were found before.
	Find(ctx context.Context, remotes Remotes, q Query) (Answer, error)
	// Fits reports whether a release in a lock could be of this type. A lock does not record the type, so
	// this goes by the form of the release.
	Fits(r *api.Release) bool
	// TemplateFields returns what a template sees as .Artifacts.REFERENCE in an account with that mirror.
	TemplateFields(a *api.Artifact, r *api.Release, mirror api.Mirror) map[string]any
}

// Remotes are the registries, git hosts and chart repositories.
type Remotes interface {
	// ImageTags returns the tags of a repository, sorted. releases leaves out the tags that only hold signatures.
	ImageTags(ctx context.Context, repository string) (all, releases []string, err error)
	// ImageDigest returns the digest of a tag. If the registry says that it has no such tag, missing is
	// set as well as err.
	ImageDigest(ctx context.Context, repository, tag string) (digest string, missing bool, err error)
	// GitRefs returns the commit of each branch and of each tag.
	GitRefs(ctx context.Context, url string) (branches, tags map[string]string, err error)
	// ChartVersions returns a chart's versions as its Chart.yaml spells them, and a function that finds their digests.
	ChartVersions(ctx context.Context, at chart.Location) ([]string, DigestFinder, error)
}

// DigestFinder returns the digest of one version of a chart.
type DigestFinder func(version string) (string, error)

// Query says which version of an artifact to look for.
type Query struct {
	Artifact   *api.Artifact
	Repository string
	// Name is a tag, or a branch if Branch is set. An empty Name asks for the best tag by the artifact's strategy.
	Name   string
	Branch bool
}

// bestTag returns the best of some tags by the artifact's strategy.
func (q Query) bestTag(tags []string) (string, error) {
	tag, err := versions.OrderOf(q.Artifact).Tags.Best(tags)
	if err != nil {
		return "", &NoVersionError{q.Repository + ": " + err.Error()}
	}
	return tag, nil
}

// Answer is what a repository has said in reply to a Query.
type Answer struct {
	Version api.Version
	// Exists reports whether a version that was found in this repository before is still there. known is
	// false if the answer does not show that. Exists may be nil.
	Exists func(*api.Release) (exists, known bool)
	// Holds reports whether this repository is certain to have a version that was found in another one,
	// before the artifact moved. Holds may be nil.
	Holds func(*api.Release) bool
}

// NoVersionError means that the repository answered, but has no version that fits the query. Any other
// error means that there was no answer.
type NoVersionError struct{ Reason string }

func (e *NoVersionError) Error() string { return e.Reason }

// isChart reports whether a release's repository is the location of a chart.
func isChart(r *api.Release) bool {
	_, ok := chart.Parse(r.Repository)
	return ok
}

// isCommit reports whether a release's digest is a git commit, which has no algorithm in front.
func isCommit(r *api.Release) bool { return !strings.Contains(r.Version.Digest, ":") }
