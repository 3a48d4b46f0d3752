package promotion

import (
	"slices"

	"github.com/keelson-fn/keelson/pkg/api"
)

// vetoFailedVersions implements "onFailure: rollback". After a failed verdict it
// vetoes the versions that are to blame; leaveVetoed then moves away from them.
func (e environment) vetoFailedVersions() {
	rollout := e.state.Rollout
	if e.OnFailure != api.OnFailureRollback || rollout.Result != api.Failed {
		return
	}
	everHealthy := slices.ContainsFunc(e.Required, func(a *api.Artifact) bool {
		return slices.ContainsFunc(e.track(a.Reference).Runs(), func(run *api.Run) bool { return wasHealthy(run.Health) })
	})
	for _, a := range e.Required {
		track := e.track(a.Reference)
		// If nothing has ever been healthy here, only the artifacts that moved last can be blamed.
		isToBlame := isUntried(track) && (everHealthy || slices.Contains(rollout.Changed, a.Reference))
		if !isToBlame || track.Pin != nil || track.Veto(track.Current.Version) != nil || e.runToReturnTo(a.Reference) == nil {
			continue
		}
		reason := "it failed"
		if rollout.Reason != "" {
			reason += ": " + rollout.Reason
		}
		track.Vetoes = append(track.Vetoes, &api.Decision{
			Version: track.Current.Version, By: "keelson", At: e.now, Reason: reason, Automatic: true, Announced: rollout.Announced,
		})
	}
}

// isUntried reports whether the current digest has never been healthy here, under any tag.
// A version that a rollback led to does not count, or one outage would veto the whole history.
func isUntried(track *api.Track) bool {
	if track.Current == nil || track.Current.Via == api.ViaVeto {
		return false
	}
	return !slices.ContainsFunc(track.Runs(), func(run *api.Run) bool {
		return run.Version.Digest == track.Current.Version.Digest && wasHealthy(run.Health)
	})
}

// canReturnTo reports whether a rollback may lead to a run's version.
func (e environment) canReturnTo(reference string, run *api.Run) bool {
	_, veto := e.findVeto(reference, run.Version)
	return !failedByOwnFault(run.Health) && !e.release(reference, run.Version).Deleted && veto == nil
}

// findVeto returns the veto that keeps a version out, and the environment that has
// the veto: this one, or else the nearest upstream. The veto is nil if there is none.
func (e environment) findVeto(reference string, v api.Version) (vetoedIn string, veto *api.Decision) {
	for _, from := range slices.Backward(append(e.upstreams(), e)) {
		if veto := e.lock.Track(from.Name, reference).Veto(v); veto != nil {
			return from.Name, veto
		}
	}
	return "", nil
}

// runToReturnTo returns the run that a veto of the current version leads back to, or nil.
// A higher version is the last resort, because someone chose to leave it for a lower one.
func (e environment) runToReturnTo(reference string) *api.Run {
	track := e.track(reference)
	var higher *api.Run
	for _, run := range track.History {
		if !e.canReturnTo(reference, run) || run.Version.Digest == track.Current.Version.Digest {
			continue
		}
		if e.compare(reference, run.Version, track.Current.Version) < 0 {
			return run
		}
		if higher == nil {
			higher = run
		}
	}
	return higher
}

// setToReturnTo returns the latest earlier set that a rollback may lead to, or nil.
func (g group) setToReturnTo() api.Set {
	for _, run := range g.state.Sets {
		set := g.narrowToMembers(run.Versions)
		if set == nil || failedByOwnFault(run.Health) {
			continue
		}
		changed := g.changedMembers(set)
		isBarred := func(reference string) bool {
			track, v := g.track(reference), set[reference]
			if !slices.Contains(changed, reference) {
				return track.Veto(v) != nil // only a veto in this environment removes a version that runs here
			}
			_, veto := g.findVeto(reference, v)
			return track.Pin != nil || veto != nil || g.release(reference, v).Deleted
		}
		if len(changed) > 0 && !slices.ContainsFunc(g.members, isBarred) {
			return set
		}
	}
	return nil
}

// leaveVetoed rolls back every current version that is vetoed, and returns the
// members that moved. Several members return to an earlier set as a whole if they can.
func (g group) leaveVetoed() (moved []string) {
	destination := g.currentSet()
	for reference, v := range g.currentSet() {
		if track := g.track(reference); track.Veto(v) != nil && track.Pin == nil {
			if run := g.runToReturnTo(reference); run != nil {
				destination[reference] = run.Version
			}
		}
	}
	if len(g.changedMembers(destination)) > 0 && g.hasSeveralMembers() {
		if set := g.setToReturnTo(); set != nil {
			destination = set
		}
	}
	moved = g.changedMembers(destination)
	for _, reference := range moved {
		g.skipDownTo(reference, destination[reference])
		g.move(reference, destination[reference], api.ViaVeto)
	}
	return moved
}

// skipDownTo marks the versions that a rollback to destination goes past. They are
// better than the destination, so they would otherwise enter right after the rollback.
func (e environment) skipDownTo(reference string, destination api.Version) {
	track := e.track(reference)
	for _, v := range e.eligibleVersions(reference) {
		between := e.compare(reference, v, destination) > 0 && e.compare(reference, v, track.Current.Version) <= 0
		if between && track.Veto(v) == nil && !slices.Contains(track.Skipped, v) {
			track.Skipped = append(track.Skipped, v)
		}
	}
}

func unskip(track *api.Track, v api.Version) {
	track.Skipped = slices.DeleteFunc(track.Skipped, func(skipped api.Version) bool { return skipped == v })
}
