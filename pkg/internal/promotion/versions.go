package promotion

import (
	"slices"

	"github.com/keelson-fn/keelson/pkg/api"
)

// release returns what the lock knows of a version, or nil.
func (r *Round) release(reference string, v api.Version) *api.Release {
	return r.lock.Artifacts[reference].Find(v)
}

// compare is negative when a is lower than b. The lock must know both versions.
func (r *Round) compare(reference string, a, b api.Version) int {
	// Comparing positions in the sorted list saves parsing both tags again.
	bestFirst := r.eligibleCache[reference]
	if i, j := slices.Index(bestFirst, a), slices.Index(bestFirst, b); i >= 0 && j >= 0 {
		return j - i
	}
	return r.orders[reference].Compare(r.release(reference, a), r.release(reference, b))
}

// knownVersions returns every version of an artifact in the lock.
func (r *Round) knownVersions(reference string) []api.Version {
	var list []api.Version
	if a := r.lock.Artifacts[reference]; a != nil {
		for _, release := range a.Versions {
			list = append(list, release.Version)
		}
	}
	return list
}

// eligibleVersions returns, best first, the known versions that the artifact's
// present definition selects, and that still exist in its repository.
func (r *Round) eligibleVersions(reference string) []api.Version {
	list, cached := r.eligibleCache[reference]
	if cached {
		return list
	}
	if known := r.lock.Artifacts[reference]; known != nil {
		for _, release := range known.Versions {
			if release.Repository == known.Repository && !release.Deleted && r.orders[reference].Matches(release) {
				list = append(list, release.Version)
			}
		}
	}
	slices.SortFunc(list, func(a, b api.Version) int { return r.compare(reference, b, a) })
	r.eligibleCache[reference] = list
	return list
}

func (r *Round) versionName(reference string, v api.Version) string {
	return VersionName(r.lock.Artifacts[reference], v)
}

// VersionName returns what to pass as --version to mean v: the tag, with the start of
// the digest if the lock knows several digests for that tag.
func VersionName(known *api.ArtifactLock, v api.Version) string {
	sharesTag := func(other *api.Release) bool { return other.Version.Tag == v.Tag && other.Version != v }
	if known != nil && slices.ContainsFunc(known.Versions, sharesTag) {
		return v.Short()
	}
	return v.Tag
}
