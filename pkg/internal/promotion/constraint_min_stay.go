package promotion

import (
	"time"

	"github.com/keelson-fn/keelson/pkg/api"
)

// minStayConstraint keeps a healthy version in its environment for some time, so
// that it can finish the soak that a later environment asks for.
var minStayConstraint = constraintType{
	describe:          func(c *api.Constraint) string { return "a healthy version stays for " + c.Duration.String() },
	hold:              holdDuringMinStay,
	holdsEveryVersion: true,
}

func holdDuringMinStay(g group, c *api.Constraint, _ api.Set) []Wait {
	h := g.healthIn(g.environment, g.currentSet())
	stay := time.Duration(c.Duration)
	switch {
	case h == nil || g.state.Rollout.Result == api.Failed || soakTime(h, g.now) >= stay:
		return nil
	case h.HealthySince.IsZero():
		// The stay has not begun. If every version were replaced before its verdict, none would ever finish a soak.
		return g.holdUntilVerdict(c.Type)
	}
	return waitf(c.Type, h.HealthySince.Add(stay-time.Duration(h.Soaked)), "%s keeps a healthy version for %s", g.Name, c.Duration)
}
