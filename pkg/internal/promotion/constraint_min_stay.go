package promotion

import (
	"time"

	"github.com/keelson-fn/keelson/pkg/api"
)

// minStayConstraint keeps a healthy version in its environment for some time, so
// that it can finish the soak that a later environment asks for.
var minStayConstraint = constraintType{
	describe:          func(c *api.Constraint) string { return "a healthy version stays for " + c.Duration.String() },
	hold:              group.minStay,
	holdsEveryVersion: true,
}

func (g group) minStay(c *api.Constraint, _ api.Set) []Wait {
	h, stay := g.health(g.environment, g.current()), time.Duration(c.Duration)
	switch {
	case h == nil || g.state.Rollout.Result == api.Failed || soaked(h, g.now) >= stay:
		return nil
	case h.HealthySince.IsZero():
		// Replacing each version before its verdict would starve a soak just the same.
		return g.awaitVerdict(c.Type)
	}
	return waitf(c.Type, h.HealthySince.Add(stay-time.Duration(h.Soaked)), "%s keeps a healthy version for %s", g.Name, c.Duration)
}
