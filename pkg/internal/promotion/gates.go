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

	// constraint is nil if the gate is not a constraint.
	constraint *api.Constraint
	// starved is set if the version was replaced upstream before its soak was over.
	starved bool
}

// PrecedesApproval reports whether it is too early to ask for an approval while this wait lasts.
func (w Wait) PrecedesApproval() bool {
	return w.Gate == GateVeto || w.Gate == GateRollback || constraintTypes[w.Gate].precedesApproval
}

// WithoutCommand returns the wait without the approve command at the end of its reason, if it has one.
func (w Wait) WithoutCommand() Wait {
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

// indefinitely is the Until of a wait that time alone does not end.
var indefinitely time.Time

// waitf returns a list of one wait, which is the form in which a gate answers.
func waitf(gate string, until time.Time, format string, args ...any) []Wait {
	return []Wait{{Wait: event.Wait{Gate: gate, Reason: fmt.Sprintf(format, args...), Until: until}}}
}

// candidateWaits returns the waits that apply to one candidate in particular.
func (g group) candidateWaits(set api.Set) []Wait {
	var waits []Wait
	allSkipped := true
	for _, reference := range g.changedMembers(set) {
		waits = append(waits, g.holdIfBarred(reference, set[reference])...)
		allSkipped = allSkipped && slices.Contains(g.track(reference).Skipped, set[reference])
	}
	if allSkipped {
		waits = append(waits, waitf(GateRollback, indefinitely, "a rollback went back past it; release a newer version, or pin this one")...)
	}
	for _, c := range g.Constraints {
		if !typeOf(c).holdsEveryVersion {
			waits = append(waits, g.applyConstraint(c, set)...)
		}
	}
	return waits
}

// sharedWaits returns the waits that apply to every candidate of the group alike.
func (g group) sharedWaits() []Wait {
	var waits []Wait
	if _, complete := g.currentRuns(); complete && len(g.Jobs()) > 0 {
		// If a version entered now, a Job that has yet to run would test the wrong version.
		waits = g.holdUntilVerdict(GateChecks)
	}
	for _, c := range g.Constraints {
		if typeOf(c).holdsEveryVersion {
			waits = append(waits, g.applyConstraint(c, nil)...)
		}
	}
	return waits
}

func attribution(d *api.Decision) string { return event.Attribution(d.By, d.Reason) }

// reasonPrefix returns the start of a wait's reason, which names the member if the group has several.
func (g group) reasonPrefix(reference string) string {
	if g.hasSeveralMembers() {
		return reference + " "
	}
	return ""
}

// holdIfBarred returns the waits for a pin, and for a veto or an earlier failure of the version.
func (g group) holdIfBarred(reference string, v api.Version) []Wait {
	var waits []Wait
	if pin := g.track(reference).Pin; pin != nil {
		waits = waitf(GatePin, indefinitely, "%s is pinned to %s%s", reference, g.versionName(reference, pin.Version), attribution(pin))
	}
	if vetoedIn, veto := g.findVeto(reference, v); veto != nil {
		return append(waits, waitf(GateVeto, indefinitely, "%swas vetoed in %s%s", g.reasonPrefix(reference), vetoedIn, attribution(veto))...)
	}
	if run := g.track(reference).Run(v); run != nil && failedByOwnFault(run.Health) {
		return append(waits, waitf(GateRollback, indefinitely, "%sfailed here before; release a newer version, or pin this one", g.reasonPrefix(reference))...)
	}
	return waits
}

// holdUntilVerdict returns a wait while the rollout has no verdict, for at most the environment's timeout.
func (e environment) holdUntilVerdict(gate string) []Wait {
	until := e.state.Rollout.Since.Add(time.Duration(e.Timeout))
	if e.state.Rollout.Result == "" && e.now.Before(until) {
		return waitf(gate, until, "what %s runs now has no verdict yet", e.Name)
	}
	return nil
}
