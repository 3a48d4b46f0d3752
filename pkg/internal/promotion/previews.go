package promotion

import (
	"maps"
	"slices"
	"strings"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/model/event"
)

// Previews have no gates. The resolve function moves them, and a round only records
// when they began and how healthy they are.

func (r *Round) dateNewPreviews() {
	for _, p := range r.lock.Previews {
		if p.Since.IsZero() {
			p.Since = r.now
		}
	}
}

// observePreview is Observe for a preview. The first account that has failed decides. Otherwise the
// last result stands while Flux is at work in some account, and after that the first blocked account decides.
func observePreview(scope event.Scope, p *api.Preview, statuses map[string]AccountStatus) []event.Event {
	result := api.Healthy
	var reason, cause string
	for _, account := range slices.Sorted(maps.Keys(statuses)) {
		switch s := statuses[account]; {
		case s.Result == api.Failed && result != api.Failed, s.Result == api.Blocked && result == api.Healthy:
			result = s.Result
			reason = account + ": " + s.Reason
			cause = s.Cause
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
