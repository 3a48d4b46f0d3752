// Package report words the results of the commands for people. This package has the
// events of a job; the views of status, explain and check are in the packages below it.
package report

import (
	"slices"
	"strings"

	"github.com/keelson-fn/keelson/pkg/internal/model/event"
)

// Events is a way to word events. The zero value names each event's config, as in
// "shop/prod: web 1.3.0 → 1.4.0" and "shop: approved web 1.4.0 for prod".
type Events struct {
	// OmitConfig is for a run that has only one config.
	OmitConfig bool
	// Attributed adds who has decided, and why. It is for a job that writes the commit message itself.
	Attributed bool
}

// Line words one event.
func (style Events) Line(e event.Event) string {
	text, separator := e.String(), "/"
	if decision, ok := e.(event.Decision); ok {
		separator = ": "
		if style.Attributed {
			text += " (" + strings.TrimSpace(event.Attribution(decision.By, decision.Reason)) + ")"
		}
	}
	if style.OmitConfig {
		return text
	}
	return e.About().Config + separator + text
}

// Lines words some lists of events, each line once: a move is an event both in the lock and in the output.
func (style Events) Lines(lists ...[]event.Event) []string {
	var lines []string
	seen := map[string]bool{}
	for _, e := range slices.Concat(lists...) {
		if line := style.Line(e); !seen[line] {
			seen[line] = true
			lines = append(lines, line)
		}
	}
	return lines
}
