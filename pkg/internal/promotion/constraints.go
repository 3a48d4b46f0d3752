package promotion

import "github.com/keelson-fn/keelson/pkg/api"

// constraintTypes says what each type of constraint does. Package api, which is public
// and only parses, lists the same types with their fields; a test keeps the two lists in step.
var constraintTypes = map[string]constraintType{
	api.DependsOn:       dependsOnConstraint,
	api.ManualJudgement: manualJudgementConstraint,
	api.AllowedTimes:    allowedTimesConstraint,
	api.Freeze:          freezeConstraint,
	api.MinAge:          minAgeConstraint,
	api.MinStay:         minStayConstraint,
	api.Signed:          signedConstraint,
}

// constraintType is all that promotion and the reports know of one type of constraint.
type constraintType struct {
	// describe puts the constraint into words, for the JSON and the HTML of keelson status. Those list
	// every constraint; the other views show only the waits that hold returns.
	describe func(*api.Constraint) string
	hold     holdFunc
	// holdsEveryVersion is set if the answer of hold does not depend on the candidate,
	// as for a freeze. hold is then called once for all candidates, with a nil set.
	holdsEveryVersion bool
	// precedesApproval is set if an approval is not due while the constraint holds the version: the webhook
	// does not ask for one, its timeout does not start, and the page does not mark it. One may still be given.
	precedesApproval bool
	// opensOldestFirst is set if an older candidate passes before a newer one does.
	// The lock must then remember the oldest candidate, besides the best ones.
	opensOldestFirst bool
}

// holdFunc returns why a constraint keeps a candidate out of the group's
// environment, or nil if the candidate passes. The set has one version for
// each of the group's artifacts. Make the result with waitf.
type holdFunc func(g group, c *api.Constraint, set api.Set) []Wait

// holdEachChange makes the holdFunc of a constraint that judges single versions.
// It asks about each version of the candidate that the environment does not run yet.
func holdEachChange(hold func(g group, c *api.Constraint, reference string, v api.Version) []Wait) holdFunc {
	return func(g group, c *api.Constraint, set api.Set) []Wait {
		var waits []Wait
		for _, reference := range g.changedMembers(set) {
			waits = append(waits, hold(g, c, reference, set[reference])...)
		}
		return waits
	}
}

// unknownConstraint stands in for a type that is not in the table, so that no version passes it by accident.
var unknownConstraint = constraintType{
	describe: func(c *api.Constraint) string { return c.Type },
	hold: func(_ group, c *api.Constraint, _ api.Set) []Wait {
		return waitf(c.Type, indefinitely, "this keelson cannot judge such a constraint; upgrade keelson, or remove the constraint")
	},
}

func typeOf(c *api.Constraint) constraintType {
	if known, ok := constraintTypes[c.Type]; ok {
		return known
	}
	return unknownConstraint
}

// DescribeConstraint puts a constraint into words, such as "must be healthy in dev for 1h".
func DescribeConstraint(c *api.Constraint) string { return typeOf(c).describe(c) }

// applyConstraint asks one constraint about a candidate, and marks the waits as that constraint's.
func (g group) applyConstraint(c *api.Constraint, set api.Set) []Wait {
	waits := typeOf(c).hold(g, c, set)
	for i := range waits {
		waits[i].constraint = c
	}
	return waits
}

// describeOptional returns the prefix and the duration, or "" if the duration is not set.
func describeOptional(prefix string, d api.Duration) string {
	if d == 0 {
		return ""
	}
	return prefix + d.String()
}
