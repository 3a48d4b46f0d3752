package status

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/keelson-fn/keelson/pkg/internal/base/escape"
)

// markdownRow is a row of the table, or a warning below it.
type markdownRow struct {
	text string
	// rank decides which rows stay when not all fit in a comment: the lowest first.
	rank int
}

const (
	rankFailed = iota
	rankWarning
	rankHeld
	rankQuiet
)

// Markdown formats the report as a table and a Mermaid graph that fit in a pull-request comment.
func (r *Report) Markdown() string {
	head := "### Keelson status at " + r.Time.Format(time.RFC3339) + "\n\n" +
		"| Config | Environment | Artifact | Version | Health | Age | Notes |\n|---|---|---|---|---|---|---|\n"
	var rows, warnings []markdownRow
	for _, c := range r.Configs {
		for _, e := range c.Environments {
			rows = append(rows, r.markdownRows(c.Name, e)...)
		}
		for _, warning := range c.Warnings {
			warnings = append(warnings, markdownRow{"\n- **Warning:** " + escape.Markdown(c.Name+": "+warning) + "\n", rankWarning})
		}
	}
	graph := r.mermaid()
	return head + joinWithin(append(rows, warnings...), escape.MaxComment-len(head)-len(graph)) + graph
}

// joinWithin joins as many rows as fit in room bytes. It chooses them by rank, and keeps their order.
func joinWithin(rows []markdownRow, room int) string {
	kept := make([]bool, len(rows))
	for rank := rankFailed; rank <= rankQuiet; rank++ {
		for i, row := range rows {
			if row.rank == rank && len(row.text) <= room {
				kept[i] = true
				room -= len(row.text)
			}
		}
	}
	var out strings.Builder
	omitted := 0
	for i, row := range rows {
		if kept[i] {
			out.WriteString(row.text)
		} else {
			omitted++
		}
	}
	if omitted > 0 {
		fmt.Fprintf(&out, "\n%d of %d rows do not fit in a comment. What has failed or waits is kept first; `keelson status` prints them all.\n", omitted, len(rows))
	}
	return out.String()
}

func (r *Report) markdownRows(config string, e Environment) (rows []markdownRow) {
	artifacts := e.Artifacts
	if len(artifacts) == 0 {
		artifacts = []Artifact{{Reference: "-"}}
	}
	for i, a := range artifacts {
		version, age := "-", "-"
		health := e.Health
		if a.Current != nil {
			version = a.Current.name
			age = r.Age(a.Since)
		} else if len(e.Artifacts) > 0 {
			health = "-"
		}
		var notes []string
		if i == 0 {
			notes = e.notes()
		}
		notes = slices.DeleteFunc(append(notes, a.notes(), a.waitingNote()), func(note string) bool { return note == "" })
		for j := range notes {
			notes[j] = escape.Markdown(notes[j])
		}
		rank := rankQuiet
		switch {
		case e.FailedOrBlocked():
			health = "**" + e.Health + "**"
			rank = rankFailed
		case a.Pin != nil || len(a.Waiting) > 0:
			rank = rankHeld
		}
		cells := []string{escape.Markdown(config), escape.Markdown(e.Name), escape.Markdown(a.Reference), escape.Markdown(version), health, age, strings.Join(notes, "<br>")}
		rows = append(rows, markdownRow{"| " + strings.Join(cells, " | ") + " |\n", rank})
	}
	return rows
}

func (e Environment) notes() (notes []string) {
	if e.Preview != "" {
		notes = append(notes, "preview of "+e.Preview)
	}
	return append(notes, e.Problems()...)
}

// waitingNote names the best waiting version with its gates, and counts the other versions that wait.
func (a Artifact) waitingNote() string {
	if len(a.Waiting) == 0 {
		return ""
	}
	var gates []string
	for _, gate := range a.Waiting[0].Gates {
		gates = append(gates, gate.WithoutCommand().String())
	}
	text := a.Waiting[0].name + " waits on " + strings.Join(gates, "; ")
	if older := len(a.Waiting) - 1; older > 0 {
		text += fmt.Sprintf("; %d older waiting", older)
	}
	return text
}
