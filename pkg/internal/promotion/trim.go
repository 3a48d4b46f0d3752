package promotion

import (
	"fmt"
	"maps"
	"slices"

	"github.com/keelson-fn/keelson/pkg/api"
)

// How much a lock remembers. What is current or pinned comes on top.
const (
	keepBest      = 10 // of an artifact's versions, and of the sets that were found
	keepRecent    = 5  // of an environment's history
	keepEach      = 3  // rollback targets, healthy runs, and candidates behind the same gates
	keepAutomatic = 10 // automatic vetoes of versions that are otherwise forgotten
)

// spare returns how many versions to keep that nothing needs. Snapshots are too large for more than one.
func spare(reference string, usual int) int {
	if reference == api.ConfigArtifact {
		return 1
	}
	return usual
}

// keepList holds the versions and sets that something may still need.
type keepList struct {
	versions map[string]map[api.Version]bool // by reference
	sets     []api.Set
}

func (k *keepList) add(set api.Set) {
	for reference, v := range set {
		if k.versions[reference] == nil {
			k.versions[reference] = map[api.Version]bool{}
		}
		k.versions[reference][v] = true
	}
	if len(set) > 1 {
		k.sets = append(k.sets, set)
	}
}

// hasSet also counts a set that has more members than one that is needed.
func (k *keepList) hasSet(set api.Set) bool {
	return slices.ContainsFunc(k.sets, func(kept api.Set) bool { return includes(set, kept) })
}

func (k *keepList) addCandidate(c candidate) {
	k.add(c.set)
	k.add(c.offer)
}

func first[T any](n int, list []T, match func(T) bool) []T {
	matching := slices.DeleteFunc(slices.Clone(list), func(item T) bool { return !match(item) })
	return matching[:min(n, len(matching))]
}

func all[T any](T) bool { return true }

func (d *Round) newKeepList() *keepList {
	k := &keepList{versions: map[string]map[api.Version]bool{}}
	for reference, a := range d.lock.Artifacts {
		// The one found last carries the serial on.
		for _, r := range first(1, a.Versions, all) {
			k.add(api.Set{reference: r.Version})
		}
		for _, v := range first(spare(reference, keepBest), d.live(reference), all) {
			k.add(api.Set{reference: v})
		}
	}
	for _, set := range first(keepBest, d.lock.Sets, func(api.Set) bool { return len(d.config.Together) > 0 }) {
		k.add(set)
	}
	for name := range d.lock.Environments {
		k.addHistory(d.environment(name))
	}
	return k
}

func (k *keepList) addHistory(e environment) {
	for reference, t := range e.state.Artifacts {
		if t.Pin != nil {
			k.add(api.Set{reference: t.Pin.Version})
		}
		for _, run := range slices.Concat(
			first(1+spare(reference, keepRecent), t.Runs(), all),
			first(keepEach, t.History, func(r *api.Run) bool { return e.canReturnTo(reference, r) }),
			first(keepEach, t.History, func(r *api.Run) bool { return e.canReturnTo(reference, r) && r.Result == api.Healthy }),
		) {
			k.add(api.Set{reference: run.Version})
		}
	}
	if len(e.config.Together) == 0 {
		return
	}
	for _, run := range slices.Concat(
		first(1+keepRecent, e.state.Sets, all),
		first(keepEach, e.state.Sets, func(r *api.SetRun) bool { return r.Result == api.Healthy }),
	) {
		k.add(run.Versions)
	}
}

// addGroup keeps, of the candidates that the same gates hold, the best few:
// when those gates open, no other would be taken. A gate such as min-age
// opens for the oldest first, so the oldest candidate behind one is kept too.
func (k *keepList) addGroup(g group, candidates []candidate) {
	alike := map[string][]candidate{}
	for _, c := range candidates {
		gates := ""
		for _, w := range c.waits {
			gates += fmt.Sprintln(w.Gate, slices.Index(g.Constraints, w.constraint), w.Until.IsZero())
		}
		alike[gates] = append(alike[gates], c)
	}
	for _, list := range alike {
		for _, c := range first(keepEach, list, all) {
			k.addCandidate(c)
		}
		oldest := list[len(list)-1]
		if slices.ContainsFunc(oldest.waits, func(w Wait) bool { return constraintTypes[w.Gate].opensOldestFirst }) {
			k.addCandidate(oldest)
		}
	}
	// An approval is someone's work, so one that was given ahead outlasts newer tags.
	for _, reference := range g.members {
		t := g.track(reference)
		for _, c := range first(keepBest, candidates, func(c candidate) bool {
			j := t.Judgement(c.set[reference])
			return j != nil && j.Verdict == api.Approved
		}) {
			k.addCandidate(c)
		}
	}
}

// trim forgets all that is not on the list, except people's vetoes: the digest
// of one could come back under any tag, at any time.
func (d *Round) trim(k *keepList) {
	clear(d.ranked)
	for reference, a := range d.lock.Artifacts {
		a.Versions = slices.DeleteFunc(a.Versions, func(r *api.Release) bool { return !k.versions[reference][r.Version] })
	}
	forgotten := func(set api.Set) bool {
		return !k.hasSet(set) || slices.ContainsFunc(slices.Collect(maps.Keys(set)), func(reference string) bool { return !k.versions[reference][set[reference]] })
	}
	d.lock.Sets = slices.DeleteFunc(d.lock.Sets, forgotten)
	for _, state := range d.lock.Environments {
		state.Sets = slices.DeleteFunc(state.Sets, func(run *api.SetRun) bool { return forgotten(run.Versions) })
		for reference, t := range state.Artifacts {
			kept := k.versions[reference]
			t.History = slices.DeleteFunc(t.History, func(r *api.Run) bool { return !kept[r.Version] })
			t.Judgements = slices.DeleteFunc(t.Judgements, func(j *api.Judgement) bool {
				overtaken := j.Verdict == "" && kept[j.Version] && t.Current != nil && d.compare(reference, j.Version, t.Current.Version) <= 0
				return !kept[j.Version] || overtaken
			})
			t.Skipped = slices.DeleteFunc(t.Skipped, func(v api.Version) bool { return !kept[v] })
			surplus := first(len(t.Vetoes), t.Vetoes, func(v *api.Decision) bool { return v.Automatic && !kept[v.Version] })
			surplus = surplus[:max(0, len(surplus)-keepAutomatic)]
			t.Vetoes = slices.DeleteFunc(t.Vetoes, func(v *api.Decision) bool { return slices.Contains(surplus, v) })
		}
	}
}

// dropEmpty removes the entries that were only made to be looked at.
func (d *Round) dropEmpty() {
	for _, state := range d.lock.Environments {
		maps.DeleteFunc(state.Artifacts, func(_ string, t *api.Track) bool {
			return t.Current == nil && t.Pin == nil && len(t.Vetoes)+len(t.Judgements)+len(t.Skipped)+len(t.History) == 0
		})
	}
}
