package promotion

import (
	"fmt"
	"slices"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/model/event"
)

// Veto bars a version's digest from an environment and from every environment
// downstream. A command without a version vetoes the current one.
func (r *Round) Veto(cmd Command) (event.Decision, error) {
	e, err := r.requireEnvironment(cmd)
	if err != nil {
		return event.Decision{}, err
	}
	t, err := e.chooseKnownOrCurrent(cmd)
	if err != nil {
		return event.Decision{}, err
	}
	return e.addVeto(cmd, t)
}

// Rollback vetoes what is current. If the command names a version, that must be
// the current one, so that a command that is run twice does not go back twice.
func (r *Round) Rollback(cmd Command) (event.Decision, error) {
	e, err := r.requireEnvironment(cmd)
	if err != nil {
		return event.Decision{}, err
	}
	if groups := e.groups(); cmd.Artifact == "" && cmd.Version == "" && len(groups) == 1 && groups[0].hasSeveralMembers() {
		return groups[0].rollBackSet(cmd)
	}
	t, err := e.chooseTarget(cmd, "running in "+e.Name+" to roll back from (to go to a version of your choice, use keelson pin)", e.listCurrent)
	if err != nil {
		return event.Decision{}, err
	}
	return e.addVeto(cmd, t)
}

// rollBackSet vetoes each current version that is not in the set to return to.
func (g group) rollBackSet(cmd Command) (event.Decision, error) {
	set := g.setToReturnTo()
	if set == nil {
		return event.Decision{}, fmt.Errorf("%s has no earlier set to return to; use keelson pin to choose versions", g.Name)
	}
	var targets []target
	for _, reference := range g.changedMembers(set) {
		current := target{reference, g.currentSet()[reference]}
		if _, err := g.addVeto(cmd, current); err != nil {
			return event.Decision{}, err
		}
		targets = append(targets, current)
	}
	return g.decisionEvent(event.Vetoed, cmd, targets...), nil
}

func (e environment) addVeto(cmd Command, t target) (event.Decision, error) {
	track := e.track(t.reference)
	if track.Pin != nil && track.Pin.Version.Digest == t.version.Digest {
		return event.Decision{}, fmt.Errorf("%s is pinned in %s%s; run keelson unpin first, or pin another version",
			e.describeTarget(t), e.Name, attribution(track.Pin))
	}
	if track.Current != nil && track.Current.Version.Digest == t.version.Digest && e.runToReturnTo(t.reference) == nil {
		return event.Decision{}, fmt.Errorf("%s has nothing to return to from %s: no earlier version ran there without failing, and still exists; use keelson pin to choose one",
			e.Name, e.describeTarget(t))
	}
	if veto := track.Veto(t.version); veto == nil {
		track.Vetoes = append(track.Vetoes, new(e.newDecision(cmd, t.version)))
	} else if veto.Automatic {
		*veto = e.newDecision(cmd, veto.Version) // trimming may forget an automatic veto, but never a person's
	}
	return e.decisionEvent(event.Vetoed, cmd, t), nil
}

// Unveto lifts a veto. The version must then pass its gates like any other.
func (r *Round) Unveto(cmd Command) (event.Decision, error) {
	e, t, err := r.chooseToLift(cmd, "vetoed", func(track *api.Track) []*api.Decision { return track.Vetoes })
	if err != nil {
		return event.Decision{}, err
	}
	track := e.track(t.reference)
	track.Vetoes = slices.DeleteFunc(track.Vetoes, func(veto *api.Decision) bool { return veto.Version.Digest == t.version.Digest })
	for _, run := range track.History {
		if run.Version.Digest == t.version.Digest && run.Result == api.Failed {
			run.Result = "" // otherwise the old failure would still keep the version out
		}
	}
	return e.decisionEvent(event.Unvetoed, cmd, t), nil
}
