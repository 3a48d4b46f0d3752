package app

import (
	"fmt"
	"strings"

	"github.com/keelson-fn/keelson/pkg/internal/base/escape"
	"github.com/keelson-fn/keelson/pkg/internal/model/event"
	"github.com/keelson-fn/keelson/pkg/internal/output"
	"github.com/keelson-fn/keelson/pkg/internal/report"
)

// locksOnlySubject is the subject of a commit in which nothing has happened that an event tells of.
const locksOnlySubject = "Update the delivery locks"

// lockMessage is the message of a commit that changes locks in the source.
func lockMessage(events []event.Event) string {
	return message(report.Events{}.Lines(events), locksOnlySubject, []string{"Keelson: locks"})
}

// commitMessage is the message of a commit to the output. It says what moves where, and records from which source.
func (r *repository) commitMessage(plan *output.Plan) string {
	events := movesOf(plan)
	if r.attempt.result.LocksInOutput {
		events = append(events, r.attempt.result.Events...)
	}
	configs, subject := changedConfigs(plan), locksOnlySubject
	switch {
	case len(configs) > 3:
		subject = fmt.Sprintf("Render %d configs", len(configs))
	case len(configs) > 0:
		subject = "Render " + strings.Join(configs, ", ")
	case r.fetched.Base != "":
		subject = "Bring " + r.fetched.Branch + " up to date with " + r.fetched.Base
	}
	return message(report.Events{Attributed: true}.Lines(events), subject, r.trailers(configs))
}

// message makes the first line of events the subject, and lists them all if there are several.
func message(events []string, subjectWithoutEvents string, trailers []string) string {
	switch len(events) {
	case 0:
		return paragraphs([]string{subjectWithoutEvents}, trailers)
	case 1:
		return paragraphs(events, trailers)
	}
	return paragraphs([]string{fmt.Sprintf("%s (and %d more)", events[0], len(events)-1)}, events, trailers)
}

// paragraphs joins lists of lines. No user's text can start a line of its own, so none can pass for a trailer.
func paragraphs(lists ...[]string) string {
	var text strings.Builder
	for i, lines := range lists {
		if i > 0 {
			text.WriteString("\n")
		}
		for _, line := range lines {
			text.WriteString(escape.OneLine(line) + "\n")
		}
	}
	return text.String()
}
