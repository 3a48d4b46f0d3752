package promotion

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/window"
)

// allowedTimesConstraint lets versions in only at some hours and days, and only so many in each window.
var allowedTimesConstraint = constraintType{
	describe:          describeTimes,
	hold:              holdOutsideAllowedTimes,
	holdsEveryVersion: true,
}

func holdOutsideAllowedTimes(g group, c *api.Constraint, _ api.Set) []Wait {
	// The errors can be ignored, since parsing the config has checked the zone, days and hours.
	var schedule window.Schedule
	schedule.Zone, _ = window.Zone(c.TZ)
	for _, given := range c.Windows {
		w := window.Always
		if given.Days != nil {
			w.Days, _ = window.Days(*given.Days)
		}
		if given.Hours != nil {
			w.Hours, _ = window.Hours(*given.Hours)
		}
		schedule.Windows = append(schedule.Windows, w)
	}
	hasRoom := func(start time.Time) bool {
		inWindow := filter(g.state.Promotions, func(t time.Time) bool { return !t.Before(start) })
		return c.MaxDeploysPerWindow == nil || len(inWindow) < *c.MaxDeploysPerWindow
	}
	switch start, open := schedule.Open(g.now); {
	case !open:
		return waitf(c.Type, schedule.Next(g.now, hasRoom), "it is outside the allowed times (%s)", c.TZ)
	case !hasRoom(start):
		return waitf(c.Type, schedule.Next(g.now, hasRoom), "this window has reached its maxDeploysPerWindow of %d", *c.MaxDeploysPerWindow)
	}
	return nil
}

// countPromotion records the time of a promotion. It keeps only as many times as maxDeploysPerWindow needs.
func (e environment) countPromotion() {
	needed := 0
	for _, c := range e.Gates(api.AllowedTimes) {
		if c.MaxDeploysPerWindow != nil {
			needed = max(needed, *c.MaxDeploysPerWindow)
		}
	}
	times := append(slices.Clone(e.state.Promotions), e.now)
	e.state.Promotions = times[max(0, len(times)-needed):]
}

func describeTimes(c *api.Constraint) string {
	if len(c.Windows) == 0 {
		return "at no time"
	}
	var windows []string
	for _, w := range c.Windows {
		text := "any day"
		if w.Days != nil {
			text = *w.Days
		}
		if w.Hours != nil {
			text += ", hours " + *w.Hours
		}
		windows = append(windows, text)
	}
	text := "only on " + strings.Join(windows, " or ") + " (" + c.TZ + ")"
	if c.MaxDeploysPerWindow != nil {
		text += fmt.Sprintf(", at most %d per window", *c.MaxDeploysPerWindow)
	}
	return text
}
