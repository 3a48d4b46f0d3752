package promotion

import (
	"maps"
	"slices"

	"github.com/keelson-fn/keelson/pkg/api"
)

// candidate is a set that is better than the current one, with the gates that hold it back.
type candidate struct {
	set api.Set
	// takenFrom is the set in the lock from which set was made, and which the lock
	// must therefore keep. It is nil in a group of one artifact.
	takenFrom api.Set
	waits     []Wait
}

func (c candidate) isHeldBy(gates ...string) bool {
	return slices.ContainsFunc(c.waits, func(w Wait) bool { return slices.Contains(gates, w.Gate) })
}

// candidates returns the group's candidates, best first.
func (g group) candidates() []candidate {
	eligible := map[string][]api.Version{}
	for _, reference := range g.members {
		eligible[reference] = g.eligibleVersions(reference)
	}
	current := g.currentSet()
	var candidates []candidate
	for _, c := range g.possibleSets() {
		isNoUpgrade := func(reference string) bool {
			v := c.set[reference]
			running, hasVersion := current[reference]
			return !slices.Contains(eligible[reference], v) || hasVersion && g.compare(reference, v, running) <= 0
		}
		hasSameSet := func(other candidate) bool { return maps.Equal(other.set, c.set) }
		changed := g.changedMembers(c.set)
		if len(changed) > 0 && !slices.ContainsFunc(changed, isNoUpgrade) && !slices.ContainsFunc(candidates, hasSameSet) {
			candidates = append(candidates, c)
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int {
		for _, reference := range g.members {
			if order := g.compare(reference, b.set[reference], a.set[reference]); order != 0 {
				return order
			}
		}
		return 0
	})
	if len(candidates) > 0 {
		shared := g.sharedWaits()
		for i, c := range candidates {
			candidates[i].waits = append(g.candidateWaits(c.set), shared...)
		}
	}
	return candidates
}

// possibleSets returns the sets that the group could take, whether or not they are
// better than the current one. Versions of several artifacts are never combined
// freely: they must have been the best at the same time, or have run together upstream.
func (g group) possibleSets() []candidate {
	var possible []candidate
	if !g.hasSeveralMembers() {
		for _, v := range g.eligibleVersions(g.members[0]) {
			possible = append(possible, candidate{set: api.Set{g.members[0]: v}})
		}
		return possible
	}
	recorded := slices.Clone(g.lock.Sets)
	for _, c := range g.Gates(api.DependsOn) {
		for _, run := range g.environmentNamed(c.Environment).state.Sets {
			recorded = append(recorded, run.Versions)
		}
	}
	for _, whole := range recorded {
		set := g.narrowToMembers(whole)
		if set == nil {
			continue
		}
		// A member that is pinned, or that a pin has put ahead, may stay while the others move.
		withPins := maps.Clone(set)
		for reference, v := range g.currentSet() {
			track := g.track(reference)
			if track.Pin != nil || g.compare(reference, v, set[reference]) > 0 && track.Current.Via == api.ViaPin {
				withPins[reference] = v
			}
		}
		possible = append(possible, candidate{set: set, takenFrom: whole}, candidate{set: withPins, takenFrom: whole})
	}
	return possible
}

// recordBestSet puts the best versions of the artifacts that move together first
// among the lock's sets, which makes them a possible set for every environment.
func (r *Round) recordBestSet() {
	best := api.Set{}
	for _, reference := range r.config.Together {
		if eligible := r.eligibleVersions(reference); len(eligible) > 0 {
			best[reference] = eligible[0]
		}
	}
	if len(best) > 1 {
		others := slices.DeleteFunc(r.lock.Sets, func(set api.Set) bool { return maps.Equal(set, best) })
		r.lock.Sets = append([]api.Set{best}, others...)
	}
}
