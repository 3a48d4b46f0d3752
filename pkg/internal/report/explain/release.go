package explain

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/model/event"
	"github.com/keelson-fn/keelson/pkg/internal/promotion"
)

// step is a command that edits the lock.
type step struct {
	verb  string
	apply func(*promotion.Round, promotion.Command) (event.Decision, error)
	promotion.Command
}

// name goes by the lock as a command will find it, before any trimming.
func (x *explainer) name(reference string, v api.Version) string {
	return promotion.Name(x.unit.Lock.Artifacts[reference], v)
}

func (x *explainer) request(environment, reference string, v api.Version) promotion.Command {
	return promotion.Command{Environment: environment, Artifact: reference, Version: x.name(reference, v)}
}

// try returns the lock that the steps would leave. No command is printed untried.
func (x *explainer) try(steps []step) (*api.DeliveryLock, error) {
	lock := x.unit.Lock
	for _, s := range steps {
		decision := promotion.Begin(x.unit.Config, lock, x.Now)
		if _, err := s.apply(decision, s.Command); err != nil {
			return nil, err
		}
		lock = decision.Finish().Lock
	}
	return lock, nil
}

// moving returns the versions that must enter for a waiting one to do so.
func (x *explainer) moving(w promotion.Waiting) (references []string, set api.Set) {
	set = api.Set{w.Reference: w.Version}
	for reference, v := range w.Set {
		if run := x.unit.Lock.Track(w.Environment, reference).Current; run == nil || run.Version != v {
			set[reference] = v
		}
	}
	return slices.Sorted(maps.Keys(set)), set
}

// throughGates returns the steps for the gates that are a person's to open.
// Pins are lifted last, so that no other version gets in between two steps.
func (x *explainer) throughGates(w promotion.Waiting) []step {
	var vetoes, approvals, pins []step
	judged := slices.ContainsFunc(w.Waits, func(g promotion.Wait) bool { return g.Gate == api.ManualJudgement })
	references, set := x.moving(w)
	for _, reference := range references {
		v, track := set[reference], x.unit.Lock.Track(w.Environment, reference)
		for _, environment := range x.withUpstreams(w.Environment, nil) {
			vetoes = append(vetoes, x.unveto(environment, reference, v)...)
		}
		if j := track.Judgement(v); judged && (j == nil || j.Verdict != api.Approved) {
			approvals = append(approvals, step{"approve", (*promotion.Round).Approve, x.request(w.Environment, reference, v)})
		}
		if track.Pin != nil {
			pins = append(pins, step{"unpin", (*promotion.Round).Unpin, promotion.Command{Environment: w.Environment, Artifact: reference}})
		}
	}
	return slices.Concat(vetoes, approvals, pins)
}

// pastGates returns the steps that override every gate, of whatever type.
func (x *explainer) pastGates(w promotion.Waiting) (steps []step) {
	references, set := x.moving(w)
	for _, reference := range references {
		pin := step{"pin", (*promotion.Round).Pin, x.request(w.Environment, reference, set[reference])}
		pin.Reason = "overrides " + gateNames(w.Waits)
		steps = append(append(steps, x.unveto(w.Environment, reference, set[reference])...), pin)
	}
	return steps
}

func (x *explainer) unveto(environment, reference string, v api.Version) []step {
	if x.unit.Lock.Track(environment, reference).Veto(v) == nil {
		return nil
	}
	return []step{{"unveto", (*promotion.Round).Unveto, x.request(environment, reference, v)}}
}

func (x *explainer) withUpstreams(environment string, list []string) []string {
	if slices.Contains(list, environment) {
		return list
	}
	for _, k := range x.unit.Config.Environment(environment).Gates(api.DependsOn) {
		list = x.withUpstreams(k.Environment, list)
	}
	return append(list, environment)
}

func runs(lock *api.DeliveryLock, w promotion.Waiting) bool {
	run := lock.Track(w.Environment, w.Reference).Current
	return run != nil && run.Version == w.Version
}

// gatesOf returns nil if the version no longer waits.
func gatesOf(outcome *promotion.Outcome, w promotion.Waiting) []promotion.Wait {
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

func (x *explainer) typed(s step) string {
	flags := []string{"--config", x.unit.Config.Name, "--env", s.Environment, "--artifact", s.Artifact}
	if s.Version != "" {
		flags = append(flags, "--version", s.Version)
	}
	if s.Reason != "" {
		flags = append(flags, "--reason", s.Reason)
	}
	return x.command(s.verb, flags...)
}

var plainWord = regexp.MustCompile(`^[\w./:@+-]+$`)

// command words a command line for a POSIX shell.
func (q Question) command(verb string, flags ...string) string {
	words := []string{"keelson", verb}
	if strings.HasPrefix(q.Path, "-") {
		words = append(words, "./"+q.Path)
	} else if q.Path != "." {
		words = append(words, q.Path)
	}
	words = slices.Concat(words, flags, q.Flags)
	for i, word := range words {
		if !plainWord.MatchString(word) {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}
