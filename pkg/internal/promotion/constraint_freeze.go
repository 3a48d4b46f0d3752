package promotion

import (
	"time"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/model/event"
)

// freezeConstraint lets no version in between two times.
var freezeConstraint = constraintType{describe: describeFreeze, hold: holdDuringFreeze, holdsEveryVersion: true}

func holdDuringFreeze(g group, c *api.Constraint, _ api.Set) []Wait {
	ended := !c.Until.IsZero() && !g.now.Before(c.Until)
	if g.now.Before(c.From) || ended {
		return nil
	}
	return waitf(c.Type, c.Until.UTC(), "%s is frozen%s", g.Name, event.Because(c.Reason))
}

func describeFreeze(c *api.Constraint) string {
	text := "frozen"
	if !c.From.IsZero() {
		text += " from " + c.From.UTC().Format(time.RFC3339)
	}
	if !c.Until.IsZero() {
		text += " until " + c.Until.UTC().Format(time.RFC3339)
	}
	return text + event.Because(c.Reason)
}
