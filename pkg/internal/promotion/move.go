package promotion

import (
	"slices"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
)

// promote moves an environment: first for pins and vetoes, which do not wait,
// and then through the gates.
func (e environment) promote() {
	var changed []string
	for _, a := range e.Artifacts {
		if t := e.track(a.Reference); t.Pin != nil && (t.Current == nil || t.Current.Version != t.Pin.Version) {
			if t.Run(t.Pin.Version) == nil {
				e.countPromotion()
			}
			e.move(a.Reference, t.Pin.Version, api.ViaPin)
			changed = append(changed, a.Reference)
		}
	}
	if len(changed) == 0 {
		e.vetoFailure()
	}
	for _, g := range e.groups() {
		changed = append(changed, g.leaveVetoed()...)
	}
	e.startRollout(changed)

	// The rollout is not restarted between groups, so that they can move in one step.
	pinsAndVetoes := len(changed)
	for _, g := range e.groups() {
		candidates := g.candidates()
		i := slices.IndexFunc(candidates, func(c candidate) bool { return len(c.waits) == 0 })
		if i < 0 {
			continue
		}
		for _, reference := range g.changes(candidates[i].set) {
			e.move(reference, candidates[i].set[reference], "")
			changed = append(changed, reference)
		}
		e.countPromotion()
	}
	if len(changed) > pinsAndVetoes {
		e.startRollout(changed)
	}
}

func (e environment) startRollout(changed []string) {
	if len(changed) > 0 {
		e.state.Rollout.Changed = names.SortedUnique(changed)
		e.state.Rollout.Deployed = false
		e.settle()
	}
}

// move makes a version current. One that returns keeps what it has shown here.
func (e environment) move(reference string, v api.Version, via string) {
	t := e.track(reference)
	run := &api.Run{Version: v, Via: via, Since: e.now, CameUnder: e.checks()}
	if earlier := t.Run(v); earlier != nil {
		run.Health = earlier.Health
		t.History = slices.DeleteFunc(t.History, func(r *api.Run) bool { return r == earlier })
	}
	if left := t.Current; left != nil {
		run.Back = via == api.ViaVeto || via == api.ViaPin && e.compare(reference, v, left.Version) < 0
		left.Until = e.now
		pause(&left.Health, e.now)
		t.History = slices.Insert(t.History, 0, left)
	}
	t.Current = run
	t.Skipped = slices.DeleteFunc(t.Skipped, func(skipped api.Version) bool { return skipped == v })
}
