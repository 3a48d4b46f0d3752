package report

import "github.com/keelson-fn/keelson/pkg/internal/model/event"

// Event words an event together with its config, as "shop/prod: web 1.3.0 → 1.4.0" or "shop: approved web 1.4.0 for prod".
func Event(e event.Event) string {
	if _, isDecision := e.(event.Decision); isDecision {
		return e.About().Config + ": " + e.String()
	}
	return e.About().Config + "/" + e.String()
}
