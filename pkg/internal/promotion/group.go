package promotion

import (
	"maps"
	"slices"
	"strings"

	"github.com/keelson-fn/keelson/pkg/api"
)

// group is the artifacts that move as one in an environment.
type group struct {
	environment
	members []string // references
}

func (e environment) groups() []group {
	var groups []group
	together := group{environment: e}
	for _, a := range e.Artifacts {
		if slices.Contains(e.config.Together, a.Reference) {
			together.members = append(together.members, a.Reference)
		} else {
			groups = append(groups, group{e, []string{a.Reference}})
		}
	}
	if len(together.members) > 0 {
		groups = append(groups, together)
	}
	return groups
}

func (e environment) groupOf(reference string) group {
	groups := e.groups()
	return groups[slices.IndexFunc(groups, func(g group) bool { return slices.Contains(g.members, reference) })]
}

func (g group) isSet() bool { return len(g.members) > 1 }

// current lacks the members that have no version yet.
func (g group) current() api.Set {
	set := api.Set{}
	for _, reference := range g.members {
		if run := g.track(reference).Current; run != nil {
			set[reference] = run.Version
		}
	}
	return set
}

// changes returns the members in which a set differs from what is current.
func (g group) changes(set api.Set) []string {
	return slices.DeleteFunc(slices.Clone(g.members), func(reference string) bool {
		run := g.track(reference).Current
		return run != nil && run.Version == set[reference] || run == nil && set[reference] == api.Version{}
	})
}

// part returns a set's versions of the members, or nil if it lacks one.
func (g group) part(set api.Set) api.Set {
	part := api.Set{}
	for _, reference := range g.members {
		v, ok := set[reference]
		if !ok {
			return nil
		}
		part[reference] = v
	}
	return part
}

// health returns what a set has shown in an environment, or nil if it never ran there.
func (g group) health(in environment, set api.Set) *api.Health {
	if !g.isSet() {
		if run := in.track(g.members[0]).Run(set[g.members[0]]); run != nil {
			return &run.Health
		}
		return nil
	}
	// Upstream, the set may have more members, and so several runs that fit.
	var latest *api.Health
	for _, run := range in.state.Sets {
		if len(set) == len(g.members) && includes(run.Versions, set) && (latest == nil || latest.Result == "" && run.Result != "") {
			latest = &run.Health
		}
	}
	return latest
}

// includes reports whether a set has all the versions of another.
func includes(whole, part api.Set) bool {
	for reference, v := range part {
		if whole[reference] != v {
			return false
		}
	}
	return true
}

// noteBestSet remembers which versions of the config's together were the best at one time.
func (d *Round) noteBestSet() {
	best := api.Set{}
	for _, reference := range d.config.Together {
		if live := d.live(reference); len(live) > 0 {
			best[reference] = live[0]
		}
	}
	if len(best) > 1 {
		d.lock.Sets = append([]api.Set{best}, slices.DeleteFunc(d.lock.Sets, func(set api.Set) bool { return maps.Equal(set, best) })...)
	}
}

// candidate is a set that is better than the current one, with the gates that hold it.
type candidate struct {
	set api.Set
	// offer is the set in the lock that it was taken from.
	offer api.Set
	waits []Wait
}

// candidates returns them best first.
func (g group) candidates() []candidate {
	live := map[string][]api.Version{}
	for _, reference := range g.members {
		live[reference] = g.live(reference)
	}
	current := g.current()
	var candidates []candidate
	for _, c := range g.offers(live) {
		set, changes := c.set, g.changes(c.set)
		worse := slices.ContainsFunc(changes, func(reference string) bool {
			was, runs := current[reference]
			return !slices.Contains(live[reference], set[reference]) || runs && g.compare(reference, set[reference], was) <= 0
		})
		if len(changes) > 0 && !worse && !slices.ContainsFunc(candidates, func(other candidate) bool { return maps.Equal(other.set, set) }) {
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
		shared := g.waitsOfAll()
		for i, c := range candidates {
			candidates[i].waits = append(g.waitsOf(c.set), shared...)
		}
	}
	return candidates
}

// offers returns the sets that the group could take, good or not. Several
// artifacts only come in sets that were found together, or that ran upstream.
func (g group) offers(live map[string][]api.Version) []candidate {
	var offers []candidate
	if !g.isSet() {
		for _, v := range live[g.members[0]] {
			offers = append(offers, candidate{set: api.Set{g.members[0]: v}})
		}
		return offers
	}
	found := slices.Clone(g.lock.Sets)
	for _, k := range g.Gates(api.DependsOn) {
		for _, run := range g.Round.environment(k.Environment).state.Sets {
			found = append(found, run.Versions)
		}
	}
	for _, whole := range found {
		set := g.part(whole)
		if set == nil {
			continue
		}
		// What is pinned, or ahead after a pin, stays while the others move.
		held := maps.Clone(set)
		for reference, v := range g.current() {
			if g.track(reference).Pin != nil || g.compare(reference, v, set[reference]) > 0 && g.track(reference).Current.Via == api.ViaPin {
				held[reference] = v
			}
		}
		offers = append(offers, candidate{set: set, offer: whole}, candidate{set: held, offer: whole})
	}
	return offers
}

// describe words a set, as "web 1.2.0 with api 2.0.0".
func (g group) describe(set api.Set) string {
	var parts []string
	for _, reference := range g.members {
		parts = append(parts, reference+" "+g.name(reference, set[reference]))
	}
	return strings.Join(parts, " with ")
}

func (d *Round) name(reference string, v api.Version) string {
	return Name(d.lock.Artifacts[reference], v)
}

// Name returns what to pass as --version: the tag, with some of the digest if
// the lock knows several for it.
func Name(known *api.ArtifactLock, v api.Version) string {
	if known != nil && slices.ContainsFunc(known.Versions, func(r *api.Release) bool { return r.Version.Tag == v.Tag && r.Version != v }) {
		return v.Short()
	}
	return v.Tag
}
