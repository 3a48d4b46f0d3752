package promotion

import (
	"fmt"
	"maps"
	"slices"

	"github.com/keelson-fn/keelson/pkg/api"
)

// These limits say how much a lock remembers, besides what is current or pinned.
const (
	keepBest            = 10 // versions of an artifact, sets that were found, and approved candidates
	keepRecent          = 5  // runs in an environment's history
	keepPerPurpose      = 3  // runs to return to, healthy runs, and candidates behind the same gates
	keepAutomaticVetoes = 10 // automatic vetoes of versions that the lock has otherwise forgotten
)

// limitFor returns the usual limit, or 1 for snapshots of the config, which are too large to keep many of.
func limitFor(reference string, usual int) int {
	if reference == api.ConfigArtifact {
		return 1
	}
	return usual
}

func firstN[T any](n int, list []T) []T { return list[:min(n, len(list))] }

// filter returns a new list of the items that match.
func filter[T any](list []T, matches func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return !matches(item) })
}

// keepList holds the versions and sets that a later round may still need.
type keepList struct {
	versions map[string]map[api.Version]bool // by reference
	sets     []api.Set
}

func (l *keepList) addVersion(reference string, v api.Version) {
	if l.versions[reference] == nil {
		l.versions[reference] = map[api.Version]bool{}
	}
	l.versions[reference][v] = true
}

func (l *keepList) addSet(set api.Set) {
	for reference, v := range set {
		l.addVersion(reference, v)
	}
	if len(set) > 1 {
		l.sets = append(l.sets, set)
	}
}

// hasSet reports whether a set of the lock is to be kept. It may have more members
// than a set on the list, as long as all of its versions are kept too.
func (l *keepList) hasSet(set api.Set) bool {
	for reference, v := range set {
		if !l.versions[reference][v] {
			return false
		}
	}
	return slices.ContainsFunc(l.sets, func(kept api.Set) bool { return includes(set, kept) })
}

// newKeepList lists the best versions and sets, and what each environment needs of its past.
func (r *Round) newKeepList() *keepList {
	l := &keepList{versions: map[string]map[api.Version]bool{}}
	for reference, a := range r.lock.Artifacts {
		// The release that was found last has the highest serial, from which the next one counts on.
		if len(a.Versions) > 0 {
			l.addVersion(reference, a.Versions[0].Version)
		}
		for _, v := range firstN(limitFor(reference, keepBest), r.eligibleVersions(reference)) {
			l.addVersion(reference, v)
		}
	}
	if len(r.config.Together) > 0 {
		for _, set := range firstN(keepBest, r.lock.Sets) {
			l.addSet(set)
		}
	}
	for name := range r.lock.Environments {
		l.addHistory(r.environmentNamed(name))
	}
	return l
}

// addHistory keeps an environment's pins, its current and recent runs, and some runs that a rollback could return to.
func (l *keepList) addHistory(e environment) {
	for reference, track := range e.state.Artifacts {
		if track.Pin != nil {
			l.addVersion(reference, track.Pin.Version)
		}
		recent := firstN(1+limitFor(reference, keepRecent), track.Runs())
		returnable := filter(track.History, func(run *api.Run) bool { return e.canReturnTo(reference, run) })
		healthy := filter(returnable, func(run *api.Run) bool { return run.Result == api.Healthy })
		for _, run := range slices.Concat(recent, firstN(keepPerPurpose, returnable), firstN(keepPerPurpose, healthy)) {
			l.addVersion(reference, run.Version)
		}
	}
	if len(e.config.Together) == 0 {
		return
	}
	healthy := filter(e.state.Sets, func(run *api.SetRun) bool { return run.Result == api.Healthy })
	for _, run := range slices.Concat(firstN(1+keepRecent, e.state.Sets), firstN(keepPerPurpose, healthy)) {
		l.addSet(run.Versions)
	}
}

// addCandidates keeps the best few of the candidates that the same gates hold back:
// when those gates open, no other would be taken. A gate such as min-age opens
// for the oldest candidate first, so behind such a gate the oldest is kept too.
func (l *keepList) addCandidates(g group, candidates []candidate) {
	byGates := map[string][]candidate{}
	for _, c := range candidates {
		gates := ""
		for _, w := range c.waits {
			gates += fmt.Sprintln(w.Gate, slices.Index(g.Constraints, w.constraint), w.Until.IsZero())
		}
		byGates[gates] = append(byGates[gates], c)
	}
	var kept []candidate
	for _, list := range byGates {
		kept = append(kept, firstN(keepPerPurpose, list)...)
		oldest := list[len(list)-1]
		if slices.ContainsFunc(oldest.waits, func(w Wait) bool { return constraintTypes[w.Gate].opensOldestFirst }) {
			kept = append(kept, oldest)
		}
	}
	// An approval that was given before the other gates opened must outlast newer tags.
	for _, reference := range g.members {
		track := g.track(reference)
		approved := filter(candidates, func(c candidate) bool {
			judgement := track.Judgement(c.set[reference])
			return judgement != nil && judgement.Verdict == api.Approved
		})
		kept = append(kept, firstN(keepBest, approved)...)
	}
	for _, c := range kept {
		l.addSet(c.set)
		l.addSet(c.takenFrom)
	}
}

// trim removes from the lock all that is not on the list. People's vetoes stay,
// because a vetoed digest could come back under any tag, at any time.
func (r *Round) trim(keep *keepList) {
	clear(r.eligibleCache)
	for reference, a := range r.lock.Artifacts {
		a.Versions = slices.DeleteFunc(a.Versions, func(release *api.Release) bool { return !keep.versions[reference][release.Version] })
	}
	r.lock.Sets = slices.DeleteFunc(r.lock.Sets, func(set api.Set) bool { return !keep.hasSet(set) })
	for _, state := range r.lock.Environments {
		state.Sets = slices.DeleteFunc(state.Sets, func(run *api.SetRun) bool { return !keep.hasSet(run.Versions) })
		for reference, track := range state.Artifacts {
			r.trimTrack(reference, track, keep.versions[reference])
		}
	}
}

func (r *Round) trimTrack(reference string, track *api.Track, kept map[api.Version]bool) {
	track.History = slices.DeleteFunc(track.History, func(run *api.Run) bool { return !kept[run.Version] })
	track.Judgements = slices.DeleteFunc(track.Judgements, func(j *api.Judgement) bool {
		if !kept[j.Version] {
			return true
		}
		// An open request for approval ends once the environment has reached or passed the version.
		return j.Verdict == "" && track.Current != nil && r.compare(reference, j.Version, track.Current.Version) <= 0
	})
	track.Skipped = slices.DeleteFunc(track.Skipped, func(v api.Version) bool { return !kept[v] })
	expendable := filter(track.Vetoes, func(veto *api.Decision) bool { return veto.Automatic && !kept[veto.Version] })
	oldest := expendable[:max(0, len(expendable)-keepAutomaticVetoes)]
	track.Vetoes = slices.DeleteFunc(track.Vetoes, func(veto *api.Decision) bool { return slices.Contains(oldest, veto) })
}

// dropEmptyTracks removes the tracks that say nothing, such as those that [environment.track] added for a mere look.
func (r *Round) dropEmptyTracks() {
	for _, state := range r.lock.Environments {
		maps.DeleteFunc(state.Artifacts, func(_ string, t *api.Track) bool {
			return t.Current == nil && t.Pin == nil && len(t.Vetoes)+len(t.Judgements)+len(t.Skipped)+len(t.History) == 0
		})
	}
}
