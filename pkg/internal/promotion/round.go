package promotion

import (
	"maps"
	"slices"
	"time"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/model/versions"
)

// Round is one round of promotion, from Begin to Finish. It works on a copy of the lock.
type Round struct {
	config        *api.DeliveryConfig
	oldLock       *api.DeliveryLock // as given to Begin; it is never changed
	lock          *api.DeliveryLock
	now           time.Time
	orders        map[string]versions.Order // by reference
	eligibleCache map[string][]api.Version  // the results of eligibleVersions, by reference
}

// Promote returns what the lock becomes as of now. The config must be free of errors.
func Promote(config *api.DeliveryConfig, lock *api.DeliveryLock, now time.Time) *Outcome {
	return Begin(config, lock, now).Finish()
}

// Begin brings a copy of the lock, which may be nil, in line with the config.
// Nothing moves until Finish.
func Begin(config *api.DeliveryConfig, lock *api.DeliveryLock, now time.Time) *Round {
	config = config.At(lock, new(api.Findings)) // the findings were reported when the lock was loaded
	r := &Round{
		config:        config,
		oldLock:       lock,
		lock:          versions.CloneLock(lock),
		now:           now.UTC().Truncate(time.Second),
		orders:        map[string]versions.Order{},
		eligibleCache: map[string][]api.Version{},
	}
	r.lock.Name = config.Name
	for _, a := range config.Artifacts {
		r.orders[a.Reference] = versions.OrderOf(a)
	}
	r.forgetRemoved()
	r.dateNewReleases()
	r.recordBestSet()
	r.dateNewPreviews()
	for _, e := range r.environments() {
		e.syncRollout()
	}
	return r
}

// Lock returns the round's copy of the lock, without promoting.
func (r *Round) Lock() *api.DeliveryLock {
	r.dropEmptyTracks()
	return r.lock
}

// Finish promotes, upstream environments first, and then trims the lock.
func (r *Round) Finish() *Outcome {
	outcome := &Outcome{Lock: r.lock}
	r.warnOfRemovedArtifacts(&outcome.Findings)
	for _, e := range r.environments() {
		e.promote()
	}
	if r.config.PromoteConfig {
		// An environment may have taken a snapshot of the config that uses other artifacts.
		r.config = r.config.At(r.lock, new(api.Findings))
		for _, e := range r.environments() {
			e.syncRollout()
		}
	}
	keep := r.newKeepList()
	var groups []group
	var candidatesByGroup [][]candidate
	for _, e := range r.environments() {
		for _, g := range e.groups() {
			candidates := g.candidates()
			g.requestApprovals(candidates)
			keep.addCandidates(g, candidates)
			groups = append(groups, g)
			candidatesByGroup = append(candidatesByGroup, candidates)
		}
	}
	r.trim(keep)
	for i, g := range groups {
		g.addToOutcome(outcome, candidatesByGroup[i])
	}
	r.dropEmptyTracks()
	return outcome
}

// dateNewReleases sets FirstSeen, which resolve leaves empty because it is not given the time.
func (r *Round) dateNewReleases() {
	for _, a := range r.lock.Artifacts {
		for _, release := range a.Versions {
			if release.FirstSeen.IsZero() {
				release.FirstSeen = r.now
			}
		}
	}
}

// forgetRemoved drops the state of the artifacts and environments that have left the config.
func (r *Round) forgetRemoved() {
	isRemoved := func(reference string) bool { return r.config.Artifact(reference) == nil }
	hasRemovedMember := func(set api.Set) bool { return slices.ContainsFunc(slices.Collect(maps.Keys(set)), isRemoved) }
	maps.DeleteFunc(r.lock.Artifacts, func(reference string, _ *api.ArtifactLock) bool { return isRemoved(reference) })
	maps.DeleteFunc(r.lock.Environments, func(name string, _ *api.EnvironmentLock) bool { return r.config.Environment(name) == nil })
	r.lock.Sets = slices.DeleteFunc(r.lock.Sets, hasRemovedMember)
	for _, state := range r.lock.Environments {
		maps.DeleteFunc(state.Artifacts, func(reference string, _ *api.Track) bool { return isRemoved(reference) })
		state.Sets = slices.DeleteFunc(state.Sets, func(run *api.SetRun) bool { return hasRemovedMember(run.Versions) })
	}
}

func (r *Round) warnOfRemovedArtifacts(f *api.Findings) {
	for _, e := range r.config.Environments {
		for reference, track := range r.oldLock.Environment(e.Name).Artifacts {
			if r.config.Artifact(reference) == nil && (track.Current != nil || len(track.Vetoes) > 0) {
				f.Warnf(r.config.Origin, "the lock forgets %s, with its versions, pins and vetoes; if that artifact only has a new name, restore the lock and give it reference: %s", reference, reference)
			}
		}
	}
}
