package promotion

import (
	"cmp"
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
	hold:              func(g group, c *api.Constraint, _ api.Set) []Wait { return g.allowedTimes(c) },
	holdsEveryVersion: true,
}

func (e environment) allowedTimes(c *api.Constraint) []Wait {
	var schedule window.Schedule
	schedule.Zone, _ = window.Zone(c.TZ) // parsing has checked all of these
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
		since := slices.DeleteFunc(slices.Clone(e.state.Promotions), func(t time.Time) bool { return t.Before(start) })
		return c.MaxDeploysPerWindow == nil || len(since) < *c.MaxDeploysPerWindow
	}
	switch start, open := schedule.Open(e.now); {
	case !open:
		return waitf(c.Type, schedule.Next(e.now, hasRoom), "it is outside the allowed times (%s)", c.TZ)
	case !hasRoom(start):
		return waitf(c.Type, schedule.Next(e.now, hasRoom), "this window has reached its maxDeploysPerWindow of %d", *c.MaxDeploysPerWindow)
	}
	return nil
}

// countPromotion keeps the times of as many promotions as maxDeploysPerWindow needs.
func (e environment) countPromotion() {
	needed := 0
	for _, c := range e.Gates(api.AllowedTimes) {
		needed = max(needed, *cmp.Or(c.MaxDeploysPerWindow, new(int)))
	}
	all := append(slices.Clone(e.state.Promotions), e.now)
	e.state.Promotions = all[max(0, len(all)-needed):]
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
