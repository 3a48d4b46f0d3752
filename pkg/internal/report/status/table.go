package status

import (
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/escape"
	"github.com/keelson-fn/keelson/pkg/internal/model/event"
)

// shownWaiting limits the waiting versions listed for one artifact, to keep the text readable. The JSON has them all.
const shownWaiting = 5

// Table formats the report for a terminal: a row for each artifact in each environment,
// and below the rows the reasons for what is unhealthy or waits.
func (r *Report) Table() string {
	var out strings.Builder
	var details []string
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	row := func(cells ...string) { fmt.Fprintln(table, strings.Join(cells, "\t")) }
	row("CONFIG", "ENVIRONMENT", "ARTIFACT", "VERSION", "HEALTH", "AGE", "NOTES")
	for _, c := range r.Configs {
		for _, e := range c.Environments {
			where := c.Name + "/" + e.Name
			if len(e.Artifacts) == 0 {
				row(c.Name, e.Name, "-", "-", e.Health, "-", "")
			}
			if e.Preview != "" {
				details = append(details, where+" is the preview of the branch "+e.Preview)
			}
			if e.Reason != "" && e.Health != string(api.Healthy) {
				details = append(details, where+" is "+e.Health+": "+e.Reason)
			}
			for _, a := range e.otherUnhealthyAccounts() {
				details = append(details, where+" is "+a.Health+": "+a.Name+": "+a.Reason)
			}
			for _, a := range e.Artifacts {
				version, health, age := "-", "-", "-"
				if a.Current != nil {
					version = a.Current.name
					health = e.Health
					age = r.Age(a.Since)
				}
				row(c.Name, e.Name, escape.OneLine(a.Reference), escape.OneLine(version), health, age, escape.OneLine(a.notes()))
				details = append(details, a.waitingLines(where)...)
			}
		}
		for _, warning := range c.Warnings {
			details = append(details, "warning: "+c.Name+": "+warning)
		}
	}
	_ = table.Flush() // a strings.Builder does not fail
	lines := strings.Split(out.String(), "\n")
	for _, detail := range details {
		lines = append(lines, escape.OneLine(detail))
	}
	for i := range lines {
		lines[i] = strings.TrimRight(lines[i], " ")
	}
	return strings.TrimSuffix(strings.Join(lines, "\n"), "\n") + "\n"
}

func (d *Decision) attribution() string {
	return event.Attribution(d.By, d.Reason)
}

func (a Artifact) notes() string {
	var notes []string
	if a.Pin != nil {
		notes = append(notes, "pinned for "+a.Pin.Age+a.Pin.attribution())
	} else if a.Approval != nil {
		notes = append(notes, "approved"+a.Approval.attribution())
	}
	if n := len(a.Vetoes); n > 0 {
		note := "vetoed: " + a.Vetoes[n-1].name
		if n > 1 {
			note += fmt.Sprintf(" and %d more", n-1)
		}
		notes = append(notes, note)
	}
	if a.Next != nil {
		notes = append(notes, "the next update moves to "+a.Next.name)
	}
	return strings.Join(notes, "; ")
}

func (a Artifact) waitingLines(where string) []string {
	var lines []string
	for i, w := range a.Waiting {
		if i == shownWaiting {
			return append(lines, fmt.Sprintf("%s: %d older versions of %s wait too; --format json lists them", where, len(a.Waiting)-i, a.Reference))
		}
		lines = append(lines, where+": "+a.Reference+" "+w.name+" waits")
		for _, gate := range w.Gates {
			lines = append(lines, "  "+gate.String())
		}
	}
	return lines
}

// formatAge writes a duration in its two largest units.
func formatAge(d time.Duration) string {
	const day = 24 * time.Hour
	d = max(d, 0)
	switch {
	case d < time.Minute:
		return api.Duration(d).String()
	case d < day:
		return api.Duration(d.Truncate(time.Minute)).String()
	case d%day < time.Hour:
		return fmt.Sprintf("%dd", d/day)
	}
	return fmt.Sprintf("%dd%dh", d/day, d%day/time.Hour)
}
