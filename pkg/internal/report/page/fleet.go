package page

import (
	"cmp"
	"slices"

	"github.com/keelson-fn/keelson/pkg/internal/promotion"
	"github.com/keelson-fn/keelson/pkg/internal/report/status"
)

// state is something that can be true of an app. Its key is also a class in page.css.
type state struct {
	Key, Label string
	Apps       int // how many apps are in this state
}

// states is ordered by urgency. The page sorts the apps by their most urgent state.
var states = []state{
	{Key: "failed", Label: "failed"},
	{Key: "blocked", Label: "blocked"},
	{Key: "approval", Label: "to approve"},
	{Key: "warning", Label: "with warnings"},
	{Key: "pinned", Label: "pinned"},
	{Key: "waiting", Label: "waiting"},
	{Key: "unknown", Label: "unknown"},
	{Key: "healthy", Label: "all healthy"},
}

// fleet is what page.html draws.
type fleet struct {
	*status.Report
	Columns []string
	// HasOthers is set if an app has environments without a column.
	HasOthers bool
	Apps      []app
	// States has only the states that at least one app is in.
	States []state
	// Troubled counts the apps that are failed or blocked somewhere.
	Troubled int
}

// app is one config's row of the table.
type app struct {
	status.Config
	// Cells has a cell for each column, or nil where the app has no such environment.
	Cells []*cell
	// Others has the previews, and the environments that have no column.
	Others []*cell
	// Trouble repeats the failed and blocked cells beside the app's name, since their columns may be off screen.
	Trouble []*cell
	States  []string
	rank    int // the index in states of the most urgent state that the app is in
}

type cell struct {
	status.Environment
	Artifacts []artifact
}

type artifact struct {
	status.Artifact
	Waiting []waiting
}

type waiting struct {
	status.Version
	Gates []gate
	// Due is set if the version is ready for a person to approve: no pin holds it, nor any gate that comes before approval.
	Due bool
}

// gate is a wait whose approve command, if it has one, is split from its Reason so that the page can show it for copying.
type gate struct {
	promotion.Wait
	Command string
}

func newFleet(r *status.Report) fleet {
	f := fleet{Report: r, Columns: columns(r.Configs), States: slices.Clone(states)}
	for _, c := range r.Configs {
		a := app{Config: c, Cells: make([]*cell, len(f.Columns)), rank: len(states)}
		inState := map[string]bool{"warning": len(c.Warnings) > 0}
		for _, e := range c.Environments {
			cell := newCell(e)
			if i := slices.Index(f.Columns, e.Name); i >= 0 && e.Preview == "" {
				a.Cells[i] = cell
			} else {
				a.Others = append(a.Others, cell)
				f.HasOthers = true
			}
			// A preview does not count towards the app's states: a broken branch is no matter for whoever is on call.
			if e.Preview == "" {
				cell.markStates(inState)
				if e.FailedOrBlocked() {
					a.Trouble = append(a.Trouble, cell)
				}
			}
		}
		inState["healthy"] = inState["healthy"] && !inState["failed"] && !inState["blocked"] && !inState["unknown"]
		for i, s := range states {
			if inState[s.Key] {
				a.States = append(a.States, s.Key)
				a.rank = min(a.rank, i)
				f.States[i].Apps++
			}
		}
		if a.Trouble != nil {
			f.Troubled++
		}
		f.Apps = append(f.Apps, a)
	}
	f.States = slices.DeleteFunc(f.States, func(s state) bool { return s.Apps == 0 })
	slices.SortStableFunc(f.Apps, func(a, b app) int { return cmp.Or(a.rank-b.rank, cmp.Compare(a.Name, b.Name)) })
	return f
}

// markStates sets the keys of the states that the cell puts its app in.
func (c *cell) markStates(inState map[string]bool) {
	inState[c.Health] = true
	for _, a := range c.Artifacts {
		inState["pinned"] = inState["pinned"] || a.Pin != nil
		for _, w := range a.Waiting {
			inState["waiting"] = true
			inState["approval"] = inState["approval"] || w.Due
		}
	}
}

func newCell(e status.Environment) *cell {
	c := &cell{Environment: e}
	for _, a := range e.Artifacts {
		shown := artifact{Artifact: a}
		for _, w := range a.Waiting {
			shown.Waiting = append(shown.Waiting, newWaiting(w, a.Reference))
		}
		c.Artifacts = append(c.Artifacts, shown)
	}
	return c
}

// newWaiting takes the reference of the version's artifact. Where versions move as
// a set, the gates also include the approvals of the set's other artifacts.
func newWaiting(w status.Waiting, reference string) waiting {
	shown := waiting{Version: w.Version}
	tooEarly := false
	for _, wait := range w.Gates {
		g := gate{Wait: wait}
		if approval := wait.Approval; approval != nil && approval.Reference == reference {
			g.Reason = approval.Cause + approval.Advice
			g.Command = approval.Command
			shown.Due = true
		}
		tooEarly = tooEarly || wait.PrecedesApproval() || wait.Gate == promotion.GatePin
		shown.Gates = append(shown.Gates, g)
	}
	shown.Due = shown.Due && !tooEarly
	return shown
}

// Foremost returns the waiting versions that show without a click: the best,
// and the best that could be approved now.
func (a artifact) Foremost() []waiting {
	if i := slices.IndexFunc(a.Waiting, func(w waiting) bool { return w.Due }); i > 0 {
		return []waiting{a.Waiting[0], a.Waiting[i]}
	}
	return a.Waiting[:min(len(a.Waiting), 1)]
}
