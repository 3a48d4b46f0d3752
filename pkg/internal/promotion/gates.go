package promotion

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/window"
)

// Wait is one reason why a version does not enter an environment.
type Wait struct {
	// Gate is a constraint's type, or one of the constants below.
	Gate   string `json:"gate"`
	Reason string `json:"reason"`
	// Until is when the gate opens by itself, if it will.
	Until time.Time `json:"until,omitzero"`

	constraint *api.Constraint
	// starved is set when the version left upstream before its soak was over.
	starved bool
}

// The gates that are not constraints.
const (
	GatePin      = "pin"
	GateVeto     = "veto"
	GateRollback = "rollback"
	GateChecks   = "checks"
	GateTogether = "together"
)

func waitf(gate string, until time.Time, format string, args ...any) []Wait {
	return []Wait{{Gate: gate, Reason: fmt.Sprintf(format, args...), Until: until}}
}

// of marks waits as those of a constraint.
func of(k *api.Constraint, waits []Wait) []Wait {
	for i := range waits {
		waits[i].constraint = k
	}
	return waits
}

func starved(waits []Wait) []Wait {
	waits[0].starved = true
	return waits
}

var never time.Time

// gates returns what holds one set in particular.
func (g group) gates(set api.Set) []Wait {
	var waits []Wait
	changes := g.changes(set)
	for _, reference := range changes {
		waits = append(waits, g.barred(reference, set[reference])...)
	}
	if !slices.ContainsFunc(changes, func(reference string) bool { return !slices.Contains(g.track(reference).Skipped, set[reference]) }) {
		waits = append(waits, waitf(GateRollback, never, "a rollback went back past it; release a newer version, or pin this one")...)
	}
	for _, k := range g.Constraints {
		if k.Type == api.DependsOn {
			waits = append(waits, of(k, g.proven(k, set))...)
		}
		for _, reference := range changes {
			switch k.Type {
			case api.ManualJudgement:
				waits = append(waits, of(k, g.judgement(k, reference, set[reference]))...)
			case api.Signed:
				waits = append(waits, of(k, g.signed(k, reference, set[reference]))...)
			case api.MinAge:
				if until := g.release(reference, set[reference]).FirstSeen.Add(time.Duration(k.Duration)); g.now.Before(until) {
					waits = append(waits, of(k, waitf(k.Type, until, "%swas first seen less than %s ago", g.subject(reference), k.Duration))...)
				}
			}
		}
	}
	return waits
}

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
		waits = waitf(GatePin, never, "%s is pinned to %s%s", reference, g.name(reference, pin.Version), Signature(pin))
	}
	if in, veto := g.vetoOf(reference, v); veto != nil {
		return append(waits, waitf(GateVeto, never, "%swas vetoed in %s%s", g.subject(reference), in, Signature(veto))...)
	}
	if run := g.track(reference).Run(v); run != nil && run.Result == api.Failed && !run.Bystander {
		return append(waits, waitf(GateRollback, never, "%sfailed here before; release a newer version, or pin this one", g.subject(reference))...)
	}
	return waits
}

// Signature words who decided and why, as " by NAME: REASON".
func Signature(d *api.Decision) string {
	text := ""
	if d.By != "" {
		text = " by " + d.By
	}
	if d.Reason != "" {
		text += ": " + d.Reason
	}
	return text
}

// proven is depends-on for a set, and for each version in it, which may have
// failed since in other company.
func (g group) proven(k *api.Constraint, set api.Set) []Wait {
	waits := g.dependsOn(k, set)
	for _, reference := range g.changes(set) {
		if waits == nil && g.isSet() {
			if waits = (group{g.environment, []string{reference}}).dependsOn(k, set); waits != nil {
				waits[0].Reason = g.subject(reference) + waits[0].Reason
			}
		}
	}
	return waits
}

func (g group) dependsOn(k *api.Constraint, set api.Set) []Wait {
	upstream, subject := g.Decision.environment(k.Environment), ""
	if g.isSet() {
		subject = g.describe(set) + " "
	}
	h := g.health(upstream, set)
	stillThere := !slices.ContainsFunc(g.members, func(reference string) bool {
		run := upstream.track(reference).Current
		return run == nil || run.Version != set[reference]
	})
	switch soak := time.Duration(k.Soak); {
	case h == nil:
		return waitf(k.Type, never, "%shas not run in %s", subject, upstream.Name)
	case h.Result == api.Failed && stillThere && upstream.state.Rollout.Result == "":
		return waitf(k.Type, never, "%sneeds a new verdict in %s, where the last one was a failure", subject, upstream.Name)
	case h.Result == api.Failed:
		return waitf(k.Type, never, "%sfailed in %s", subject, upstream.Name)
	case h.Result != api.Healthy && stillThere:
		return waitf(k.Type, never, "%shas no verdict in %s yet", subject, upstream.Name)
	case h.Result != api.Healthy:
		return starved(waitf(k.Type, never, "%swas replaced in %s before it had a verdict", subject, upstream.Name))
	case h.Checks != upstream.checks():
		return waitf(k.Type, never, "%swas healthy in %s under checks that have changed since", subject, upstream.Name)
	case soaked(h, g.now) >= soak:
		return nil
	case !stillThere:
		return starved(waitf(k.Type, never, "%swas replaced in %s after %s of its %s soak", subject, upstream.Name, h.Soaked, k.Soak))
	case h.HealthySince.IsZero():
		return waitf(k.Type, never, "%shas soaked for %s of %s, and goes on once %s is seen healthy again", subject, h.Soaked, k.Soak, upstream.Name)
	default:
		return waitf(k.Type, h.HealthySince.Add(soak-time.Duration(h.Soaked)), "%ssoaks in %s for %s", subject, upstream.Name, k.Soak)
	}
}

func (g group) judgement(k *api.Constraint, reference string, v api.Version) []Wait {
	j := cmp.Or(g.track(reference).Judgement(v), &api.Judgement{})
	command := ApproveCommand(g.config.Name, g.Name, reference, g.name(reference, v))
	switch {
	case j.Verdict == api.Approved:
		return nil
	case j.Verdict == api.Rejected:
		return waitf(k.Type, never, "%swas rejected%s", g.subject(reference), Signature(&j.Decision))
	case g.expired(k, j):
		return waitf(k.Type, never, "%swas not approved within %s, and has expired; to take it anyway, name it: %s", g.subject(reference), k.Timeout, command)
	}
	return waitf(k.Type, never, "%sneeds approval: %s", g.subject(reference), command)
}

// ApproveCommand returns the command line that approves a version.
func ApproveCommand(config, environment, reference, version string) string {
	return fmt.Sprintf("keelson approve --config %s --env %s --artifact %s --version %s", config, environment, reference, version)
}

func (d *Decision) expired(k *api.Constraint, j *api.Judgement) bool {
	return k.Timeout > 0 && j.Verdict == "" && !j.Asked.IsZero() && !d.now.Before(j.Asked.Add(time.Duration(k.Timeout)))
}

// ask starts the clock of a judgement, for candidates that are due one.
func (g group) ask(candidates []candidate) {
	if len(g.Gates(api.ManualJudgement)) == 0 {
		return
	}
	for _, c := range candidates {
		if c.heldBy(api.DependsOn, api.Signed, GateVeto, GateRollback) {
			continue
		}
		for _, reference := range g.changes(c.set) {
			if t := g.track(reference); t.Judgement(c.set[reference]) == nil {
				t.Judgements = slices.Insert(t.Judgements, 0, &api.Judgement{Decision: api.Decision{Version: c.set[reference]}, Asked: g.now})
			}
		}
	}
}

func (c candidate) heldBy(gates ...string) bool {
	return slices.ContainsFunc(c.waits, func(w Wait) bool { return slices.Contains(gates, w.Gate) })
}

// closedGates returns what holds every candidate of the group.
func (g group) closedGates() []Wait {
	var waits []Wait
	if _, complete := g.currentRuns(); complete && len(g.Jobs()) > 0 {
		// A Job that is still to run would test the wrong version.
		waits = g.awaitVerdict(GateChecks)
	}
	for _, k := range g.Constraints {
		switch k.Type {
		case api.AllowedTimes:
			waits = append(waits, of(k, g.allowedTimes(k))...)
		case api.Freeze:
			if !g.now.Before(k.From) && (k.Until.IsZero() || g.now.Before(k.Until)) {
				waits = append(waits, of(k, waitf(k.Type, k.Until.UTC(), "%s is frozen%s", g.Name, Signature(&api.Decision{Reason: k.Reason})))...)
			}
		case api.MinStay:
			waits = append(waits, of(k, g.minStay(k))...)
		}
	}
	return waits
}

func (e environment) awaitVerdict(gate string) []Wait {
	if until := e.state.Rollout.Since.Add(time.Duration(e.Timeout)); e.state.Rollout.Result == "" && e.now.Before(until) {
		return waitf(gate, until, "what %s runs now has no verdict yet", e.Name)
	}
	return nil
}

func (g group) minStay(k *api.Constraint) []Wait {
	h, stay := g.health(g.environment, g.current()), time.Duration(k.Duration)
	switch {
	case h == nil || g.state.Rollout.Result == api.Failed || soaked(h, g.now) >= stay:
		return nil
	case h.HealthySince.IsZero():
		// Replacing each version before its verdict would starve a soak just the same.
		return g.awaitVerdict(k.Type)
	}
	return waitf(k.Type, h.HealthySince.Add(stay-time.Duration(h.Soaked)), "%s keeps a healthy version for %s", g.Name, k.Duration)
}

func (e environment) allowedTimes(k *api.Constraint) []Wait {
	var schedule window.Schedule
	schedule.Zone, _ = window.Zone(k.TZ) // parsing has checked all of these
	for _, given := range k.Windows {
		w := window.Always
		if given.Days != nil {
			w.Days, _ = window.Days(*given.Days)
		}
		if given.Hours != nil {
			w.Hours, _ = window.Hours(*given.Hours)
		}
		schedule.Windows = append(schedule.Windows, w)
	}
	hasRoom := func(start time.Time) bool {
		since := slices.DeleteFunc(slices.Clone(e.state.Promotions), func(t time.Time) bool { return t.Before(start) })
		return k.MaxDeploysPerWindow == nil || len(since) < *k.MaxDeploysPerWindow
	}
	switch start, open := schedule.Open(e.now); {
	case !open:
		return waitf(k.Type, schedule.Next(e.now, hasRoom), "it is outside the allowed times (%s)", k.TZ)
	case !hasRoom(start):
		return waitf(k.Type, schedule.Next(e.now, hasRoom), "this window has reached its maxDeploysPerWindow of %d", *k.MaxDeploysPerWindow)
	}
	return nil
}
