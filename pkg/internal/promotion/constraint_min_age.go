package promotion

import (
	"time"

	"github.com/keelson-fn/keelson/pkg/api"
)

// minAgeConstraint lets a version in once it has been known for some time.
var minAgeConstraint = constraintType{
	describe:         func(c *api.Constraint) string { return "must be at least " + c.Duration.String() + " old" },
	hold:             holdEachChange(holdWhileYoung),
	opensOldestFirst: true,
}

func holdWhileYoung(g group, c *api.Constraint, reference string, v api.Version) []Wait {
	oldEnough := g.release(reference, v).FirstSeen.Add(time.Duration(c.Duration))
	if g.now.Before(oldEnough) {
		return waitf(c.Type, oldEnough, "%swas first seen less than %s ago", g.reasonPrefix(reference), c.Duration)
	}
	return nil
}
