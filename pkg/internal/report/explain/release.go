package explain

import (
	"maps"
	"slices"
	"strings"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/escape"
	"github.com/keelson-fn/keelson/pkg/internal/model/event"
	"github.com/keelson-fn/keelson/pkg/internal/promotion"
)

// step is a command that edits the lock.
type step struct {
	verb  string
	apply func(*promotion.Round, promotion.Command) (event.Decision, error)
	promotion.Command
}

// versionName returns what to pass as --version. It uses the stored lock, as the command will,
// since a decision may drop another version with the same tag.
func (x *explainer) versionName(reference string, v api.Version) string {
	return promotion.VersionName(x.unit.Lock.Artifacts[reference], v)
}

func (x *explainer) commandFor(environment, reference string, v api.Version) promotion.Command {
	return promotion.Command{Environment: environment, Artifact: reference, Version: x.versionName(reference, v)}
}

// simulate returns the lock that the steps would leave. Every step is simulated before it is suggested.
func (x *explainer) simulate(steps []step) (*api.DeliveryLock, error) {
	lock := x.unit.Lock
	for _, s := range steps {
		round := promotion.Begin(x.unit.Config, lock, x.Now)
		if _, err := s.apply(round, s.Command); err != nil {
			return nil, err
		}
		lock = round.Finish().Lock
	}
	return lock, nil
}

// versionsToMove returns a waiting version, and the other versions of its set that the environment does not run yet.
func (x *explainer) versionsToMove(w promotion.Waiting) (references []string, set api.Set) {
	set = api.Set{w.Reference: w.Version}
	for reference, v := range w.Set {
		if run := x.unit.Lock.Track(w.Environment, reference).Current; run == nil || run.Version != v {
			set[reference] = v
		}
	}
	return slices.Sorted(maps.Keys(set)), set
}

// stepsThroughGates returns the steps that open the gates that a person can open: vetoes, approvals and pins.
// Pins are lifted last, so that no other version gets in between two steps.
func (x *explainer) stepsThroughGates(w promotion.Waiting) []step {
	var vetoes, approvals, pins []step
	needsApproval := slices.ContainsFunc(w.Waits, func(g promotion.Wait) bool { return g.Gate == api.ManualJudgement })
	references, set := x.versionsToMove(w)
	for _, reference := range references {
		v := set[reference]
		track := x.unit.Lock.Track(w.Environment, reference)
		for _, environment := range x.withUpstreams(w.Environment, nil) {
			vetoes = append(vetoes, x.unvetoSteps(environment, reference, v)...)
		}
		if j := track.Judgement(v); needsApproval && (j == nil || j.Verdict != api.Approved) {
			approvals = append(approvals, step{"approve", (*promotion.Round).Approve, x.commandFor(w.Environment, reference, v)})
		}
		if track.Pin != nil {
			pins = append(pins, step{"unpin", (*promotion.Round).Unpin, promotion.Command{Environment: w.Environment, Artifact: reference}})
		}
	}
	return slices.Concat(vetoes, approvals, pins)
}

// stepsToOverride returns the steps that override every gate, of whatever type.
func (x *explainer) stepsToOverride(w promotion.Waiting) (steps []step) {
	references, set := x.versionsToMove(w)
	for _, reference := range references {
		pin := step{"pin", (*promotion.Round).Pin, x.commandFor(w.Environment, reference, set[reference])}
		pin.Reason = "overrides " + gateNames(w.Waits)
		steps = append(steps, x.unvetoSteps(w.Environment, reference, set[reference])...)
		steps = append(steps, pin)
	}
	return steps
}

// unvetoSteps returns the step that lifts the veto of a version, or nothing if the version is not vetoed.
func (x *explainer) unvetoSteps(environment, reference string, v api.Version) []step {
	if x.unit.Lock.Track(environment, reference).Veto(v) == nil {
		return nil
	}
	return []step{{"unveto", (*promotion.Round).Unveto, x.commandFor(environment, reference, v)}}
}

// withUpstreams appends to list all that an environment depends on, directly or not, and then the environment itself.
func (x *explainer) withUpstreams(environment string, list []string) []string {
	if slices.Contains(list, environment) {
		return list
	}
	for _, constraint := range x.unit.Config.Environment(environment).Gates(api.DependsOn) {
		list = x.withUpstreams(constraint.Environment, list)
	}
	return append(list, environment)
}

func isRunning(lock *api.DeliveryLock, w promotion.Waiting) bool {
	run := lock.Track(w.Environment, w.Reference).Current
	return run != nil && run.Version == w.Version
}

// gatesHolding returns the gates that still hold the version in an outcome, or nil if it no longer waits.
func gatesHolding(outcome *promotion.Outcome, w promotion.Waiting) []promotion.Wait {
	for _, other := range outcome.Waiting {
		if other.Environment == w.Environment && other.Reference == w.Reference && other.Version == w.Version {
			return other.Waits
		}
	}
	return nil
}

func gateNames(gates []promotion.Wait) string {
	var list []string
	for _, g := range gates {
		if !slices.Contains(list, g.Gate) {
			list = append(list, g.Gate)
		}
	}
	return strings.Join(list, ", ")
}

// stepLine returns the command line that carries out a step.
func (x *explainer) stepLine(s step) string {
	flags := []string{"--config", x.unit.Config.Name, "--env", s.Environment, "--artifact", s.Artifact}
	if s.Version != "" {
		flags = append(flags, "--version", s.Version)
	}
	if s.Reason != "" {
		flags = append(flags, "--reason", s.Reason)
	}
	return x.commandLine(s.verb, flags...)
}

// commandLine returns a keelson command, quoted for a POSIX shell.
func (q Question) commandLine(verb string, flags ...string) string {
	words := []string{"keelson", verb}
	if strings.HasPrefix(q.Path, "-") {
		words = append(words, "./"+q.Path)
	} else if q.Path != "." {
		words = append(words, q.Path)
	}
	words = slices.Concat(words, flags, q.Flags)
	for i, word := range words {
		words[i] = escape.ShellWord(word)
	}
	return strings.Join(words, " ")
}
