package promotion

import (
	"slices"
	"strings"

	"github.com/keelson-fn/keelson/pkg/api"
)

// group is the artifacts that move as one in an environment.
type group struct {
	environment
	members []string // the artifacts' references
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

func (g group) hasSeveralMembers() bool { return len(g.members) > 1 }

// currentSet returns the versions that the group runs. A member that has no version yet is left out.
func (g group) currentSet() api.Set {
	set := api.Set{}
	for _, reference := range g.members {
		if run := g.track(reference).Current; run != nil {
			set[reference] = run.Version
		}
	}
	return set
}

// changedMembers returns the members whose version would change if the group took the set.
func (g group) changedMembers(set api.Set) []string {
	return slices.DeleteFunc(slices.Clone(g.members), func(reference string) bool {
		if run := g.track(reference).Current; run != nil {
			return run.Version == set[reference]
		}
		return set[reference] == api.Version{}
	})
}

// narrowToMembers returns the members' versions from a set that may have other
// artifacts too. It returns nil if the set lacks a member.
func (g group) narrowToMembers(set api.Set) api.Set {
	narrowed := api.Set{}
	for _, reference := range g.members {
		v, ok := set[reference]
		if !ok {
			return nil
		}
		narrowed[reference] = v
	}
	return narrowed
}

// healthIn returns the health that a set has shown in an environment, or nil if it never ran there.
func (g group) healthIn(e environment, set api.Set) *api.Health {
	if !g.hasSeveralMembers() {
		if run := e.track(g.members[0]).Run(set[g.members[0]]); run != nil {
			return &run.Health
		}
		return nil
	}
	if len(set) != len(g.members) {
		return nil
	}
	// An upstream environment may use more artifacts, so several of its runs can
	// include the set. Take the latest run with a verdict, or else the latest run.
	var latest *api.Health
	for _, run := range e.state.Sets {
		if includes(run.Versions, set) && (latest == nil || latest.Result == "" && run.Result != "") {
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

// describeSet returns a text such as "web 1.2.0 with api 2.0.0".
func (g group) describeSet(set api.Set) string {
	var parts []string
	for _, reference := range g.members {
		parts = append(parts, reference+" "+g.versionName(reference, set[reference]))
	}
	return strings.Join(parts, " with ")
}
