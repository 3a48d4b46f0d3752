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
		return "must be healthy in " + c.Environment + unlessZero(" for ", c.Soak)
	},
	hold:             group.proven,
	precedesApproval: true,
}

// proven is depends-on for a set, and for each version in it, which may have
// failed since in other company.
func (g group) proven(c *api.Constraint, set api.Set) []Wait {
	waits := g.dependsOn(c, set)
	for _, reference := range g.changes(set) {
		if waits == nil && g.isSet() {
			if waits = (group{g.environment, []string{reference}}).dependsOn(c, set); waits != nil {
				waits[0].Reason = g.subject(reference) + waits[0].Reason
			}
		}
	}
	return waits
}

func (g group) dependsOn(c *api.Constraint, set api.Set) []Wait {
	upstream, subject := g.Round.environment(c.Environment), ""
	if g.isSet() {
		subject = g.describe(set) + " "
	}
	h := g.health(upstream, set)
	stillThere := !slices.ContainsFunc(g.members, func(reference string) bool {
		run := upstream.track(reference).Current
		return run == nil || run.Version != set[reference]
	})
	switch soak := time.Duration(c.Soak); {
	case h == nil:
		return waitf(c.Type, never, "%shas not run in %s", subject, upstream.Name)
	case h.Result == api.Failed && stillThere && upstream.state.Rollout.Result == "":
		return waitf(c.Type, never, "%sneeds a new verdict in %s, where the last one was a failure", subject, upstream.Name)
	case h.Result == api.Failed:
		return waitf(c.Type, never, "%sfailed in %s", subject, upstream.Name)
	case h.Result != api.Healthy && stillThere:
		return waitf(c.Type, never, "%shas no verdict in %s yet", subject, upstream.Name)
	case h.Result != api.Healthy:
		return markStarved(waitf(c.Type, never, "%swas replaced in %s before it had a verdict", subject, upstream.Name))
	case h.Checks != upstream.checks():
		return waitf(c.Type, never, "%swas healthy in %s under checks that have changed since", subject, upstream.Name)
	case soaked(h, g.now) >= soak:
		return nil
	case !stillThere:
		return markStarved(waitf(c.Type, never, "%swas replaced in %s after %s of its %s soak", subject, upstream.Name, h.Soaked, c.Soak))
	case h.HealthySince.IsZero():
		return waitf(c.Type, never, "%shas soaked for %s of %s, and goes on once %s is seen healthy again", subject, h.Soaked, c.Soak, upstream.Name)
	default:
		return waitf(c.Type, h.HealthySince.Add(soak-time.Duration(h.Soaked)), "%ssoaks in %s for %s", subject, upstream.Name, c.Soak)
	}
}

// markStarved notes that the version left the upstream environment before its soak was over.
func markStarved(waits []Wait) []Wait {
	waits[0].starved = true
	return waits
}

// warnOfStarvation speaks up when releases outrun a soak, and none has finished it.
func (g group) warnOfStarvation(f *api.Findings, candidates []candidate) {
	for _, dependsOn := range g.Gates(api.DependsOn) {
		starved, passed := 0, false
		for _, c := range candidates {
			i := slices.IndexFunc(c.waits, func(w Wait) bool { return w.constraint == dependsOn })
			if passed = i < 0; passed {
				break
			}
			if c.waits[i].starved {
				starved++
			}
		}
		cured := slices.ContainsFunc(g.config.Environment(dependsOn.Environment).Gates(api.MinStay), func(stay *api.Constraint) bool { return stay.Duration >= dependsOn.Soak })
		if dependsOn.Soak > 0 && starved > 0 && (!passed || starved > 1) && !cured {
			f.Warnf(dependsOn.Origin, "releases of %s come so quickly that they starve the %s soak of %s; add {type: min-stay, duration: %s} to the constraints of %s",
				strings.Join(g.members, " and "), dependsOn.Soak, g.Name, dependsOn.Soak, dependsOn.Environment)
		}
	}
}
