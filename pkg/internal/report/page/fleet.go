package page

import (
	"cmp"
	"slices"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/promotion"
	"github.com/keelson-fn/keelson/pkg/internal/report/status"
)

// state is something that can be true of an app. Its key is also a class in page.css.
type state struct {
	Key, Label string
	Apps       int
}

// The most urgent is first, and so are the apps that are in it.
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
	// States has those that some app is in.
	States []state
	// Troubled counts the apps that are failed or blocked somewhere.
	Troubled int
}

type app struct {
	status.Config
	// Cells has one for each column, nil where the app has no such environment.
	Cells  []*cell
	Others []*cell
	// Trouble has the failed and blocked ones again, whose columns may be off screen.
	Trouble []*cell
	States  []string
	rank    int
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
	// Due is set if it has proven itself, and nobody has judged it.
	Due bool
}

// gate has the command that opens it apart from its reason.
type gate struct {
	promotion.Wait
	Command string
}

func newFleet(r *status.Report) fleet {
	f := fleet{Report: r, Columns: columns(r.Configs), States: slices.Clone(states)}
	for _, c := range r.Configs {
		a := app{Config: c, Cells: make([]*cell, len(f.Columns)), rank: len(states)}
		is := map[string]bool{"warning": len(c.Warnings) > 0}
		for _, e := range c.Environments {
			cell := newCell(c.Name, e)
			if i := slices.Index(f.Columns, e.Name); i >= 0 && e.Preview == "" {
				a.Cells[i] = cell
			} else {
				a.Others, f.HasOthers = append(a.Others, cell), true
			}
			// A broken branch is no trouble for whoever is on call.
			if e.Preview == "" {
				cell.mark(is)
				if e.Health == string(api.Failed) || e.Health == string(api.Blocked) {
					a.Trouble = append(a.Trouble, cell)
				}
			}
		}
		is["healthy"] = is["healthy"] && !is["failed"] && !is["blocked"] && !is["unknown"]
		for i, s := range states {
			if is[s.Key] {
				a.States, a.rank = append(a.States, s.Key), min(a.rank, i)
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

// mark sets the keys of the states that the cell puts its app in.
func (c *cell) mark(is map[string]bool) {
	is[c.Health] = true
	for _, a := range c.Artifacts {
		is["pinned"] = is["pinned"] || a.Pin != nil
		for _, w := range a.Waiting {
			is["waiting"], is["approval"] = true, is["approval"] || w.Due
		}
	}
}

func newCell(config string, e status.Environment) *cell {
	c := &cell{Environment: e}
	for _, a := range e.Artifacts {
		shown := artifact{Artifact: a}
		for _, w := range a.Waiting {
			shown.Waiting = append(shown.Waiting, newWaiting(w, promotion.ApproveCommand(config, e.Name, a.Reference, w.Name())))
		}
		c.Artifacts = append(c.Artifacts, shown)
	}
	return c
}

func newWaiting(w status.Waiting, approve string) waiting {
	shown, early := waiting{Version: w.Version}, false
	for _, wait := range w.Gates {
		g := gate{Wait: wait}
		if approval := wait.Approval; approval != nil && approval.Command == approve {
			g.Reason, g.Command = approval.Cause+approval.Advice, approve
			shown.Due = true
		}
		early = early || wait.PrecedesApproval() || wait.Gate == promotion.GatePin
		shown.Gates = append(shown.Gates, g)
	}
	shown.Due = shown.Due && !early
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
