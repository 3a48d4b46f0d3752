package promotion

import (
	"fmt"
	"slices"
	"time"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/model/event"
)

// Wait is one reason why a version does not enter an environment.
type Wait struct {
	event.Wait
	// Approval is set if a person's approval would end the wait.
	Approval *Approval `json:"-"`

	// constraint is nil for a gate that is no constraint.
	constraint *api.Constraint
	// starved is set when the version left upstream before its soak was over.
	starved bool
}

// PrecedesApproval reports whether it is too early to ask for an approval while this wait lasts.
func (w Wait) PrecedesApproval() bool {
	return w.Gate == GateVeto || w.Gate == GateRollback || constraintTypes[w.Gate].precedesApproval
}

// Brief returns the wait without the command that its reason may end in.
func (w Wait) Brief() Wait {
	if w.Approval != nil {
		w.Reason = w.Approval.Cause
	}
	return w
}

// The gates that are not constraints.
const (
	GatePin      = "pin"
	GateVeto     = "veto"
	GateRollback = "rollback"
	GateChecks   = "checks"
	GateTogether = "together"
)

// never is the time at which a gate opens that time alone does not open.
var never time.Time

// waitf returns one wait, as a list, since that is what a gate answers with.
func waitf(gate string, until time.Time, format string, args ...any) []Wait {
	return []Wait{{Wait: event.Wait{Gate: gate, Reason: fmt.Sprintf(format, args...), Until: until}}}
}

// waitsOf returns what holds one candidate in particular.
func (g group) waitsOf(set api.Set) []Wait {
	var waits []Wait
	allSkipped := true
	for _, reference := range g.changes(set) {
		waits = append(waits, g.barred(reference, set[reference])...)
		allSkipped = allSkipped && slices.Contains(g.track(reference).Skipped, set[reference])
	}
	if allSkipped {
		waits = append(waits, waitf(GateRollback, never, "a rollback went back past it; release a newer version, or pin this one")...)
	}
	for _, c := range g.Constraints {
		if !typeOf(c).holdsEveryVersion {
			waits = append(waits, g.holdBy(c, set)...)
		}
	}
	return waits
}

// waitsOfAll returns what holds every candidate of the group alike.
func (g group) waitsOfAll() []Wait {
	var waits []Wait
	if _, complete := g.currentRuns(); complete && len(g.Jobs()) > 0 {
		// A Job that is still to run would test the wrong version.
		waits = g.awaitVerdict(GateChecks)
	}
	for _, c := range g.Constraints {
		if typeOf(c).holdsEveryVersion {
			waits = append(waits, g.holdBy(c, nil)...)
		}
	}
	return waits
}

func attribution(d *api.Decision) string { return event.Attribution(d.By, d.Reason) }

// subject names a member at the start of a reason, where the group has several.
func (g group) subject(reference string) string {
	if g.isSet() {
		return reference + " "
	}
	return ""
}

// barred returns the pin and the vetoes that keep a version out.
func (g group) barred(reference string, v api.Version) []Wait {
	var waits []Wait
	if pin := g.track(reference).Pin; pin != nil {
		waits = waitf(GatePin, never, "%s is pinned to %s%s", reference, g.name(reference, pin.Version), attribution(pin))
	}
	if in, veto := g.vetoOf(reference, v); veto != nil {
		return append(waits, waitf(GateVeto, never, "%swas vetoed in %s%s", g.subject(reference), in, attribution(veto))...)
	}
	if run := g.track(reference).Run(v); run != nil && run.Result == api.Failed && !run.Bystander {
		return append(waits, waitf(GateRollback, never, "%sfailed here before; release a newer version, or pin this one", g.subject(reference))...)
	}
	return waits
}

func (c candidate) heldBy(gates ...string) bool {
	return slices.ContainsFunc(c.waits, func(w Wait) bool { return slices.Contains(gates, w.Gate) })
}

func (e environment) awaitVerdict(gate string) []Wait {
	if until := e.state.Rollout.Since.Add(time.Duration(e.Timeout)); e.state.Rollout.Result == "" && e.now.Before(until) {
		return waitf(gate, until, "what %s runs now has no verdict yet", e.Name)
	}
	return nil
}
