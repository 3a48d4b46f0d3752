package promotion

import (
	"slices"
	"strings"
	"time"

	"github.com/keelson-fn/keelson/pkg/api"
)

// dependsOnConstraint lets a version in once it has been healthy upstream, for the soak if there is one.
var dependsOnConstraint = constraintType{
	describe: func(c *api.Constraint) string {
		return "must be healthy in " + c.Environment + describeOptional(" for ", c.Soak)
	},
	hold:             holdUntilProvenUpstream,
	precedesApproval: true,
}

// holdUntilProvenUpstream checks the set as a whole, and then each version that
// would enter, because a version may have failed since as part of another set.
func holdUntilProvenUpstream(g group, c *api.Constraint, set api.Set) []Wait {
	if waits := g.upstreamWaits(c, set); waits != nil || !g.hasSeveralMembers() {
		return waits
	}
	for _, reference := range g.changedMembers(set) {
		alone := group{g.environment, []string{reference}}
		if waits := alone.upstreamWaits(c, set); waits != nil {
			waits[0].Reason = g.reasonPrefix(reference) + waits[0].Reason
			return waits
		}
	}
	return nil
}

// upstreamWaits returns why the members' versions have not yet proved themselves upstream, or nil if they have.
func (g group) upstreamWaits(c *api.Constraint, set api.Set) []Wait {
	upstream := g.environmentNamed(c.Environment)
	subject := ""
	if g.hasSeveralMembers() {
		subject = g.describeSet(set) + " "
	}
	h := g.healthIn(upstream, set)
	stillRuns := !slices.ContainsFunc(g.members, func(reference string) bool { return !upstream.isCurrent(reference, set[reference]) })
	switch soak := time.Duration(c.Soak); {
	case h == nil:
		return waitf(c.Type, indefinitely, "%shas not run in %s", subject, upstream.Name)
	case h.Result == api.Failed && stillRuns && upstream.state.Rollout.Result == "":
		return waitf(c.Type, indefinitely, "%sneeds a new verdict in %s, where the last one was a failure", subject, upstream.Name)
	case h.Result == api.Failed:
		return waitf(c.Type, indefinitely, "%sfailed in %s", subject, upstream.Name)
	case h.Result != api.Healthy && stillRuns:
		return waitf(c.Type, indefinitely, "%shas no verdict in %s yet", subject, upstream.Name)
	case h.Result != api.Healthy:
		return markStarved(waitf(c.Type, indefinitely, "%swas replaced in %s before it had a verdict", subject, upstream.Name))
	case h.Checks != upstream.checksHash():
		return waitf(c.Type, indefinitely, "%swas healthy in %s under checks that have changed since", subject, upstream.Name)
	case soakTime(h, g.now) >= soak:
		return nil
	case !stillRuns:
		return markStarved(waitf(c.Type, indefinitely, "%swas replaced in %s after %s of its %s soak", subject, upstream.Name, h.Soaked, c.Soak))
	case h.HealthySince.IsZero():
		return waitf(c.Type, indefinitely, "%shas soaked for %s of %s, and goes on once %s is seen healthy again", subject, h.Soaked, c.Soak, upstream.Name)
	default:
		return waitf(c.Type, h.HealthySince.Add(soak-time.Duration(h.Soaked)), "%ssoaks in %s for %s", subject, upstream.Name, c.Soak)
	}
}

// markStarved notes that the version was replaced upstream before its soak was over.
func markStarved(waits []Wait) []Wait {
	waits[0].starved = true
	return waits
}

// warnOfStarvation warns if versions are replaced upstream faster than they can finish a soak.
// A single starved version is no cause for a warning if an older candidate has passed.
func (g group) warnOfStarvation(f *api.Findings, candidates []candidate) {
	for _, dependsOn := range g.Gates(api.DependsOn) {
		starved := 0
		onePassed := false
		for _, c := range candidates {
			i := slices.IndexFunc(c.waits, func(w Wait) bool { return w.constraint == dependsOn })
			if i < 0 {
				onePassed = true
				break
			}
			if c.waits[i].starved {
				starved++
			}
		}
		minStays := g.config.Environment(dependsOn.Environment).Gates(api.MinStay)
		staysLongEnough := slices.ContainsFunc(minStays, func(c *api.Constraint) bool { return c.Duration >= dependsOn.Soak })
		if dependsOn.Soak > 0 && starved > 0 && (!onePassed || starved > 1) && !staysLongEnough {
			f.Warnf(dependsOn.Origin, "releases of %s come so quickly that they starve the %s soak of %s; add {type: min-stay, duration: %s} to the constraints of %s",
				strings.Join(g.members, " and "), dependsOn.Soak, g.Name, dependsOn.Soak, dependsOn.Environment)
		}
	}
}
