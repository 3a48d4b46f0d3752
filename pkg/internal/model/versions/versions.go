// Package versions has the operations on a lock's versions that several layers share: ranking the
// releases of an artifact, finding the images that an environment runs, and copying a lock. Resolving,
// promoting and the guard against downgrades all rank by [Order], so they cannot disagree.
package versions

import (
	"cmp"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/tags"
)

// Order ranks the releases of one artifact.
type Order struct {
	artifact *api.Artifact
	// Tags is the order of the artifact's tagVersionStrategy. It is nil if the artifact follows one tag or a branch.
	Tags *tags.Order
}

// OrderOf returns the order of an artifact, which must have been parsed without errors.
func OrderOf(a *api.Artifact) Order {
	order := Order{artifact: a}
	if a.TagVersionStrategy != "" {
		order.Tags, _ = tags.New(tags.Rule{
			Strategy: a.TagVersionStrategy, CaptureGroupRegex: a.CaptureGroupRegex,
			SemverRange: a.SemverRange, ExcludeTags: a.ExcludeTags,
		})
	}
	return order
}

// Followed returns the one tag or branch that the artifact follows, or "".
func (o Order) Followed() (name string, branch bool) {
	if o.artifact.From != nil {
		return o.artifact.From.Branch.Name, true
	}
	return o.artifact.Tag, false
}

// Matches reports whether the artifact's present definition selects the release's tag or branch. A
// release that was found under an earlier definition may not match.
func (o Order) Matches(r *api.Release) bool {
	if o.Tags != nil {
		return !r.Branch && o.Tags.Eligible(r.Version.Tag)
	}
	name, branch := o.Followed()
	return r.Version.Tag == name && r.Branch == branch || o.artifact.Type == api.ConfigArtifact
}

// Compare returns a negative number if a is lower than b, a positive one if it is higher, and 0 for
// the same version. Within one repository, the tags decide. Where they cannot, because a tag moved or
// the artifact was redefined, the release that was found later is higher.
func (o Order) Compare(a, b *api.Release) int {
	if a.Version == b.Version {
		return 0
	}
	byTag := 0
	switch {
	case a.Repository != b.Repository: // the tags of different repositories are not comparable
	case o.Tags != nil && (o.Tags.HasKey(a.Version.Tag) || o.Tags.HasKey(b.Version.Tag)):
		byTag = o.Tags.Compare(a.Version.Tag, b.Version.Tag)
	case o.Matches(a) && !o.Matches(b):
		byTag = 1
	case o.Matches(b) && !o.Matches(a):
		byTag = -1
	}
	return cmp.Or(byTag, cmp.Compare(a.Serial, b.Serial))
}

// PinnedImages returns the pinned image of each docker artifact in an environment, by
// reference, and the references of the artifacts that have no version there yet.
func PinnedImages(lock *api.DeliveryLock, environment string, artifacts ...*api.Artifact) (images map[string]string, waiting []string) {
	images = map[string]string{}
	for _, a := range artifacts {
		current := lock.Current(environment, a.Reference)
		switch {
		case current == nil:
			waiting = append(waiting, a.Reference)
		case a.Type == api.Docker:
			images[a.Reference] = current.Image()
		}
	}
	return images, waiting
}
