package promotion

import (
	"fmt"
	"slices"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/model/event"
)

// An environment is never guessed for a command that changes what it runs at once.
func none(environment) bool { return false }

// Unknown returns the artifact in whose repository a pin's version has to be
// looked up first, or nil if the lock knows it.
func (d *Round) Unknown(r Command) (*api.Artifact, error) {
	e, err := d.environmentOf(r, none)
	if err != nil {
		return nil, err
	}
	matching, _, err := e.targets(r, e.known)
	if err != nil || r.Version == "" || len(matching) > 0 {
		return nil, err
	}
	references, _ := e.referencesOf(r)
	if len(references) != 1 {
		return nil, fmt.Errorf("the lock knows no version %q, so say with --artifact where to look for it; %s", r.Version, names.Suggest("", references))
	}
	return d.config.Artifact(references[0]), nil
}

// Pin holds an environment at a version, past every gate. Without one it holds
// what is current.
func (d *Round) Pin(r Command) (event.Decision, error) {
	e, err := d.environmentOf(r, none)
	if err != nil {
		return event.Decision{}, err
	}
	target, err := e.knownOrCurrent(r)
	if err != nil {
		return event.Decision{}, err
	}
	t, what := e.track(target.reference), e.describeTarget(target)
	if veto := t.Veto(target.version); veto != nil {
		return event.Decision{}, fmt.Errorf("%s is vetoed in %s%s; run keelson unveto first", what, e.Name, attribution(veto))
	}
	if e.release(target.reference, target.version).Deleted && !slices.Contains(e.currentVersion(target.reference), target.version) {
		return event.Decision{}, fmt.Errorf("%s has been deleted from its repository; push it again, and run keelson update", what)
	}
	if t.Pin == nil || t.Pin.Version != target.version || r.Reason != "" && r.Reason != t.Pin.Reason {
		t.Pin = new(e.word(r, target.version))
	}
	pinned := e.decided(event.Pinned, r, target)
	if in, veto := e.vetoOf(target.reference, target.version); veto != nil {
		pinned.Overrides = &event.UpstreamVeto{Environment: in, By: veto.By, Reason: veto.Reason}
	}
	return pinned, nil
}

// Unpin lifts a pin. The version stays until a better one passes.
func (d *Round) Unpin(r Command) (event.Decision, error) {
	e, target, err := d.lift(r, "pinned", func(t *api.Track) []*api.Decision {
		return first(1, []*api.Decision{t.Pin}, func(pin *api.Decision) bool { return pin != nil })
	})
	if err != nil {
		return event.Decision{}, err
	}
	e.track(target.reference).Pin = nil
	return e.decided(event.Unpinned, r, target), nil
}

// Unveto lifts a veto. The version must then pass its gates like any other.
func (d *Round) Unveto(r Command) (event.Decision, error) {
	e, target, err := d.lift(r, "vetoed", func(t *api.Track) []*api.Decision { return t.Vetoes })
	if err != nil {
		return event.Decision{}, err
	}
	t := e.track(target.reference)
	t.Vetoes = slices.DeleteFunc(t.Vetoes, func(veto *api.Decision) bool { return veto.Version.Digest == target.version.Digest })
	for _, run := range t.History {
		if run.Version.Digest == target.version.Digest && run.Result == api.Failed {
			run.Result = "" // it gets another chance, and must prove itself anew
		}
	}
	return e.decided(event.Unvetoed, r, target), nil
}

// lift finds the pin or veto that a request means, under any tag of its digest.
func (d *Round) lift(r Command, state string, decisions func(*api.Track) []*api.Decision) (environment, target, error) {
	e, err := d.environmentOf(r, func(e environment) bool {
		return slices.ContainsFunc(e.Artifacts, func(a *api.Artifact) bool { return len(decisions(e.track(a.Reference))) > 0 })
	})
	if err != nil {
		return e, target{}, err
	}
	t, err := e.choose(r, state+" in "+e.Name, func(reference string) []api.Version {
		var list []api.Version
		for _, decision := range decisions(e.track(reference)) {
			named := first(1, e.known(reference), func(v api.Version) bool { return v.Digest == decision.Version.Digest && Matches(r.Version, v) })
			list = append(list, append(named, decision.Version)[0])
		}
		return list
	})
	return e, t, err
}

// Veto bars a version's digest from an environment and from all downstream.
// Without a version it is of the current one.
func (d *Round) Veto(r Command) (event.Decision, error) {
	e, err := d.environmentOf(r, none)
	if err != nil {
		return event.Decision{}, err
	}
	target, err := e.knownOrCurrent(r)
	if err != nil {
		return event.Decision{}, err
	}
	return e.veto(r, target)
}

// Rollback vetoes what is current. A version in the request must be the current
// one, so that a command that is run twice does not go back twice.
func (d *Round) Rollback(r Command) (event.Decision, error) {
	e, err := d.environmentOf(r, none)
	if err != nil {
		return event.Decision{}, err
	}
	if groups := e.groups(); r.Artifact == "" && r.Version == "" && len(groups) == 1 && groups[0].isSet() {
		return groups[0].rollBackSet(r)
	}
	target, err := e.choose(r, "running in "+e.Name+" to roll back from (to go to a version of your choice, use keelson pin)", e.currentVersion)
	if err != nil {
		return event.Decision{}, err
	}
	return e.veto(r, target)
}

// rollBackSet vetoes the members that the set before did not have.
func (g group) rollBackSet(r Command) (event.Decision, error) {
	set := g.earlierSet()
	if set == nil {
		return event.Decision{}, fmt.Errorf("%s has no earlier set to return to; use keelson pin to choose versions", g.Name)
	}
	var targets []target
	for _, reference := range g.changes(set) {
		current := target{reference, g.current()[reference]}
		if _, err := g.veto(r, current); err != nil {
			return event.Decision{}, err
		}
		targets = append(targets, current)
	}
	return g.decided(event.Vetoed, r, targets...), nil
}

func (e environment) veto(r Command, target target) (event.Decision, error) {
	t, what := e.track(target.reference), e.describeTarget(target)
	if t.Pin != nil && t.Pin.Version.Digest == target.version.Digest {
		return event.Decision{}, fmt.Errorf("%s is pinned in %s%s; run keelson unpin first, or pin another version", what, e.Name, attribution(t.Pin))
	}
	if t.Current != nil && t.Current.Version.Digest == target.version.Digest && e.returnTo(target.reference) == nil {
		return event.Decision{}, fmt.Errorf("%s has nothing to return to from %s: no earlier version ran there without failing, and still exists; use keelson pin to choose one", e.Name, what)
	}
	if veto := t.Veto(target.version); veto == nil {
		t.Vetoes = append(t.Vetoes, new(e.word(r, target.version)))
	} else if veto.Automatic {
		*veto = e.word(r, veto.Version)
	}
	return e.decided(event.Vetoed, r, target), nil
}
