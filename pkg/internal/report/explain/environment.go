// Package explain writes the answers of keelson explain: why an environment runs
// what it does, and what made an object. It changes nothing.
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

// Question holds the arguments of keelson explain.
type Question struct {
	// Environment and Account narrow the answer. An empty Account means all; so does an empty Environment, for [Object].
	Environment, Account string
	Now                  time.Time
	// Path and Flags go into each printed command, so that the command acts on the same source tree.
	Path  string
	Flags []string
	// Display turns a path in the source tree into the path to show to the reader.
	Display func(file string) string
}

// printer collects indented lines. It escapes line breaks, so that text from a config or a lock cannot forge a line.
type printer struct{ strings.Builder }

func (p *printer) linef(depth int, format string, args ...any) {
	p.WriteString(strings.Repeat("  ", depth) + escape.OneLine(fmt.Sprintf(format, args...)) + "\n")
}

// Environment says what an environment of a unit runs, what waits, and how to release it.
func Environment(u *krm.Unit, q Question) string {
	report := status.Report{Time: q.Now.UTC().Truncate(time.Second)}
	report.Add(u.Config, u.Lock)
	config := report.Configs[0]
	e := config.Environments[slices.IndexFunc(config.Environments, func(e status.Environment) bool { return e.Name == q.Environment })]
	x := &explainer{Question: q, unit: u, report: &report}
	x.printHealth(e)
	waiting := promotion.Promote(u.Config, u.Lock, q.Now).Waiting
	for _, a := range e.Artifacts {
		x.printArtifact(a, e.Preview != "")
		for _, w := range waiting {
			if w.Environment == e.Name && w.Reference == a.Reference {
				x.printWaiting(w)
			}
		}
	}
	for _, warning := range config.Warnings {
		x.linef(0, "warning: %s", warning)
	}
	return x.String()
}

// explainer writes the answer about one environment.
type explainer struct {
	printer
	Question
	unit   *krm.Unit
	report *status.Report
}

func formatTime(t time.Time) string { return t.UTC().Format(time.RFC3339) }

// formatDecision returns " by NAME at TIME: REASON".
func formatDecision(d *status.Decision) string {
	return fmt.Sprintf("%s at %s%s", event.Attribution(d.By, ""), formatTime(d.At), event.Because(d.Reason))
}

func (x *explainer) printHealth(e status.Environment) {
	verdict := "is " + e.Health
	if e.Health == status.Unknown {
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

func (x *explainer) printArtifact(a status.Artifact, isPreview bool) {
	x.linef(0, "")
	if a.Current == nil {
		x.linef(0, "%s has no version here yet", a.Reference)
	} else {
		x.linef(0, "%s runs %s since %s (%s)", a.Reference, a.Current.Name(), formatTime(a.Since), x.report.Age(a.Since))
	}
	if a.Approval != nil {
		x.linef(1, "approved%s", formatDecision(a.Approval))
	}
	run := x.unit.Lock.Track(x.Environment, a.Reference).Current
	switch {
	case a.Pin != nil:
		x.linef(1, "pinned to %s%s", a.Pin.Name(), formatDecision(a.Pin))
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
		x.linef(2, "%s", x.commandLine("update", "--offline"))
	case len(a.Waiting) == 0 && a.Current != nil && !isPreview:
		x.linef(1, "the lock knows no newer version")
	}
}

// printWaiting lists the gates that hold a version, the commands that open them, and the pin that would override the rest.
func (x *explainer) printWaiting(w promotion.Waiting) {
	x.linef(1, "%s waits", x.versionName(w.Reference, w.Version))
	for _, gate := range w.Waits {
		x.linef(2, "%s", gate.WithoutCommand())
	}
	steps := x.stepsThroughGates(w)
	lock, err := x.simulate(steps)
	if err != nil {
		// A command would be refused, so suggest none.
		steps = nil
		lock = x.unit.Lock
	}
	outcome := promotion.Promote(x.unit.Config, lock, x.Now)
	remaining := gatesHolding(outcome, w)
	switch {
	case isRunning(outcome.Lock, w):
		x.printSteps("to release it:", steps)
		return
	case remaining == nil:
		x.linef(2, "without these gates, a newer version would go instead")
	case len(steps) > 0:
		x.printSteps("to clear all but "+gateNames(remaining)+":", steps)
		x.printOutlook(outcome, w, "then ")
	default:
		x.printOutlook(outcome, w, "")
	}
	steps = x.stepsToOverride(w)
	lock, err = x.simulate(steps)
	switch {
	case err != nil:
		x.linef(2, "no pin overrides this: %v", err)
	case isRunning(lock, w):
		x.printSteps("to OVERRIDE the gates now, with a pin that holds until keelson unpin:", steps)
	}
}

// printOutlook says when a version enters if nobody does anything. One gate may have closed
// by the time that another opens, so the promotion is decided again at each opening.
func (x *explainer) printOutlook(outcome *promotion.Outcome, w promotion.Waiting, prefix string) {
	const maxOpenings = 20
	for range maxOpenings {
		gates := gatesHolding(outcome, w)
		untimed := slices.DeleteFunc(slices.Clone(gates), func(g promotion.Wait) bool { return !g.Until.IsZero() })
		if len(untimed) > 0 {
			x.linef(2, "time alone does not open %s", gateNames(untimed))
			return
		}
		at := slices.MaxFunc(gates, func(a, b promotion.Wait) int { return a.Until.Compare(b.Until) }).Until
		outcome = promotion.Promote(x.unit.Config, outcome.Lock, at)
		switch {
		case isRunning(outcome.Lock, w):
			x.linef(2, "%sit goes by itself with the first update from %s", prefix, formatTime(at))
			return
		case gatesHolding(outcome, w) == nil:
			x.linef(2, "%sits gates open at %s, when a newer version goes instead", prefix, formatTime(at))
			return
		}
	}
}

func (x *explainer) printSteps(title string, steps []step) {
	x.linef(2, "%s", title)
	for _, s := range steps {
		x.linef(3, "%s", x.stepLine(s))
	}
}
