// Package explain answers why: why an environment runs what it does, and what
// made an object. It changes nothing.
package explain

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/escape"
	"github.com/keelson-fn/keelson/pkg/internal/model/event"
	"github.com/keelson-fn/keelson/pkg/internal/promotion"
	"github.com/keelson-fn/keelson/pkg/internal/report/status"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// Question is what was asked, and from where.
type Question struct {
	// Environment and Account may be empty.
	Environment, Account string
	Now                  time.Time
	// Path and Flags go into each printed command, so that it means the same tree.
	Path  string
	Flags []string
	// Display words a file of the source tree for the reader.
	Display func(file string) string
}

// page collects lines. No text from a config or a lock can start one.
type page struct{ strings.Builder }

func (p *page) linef(depth int, format string, args ...any) {
	p.WriteString(strings.Repeat("  ", depth) + escape.OneLine(fmt.Sprintf(format, args...)) + "\n")
}

// Environment says what an environment of a unit runs, what waits, and how to release it.
func Environment(u *krm.Unit, q Question) string {
	state := status.Report{Time: q.Now.UTC().Truncate(time.Second)}
	state.Add(u.Config, u.Lock)
	config := state.Configs[0]
	e := config.Environments[slices.IndexFunc(config.Environments, func(e status.Environment) bool { return e.Name == q.Environment })]
	x := &explainer{Question: q, unit: u, state: &state}
	x.health(e)
	waiting := promotion.Decide(u.Config, u.Lock, q.Now).Waiting
	for _, a := range e.Artifacts {
		x.artifact(a, e.Preview != "")
		for _, w := range waiting {
			if w.Environment == e.Name && w.Reference == a.Reference {
				x.waiting(w)
			}
		}
	}
	for _, warning := range config.Warnings {
		x.linef(0, "warning: %s", warning)
	}
	return x.String()
}

type explainer struct {
	page
	Question
	unit  *krm.Unit
	state *status.Report
}

func stamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }

func decided(d *status.Decision) string {
	return fmt.Sprintf("%s at %s%s", event.Attribution(d.By, ""), stamp(d.At), event.Because(d.Reason))
}

func (x *explainer) health(e status.Environment) {
	verdict := "is " + e.Health
	if e.Health == "unknown" {
		verdict = "has no verdict yet"
	}
	x.linef(0, "%s/%s %s%s", x.unit.Config.Name, e.Name, verdict, event.Because(e.Reason))
	if e.Preview != "" {
		x.linef(1, "it is the preview of the branch %s, and follows that without gates", e.Preview)
	}
	for _, a := range e.Accounts {
		if x.Account == "" || x.Account == a.Name {
			x.linef(1, "%s is %s%s", a.Name, a.Health, event.Because(a.Reason))
		}
	}
}

func (x *explainer) artifact(a status.Artifact, isPreview bool) {
	x.linef(0, "")
	if a.Current == nil {
		x.linef(0, "%s has no version here yet", a.Reference)
	} else {
		x.linef(0, "%s runs %s since %s (%s)", a.Reference, a.Current.Name(), stamp(a.Since), x.state.Age(a.Since))
	}
	if a.Approval != nil {
		x.linef(1, "approved%s", decided(a.Approval))
	}
	switch run := x.unit.Lock.Track(x.Environment, a.Reference).Current; {
	case a.Pin != nil:
		x.linef(1, "pinned to %s%s", a.Pin.Name(), decided(a.Pin))
	case run == nil || isPreview:
	case run.Via == api.ViaPin:
		x.linef(1, "it came by a pin, which has been lifted")
	case run.Via == api.ViaVeto:
		x.linef(1, "it came back in a rollback")
	case a.Approval == nil:
		x.linef(1, "it needed no approval")
	}
	if len(a.History) > 0 {
		x.linef(1, "it replaced %s", a.History[0].Name())
	}
	switch {
	case a.Next != nil:
		x.linef(1, "%s is due, and goes with the next update:", a.Next.Name())
		x.linef(2, "%s", x.command("update", "--offline"))
	case len(a.Waiting) == 0 && a.Current != nil && !isPreview:
		x.linef(1, "the lock knows no newer version")
	}
}

func (x *explainer) waiting(w promotion.Waiting) {
	x.linef(1, "%s waits", x.name(w.Reference, w.Version))
	for _, gate := range w.Waits {
		x.linef(2, "%s", gate.Brief())
	}
	steps := x.throughGates(w)
	lock, err := x.try(steps)
	if err != nil {
		steps, lock = nil, x.unit.Lock
	}
	outcome := promotion.Decide(x.unit.Config, lock, x.Now)
	left := gatesOf(outcome, w)
	switch {
	case runs(outcome.Lock, w):
		x.commands("to release it:", steps)
		return
	case left == nil:
		x.linef(2, "without these gates, a newer version would go instead")
	case len(steps) > 0:
		x.commands("to clear all but "+gateNames(left)+":", steps)
		x.outlook(outcome, w, "then ")
	default:
		x.outlook(outcome, w, "")
	}
	steps = x.pastGates(w)
	switch lock, err = x.try(steps); {
	case err != nil:
		x.linef(2, "no pin overrides this: %v", err)
	case runs(lock, w):
		x.commands("to OVERRIDE the gates now, with a pin that holds until keelson unpin:", steps)
	}
}

// outlook says when time alone lets a version in. One gate may have closed by
// the time that another opens, so it decides again at each opening.
func (x *explainer) outlook(outcome *promotion.Outcome, w promotion.Waiting, lead string) {
	const openings = 20
	for range openings {
		gates := gatesOf(outcome, w)
		if stuck := slices.DeleteFunc(slices.Clone(gates), func(g promotion.Wait) bool { return !g.Until.IsZero() }); len(stuck) > 0 {
			x.linef(2, "time alone does not open %s", gateNames(stuck))
			return
		}
		at := slices.MaxFunc(gates, func(a, b promotion.Wait) int { return a.Until.Compare(b.Until) }).Until
		switch outcome = promotion.Decide(x.unit.Config, outcome.Lock, at); {
		case runs(outcome.Lock, w):
			x.linef(2, "%sit goes by itself with the first update from %s", lead, stamp(at))
			return
		case gatesOf(outcome, w) == nil:
			x.linef(2, "%sits gates open at %s, when a newer version goes instead", lead, stamp(at))
			return
		}
	}
}

func (x *explainer) commands(title string, steps []step) {
	x.linef(2, "%s", title)
	for _, s := range steps {
		x.linef(3, "%s", x.typed(s))
	}
}
