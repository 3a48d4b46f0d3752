// Package artifact says what each type of artifact does: how its versions are
// found, and what a template learns of one. It links no network client, since
// the offline functions use it too; package discover passes in the [Remotes].
package artifact

import (
	"context"
	"strings"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/chart"
	"github.com/keelson-fn/keelson/pkg/internal/model/versions"
)

// types has one entry for each type that package api parses; a test holds the two together.
var types = map[string]Type{
	api.Docker:         image{},
	api.Git:            gitRepository{},
	api.Helm:           helmChart{},
	api.ConfigArtifact: snapshot{},
}

// TypeOf returns an artifact's type. One that the table lacks has no versions.
func TypeOf(a *api.Artifact) Type {
	if known, ok := types[a.Type]; ok {
		return known
	}
	return unknown{}
}

// Type is one type of artifact.
type Type interface {
	// Find asks the artifact's repository for a version. With a [NoVersionError],
	// the answer still says what is known of the versions that were found before.
	Find(ctx context.Context, remotes Remotes, q Query) (Answer, error)
	// Fits reports whether a release in a lock is one of this type.
	Fits(r *api.Release) bool
	// TemplateFields returns what a template sees as .Artifacts.REFERENCE in an account with that mirror.
	TemplateFields(a *api.Artifact, r *api.Release, mirror api.Mirror) map[string]any
}

// Remotes are the registries, git hosts and chart repositories.
type Remotes interface {
	// ImageTags returns the tags of a repository, sorted. The second list leaves out those that only hold signatures.
	ImageTags(ctx context.Context, repository string) (all, releases []string, err error)
	// ImageDigest sets missing, along with the error, if the registry says that it has no such tag.
	ImageDigest(ctx context.Context, repository, tag string) (digest string, missing bool, err error)
	// GitRefs returns the commit of each branch and of each tag.
	GitRefs(ctx context.Context, url string) (branches, tags map[string]string, err error)
	// ChartVersions returns a chart's versions as its Chart.yaml spells them, and what finds the digest of one.
	ChartVersions(ctx context.Context, at chart.Location) ([]string, DigestFinder, error)
}

// DigestFinder returns the digest of one version of a chart.
type DigestFinder func(version string) (string, error)

// Query says which version of an artifact to look for.
type Query struct {
	Artifact   *api.Artifact
	Repository string
	// Name is a tag, or with Branch a branch. It is "" for the best tag by the artifact's strategy.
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

// Answer is what a repository has said.
type Answer struct {
	Version api.Version
	// Exists says whether a version that was found here before is still here. Its
	// second result is false where the answer does not tell. It may be nil.
	Exists func(*api.Release) (exists, known bool)
	// Holds reports whether a version from another repository is, for certain, here too. It may be nil.
	Holds func(*api.Release) bool
}

// NoVersionError is an answer from a repository in which there is nothing to
// deploy. Any other error is a failure to get an answer.
type NoVersionError struct{ Reason string }

func (e *NoVersionError) Error() string { return e.Reason }

// isChart and isCommit tell the types apart by the form of a release, since a lock does not record the type.
func isChart(r *api.Release) bool {
	_, ok := chart.Parse(r.Repository)
	return ok
}

func isCommit(r *api.Release) bool { return !strings.Contains(r.Version.Digest, ":") }
