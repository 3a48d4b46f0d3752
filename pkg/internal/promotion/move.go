package promotion

import (
	"slices"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
)

// promote moves an environment: first for pins and vetoes, which do not wait,
// and then through the gates.
func (e environment) promote() {
	forced := e.moveToPins()
	if len(forced) == 0 {
		// After a move to a pin, the verdict is about versions that no longer run.
		e.vetoFailedVersions()
	}
	for _, g := range e.groups() {
		forced = append(forced, g.leaveVetoed()...)
	}
	e.startRollout(forced)

	// The rollout starts after all groups have moved. Otherwise the second group
	// would have to wait for a verdict on the first.
	var promoted []string
	for _, g := range e.groups() {
		promoted = append(promoted, g.takeBestCandidate()...)
	}
	if len(promoted) > 0 {
		e.startRollout(append(forced, promoted...))
	}
}

// moveToPins makes each pinned version current, and returns the references that moved.
func (e environment) moveToPins() (moved []string) {
	for _, a := range e.Artifacts {
		track := e.track(a.Reference)
		if track.Pin == nil || e.isCurrent(a.Reference, track.Pin.Version) {
			continue
		}
		if track.Run(track.Pin.Version) == nil {
			e.countPromotion()
		}
		e.move(a.Reference, track.Pin.Version, api.ViaPin)
		moved = append(moved, a.Reference)
	}
	return moved
}

// takeBestCandidate moves to the best candidate that no gate holds back, and returns the members that moved.
func (g group) takeBestCandidate() (moved []string) {
	candidates := g.candidates()
	i := slices.IndexFunc(candidates, func(c candidate) bool { return len(c.waits) == 0 })
	if i < 0 {
		return nil
	}
	moved = g.changedMembers(candidates[i].set)
	for _, reference := range moved {
		g.move(reference, candidates[i].set[reference], "")
	}
	g.countPromotion()
	return moved
}

func (e environment) startRollout(moved []string) {
	if len(moved) > 0 {
		e.state.Rollout.Changed = names.SortedUnique(moved)
		e.state.Rollout.Deployed = false
		e.syncRollout()
	}
}

// move makes a version current. A version that has run here before keeps the health that it showed then.
func (e environment) move(reference string, v api.Version, via string) {
	track := e.track(reference)
	run := &api.Run{Version: v, Via: via, Since: e.now, CameUnder: e.checksHash()}
	if earlier := track.Run(v); earlier != nil {
		run.Health = earlier.Health
		track.History = slices.DeleteFunc(track.History, func(other *api.Run) bool { return other == earlier })
	}
	if replaced := track.Current; replaced != nil {
		run.Back = via == api.ViaVeto || via == api.ViaPin && e.compare(reference, v, replaced.Version) < 0
		replaced.Until = e.now
		pauseSoak(&replaced.Health, e.now)
		track.History = slices.Insert(track.History, 0, replaced)
	}
	track.Current = run
	unskip(track, v)
}
