package discover

import (
	"slices"

	"github.com/keelson-fn/keelson/pkg/api"
)

// ConfigListing returns the listing of the artifact that promoteConfig adds, whose versions are snapshots of the config.
func ConfigListing(config *api.DeliveryConfig) (*Listing, error) {
	release, err := config.Snapshot()
	alwaysExists := func(*api.Release) (exists, known bool) { return true, true }
	return &Listing{repository: api.ConfigArtifact, Best: release, exists: alwaysExists}, err
}

// Record adds the listing to the lock of an artifact. It forgets nothing: a
// version that the repository has lost is only marked as deleted.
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

// recordBest puts the best version first in the lock, with the highest serial, if it is new or has become the newest again.
func (l *Listing) recordBest(a *api.ArtifactLock) {
	best := a.Find(l.Best.Version)
	if best == nil {
		best = new(*l.Best)
	} else {
		// A tag that moves back, an edit that is reverted, or an artifact that
		// returns to its old repository, makes an old version the newest again.
		movedBack := slices.ContainsFunc(a.Versions, func(r *api.Release) bool {
			return (r.Version.Tag == best.Version.Tag || best.Snapshot != "") && r.Serial > best.Serial
		})
		returned := a.Repository != l.repository && best.Repository == l.repository
		best.Branch = l.Best.Branch
		if !movedBack && !returned {
			return
		}
	}
	for _, r := range a.Versions {
		best.Serial = max(best.Serial, r.Serial)
	}
	best.Serial++
	others := slices.DeleteFunc(a.Versions, func(r *api.Release) bool { return r == best })
	a.Versions = append([]*api.Release{best}, others...)
}
