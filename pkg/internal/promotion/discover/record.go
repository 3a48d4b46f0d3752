package discover

import (
	"slices"

	"github.com/keelson-fn/keelson/pkg/api"
)

// Snapshot returns the listing of the artifact that promoteConfig adds.
func Snapshot(config *api.DeliveryConfig) (*Listing, error) {
	release, err := config.Snapshot()
	return &Listing{repository: api.ConfigArtifact, Best: release, exists: func(*api.Release) (bool, bool) { return true, true }}, err
}

// Record adds the listing to the lock of an artifact. It forgets nothing: a
// version that the repository has lost is only marked.
func (l *Listing) Record(lock *api.DeliveryLock, reference string) {
	if lock.Artifacts[reference] == nil {
		lock.Artifacts[reference] = &api.ArtifactLock{}
	}
	a := lock.Artifacts[reference]
	if l.Best != nil {
		l.recordBest(a)
		a.Repository = l.repository
	}
	for _, r := range a.Versions {
		if l.holds != nil && l.holds(r) {
			r.Repository = l.repository
		}
		if r.Repository != l.repository || l.exists == nil {
			continue
		}
		if exists, known := l.exists(r); known {
			r.Deleted = !exists
		}
	}
}

func (l *Listing) recordBest(a *api.ArtifactLock) {
	best := a.Find(l.Best.Version)
	if best == nil {
		found := *l.Best
		best = &found
	} else {
		// A tag that moves back, an edit that is reverted, or an artifact that
		// returns to its old repository, makes an old version the newest again.
		movedBack := slices.ContainsFunc(a.Versions, func(r *api.Release) bool {
			return (r.Version.Tag == best.Version.Tag || best.Snapshot != "") && r.Serial > best.Serial
		})
		returned := a.Repository != l.repository && best.Repository == l.repository
		if best.Branch = l.Best.Branch; !movedBack && !returned {
			return
		}
	}
	for _, r := range a.Versions {
		best.Serial = max(best.Serial, r.Serial)
	}
	best.Serial++
	a.Versions = append([]*api.Release{best}, slices.DeleteFunc(a.Versions, func(r *api.Release) bool { return r == best })...)
}
