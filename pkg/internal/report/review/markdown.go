package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/escape"
	"github.com/keelson-fn/keelson/pkg/internal/model/event"
	"github.com/keelson-fn/keelson/pkg/internal/model/finding"
	"github.com/keelson-fn/keelson/pkg/internal/output"
)

// environmentChanges has the output files that change in one environment of one config.
type environmentChanges struct {
	config, name string
	changes      []output.Change
}

func (r Review) changesByEnvironment() []*environmentChanges {
	var list []*environmentChanges
	byScope := map[event.Scope]*environmentChanges{}
	for _, c := range r.Plan.Changes {
		scope := event.Scope{Config: c.Place.Config, Environment: c.Place.Environment}
		if byScope[scope] == nil {
			byScope[scope] = &environmentChanges{config: cmp.Or(scope.Config, "-"), name: cmp.Or(scope.Environment, "-")}
			list = append(list, byScope[scope])
		}
		byScope[scope].changes = append(byScope[scope].changes, c)
	}
	slices.SortFunc(list, func(a, b *environmentChanges) int {
		return cmp.Or(cmp.Compare(a.config, b.config), cmp.Compare(a.name, b.name))
	})
	return list
}

func (e *environmentChanges) fileCounts() string {
	added, changed, removed := output.Count(e.changes)
	return fmt.Sprintf("%d added, %d changed, %d removed", added, changed, removed)
}

// Markdown returns a summary per environment, and as much of the diffs as fits in a comment.
func (r Review) Markdown() string {
	parts := []string{"### Keelson\n\n"}
	environments := r.changesByEnvironment()
	switch {
	case r.Plan.Findings.Has(api.Error):
		parts = append(parts, "**This does not render.**\n")
	case !r.Compared:
		parts = append(parts, fmt.Sprintf("Valid: %d objects.\n", len(r.Plan.Objects())))
	case len(environments) == 0:
		parts = append(parts, "No environment changes.\n")
	default:
		parts = append(parts, "| Config | Environment | Versions | Files |\n|---|---|---|---|\n")
	}
	for _, e := range environments {
		var moves []string
		for _, m := range r.Plan.Moves {
			if m.Config == e.config && m.Environment == e.name {
				moves = append(moves, escape.Markdown(m.WithoutEnvironment()))
			}
		}
		versions := cmp.Or(strings.Join(moves, "<br>"), "the same")
		parts = append(parts, fmt.Sprintf("| %s | %s | %s | %s |\n", escape.Markdown(e.config), escape.Markdown(e.name), versions, e.fileCounts()))
	}
	for _, f := range finding.Sorted(r.Plan.Findings) {
		if f.Origin.File != "" {
			f.Origin.File = r.Path(f.Origin.File)
		}
		parts = append(parts, "\n- "+escape.Markdown(finding.Line(f))+"\n")
	}
	for _, e := range environments {
		diff := escape.Lines(output.Diff(e.changes))
		fence := "```"
		for strings.Contains(diff, fence) {
			fence += "`"
		}
		parts = append(parts, fmt.Sprintf("\n<details><summary>%s/%s</summary>\n\n%sdiff\n%s%s\n\n</details>\n",
			escape.Markdown(e.config), escape.Markdown(e.name), fence, diff, fence))
	}
	var out strings.Builder
	for _, part := range parts {
		if out.Len()+len(part) > escape.MaxComment {
			return out.String() + "\nThe rest is too long for a comment; `keelson check` prints it all.\n"
		}
		out.WriteString(part)
	}
	return out.String()
}
