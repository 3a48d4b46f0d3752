package promotion

import (
	"maps"
	"slices"
	"strings"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/model/event"
)

// Previews have no gates: resolve moves them, and a decision only dates them and
// notes their health.

func (d *Round) datePreviews() {
	for _, p := range d.lock.Previews {
		if p.Since.IsZero() {
			p.Since = d.now
		}
	}
}

// observePreview is Observe for a preview. While Flux is at work, the last verdict stands.
func observePreview(scope event.Scope, p *api.Preview, sightings map[string]Sighting) []event.Event {
	result, reason, cause := api.Healthy, "", ""
	for _, account := range slices.Sorted(maps.Keys(sightings)) {
		switch s := sightings[account]; {
		case s.Result == api.Failed && result != api.Failed, s.Result == api.Blocked && result == api.Healthy:
			result, reason, cause = s.Result, account+": "+s.Reason, s.Cause
		case s.Result == "" && result != api.Failed:
			result = ""
		}
	}
	if result == "" || result == p.Result && strings.Contains(p.Reason, cause) {
		return nil
	}
	p.Result, p.Reason = result, reason
	return []event.Event{event.Observed{Scope: scope, Result: result, Reason: reason}}
}
