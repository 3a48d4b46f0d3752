package promotion

import (
	"fmt"
	"slices"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/model/event"
)

// Record gives the verdict on what an environment runs. If the command names a
// version that has since been replaced there, the verdict is on that version alone.
func (r *Round) Record(cmd Command, result api.Result) (event.Decision, error) {
	e, replaced, err := r.chooseForVerdict(cmd)
	if err != nil {
		return event.Decision{}, err
	}
	if replaced != nil {
		return e.recordLate(cmd, *replaced, result), nil
	}
	e.setVerdict(result, cmd.By, cmd.Reason)
	if result == api.Healthy {
		e.markDeployed()
	}
	var running []target
	for _, a := range e.Required {
		running = append(running, target{a.Reference, e.track(a.Reference).Current.Version})
	}
	recorded := e.decisionEvent(event.Recorded, cmd, running...)
	recorded.Result = result
	return recorded, nil
}

// recordLate gives the verdict on a version that no longer runs in the environment.
func (e environment) recordLate(cmd Command, t target, result api.Result) event.Decision {
	run := e.track(t.reference).Run(t.version)
	setResult(&run.Health, result, run.CameUnder)
	// The verdict counts for a set only if the version ran in no other set.
	sets := filter(e.state.Sets, func(set *api.SetRun) bool { return set.Versions[t.reference] == t.version })
	if len(sets) == 1 {
		setResult(&sets[0].Health, result, run.CameUnder)
	}
	recorded := e.decisionEvent(event.RecordedLate, cmd, t)
	recorded.Result = result
	return recorded
}

// Retry makes an environment's checks run again.
func (r *Round) Retry(cmd Command) (event.Decision, error) {
	e, replaced, err := r.chooseForVerdict(cmd)
	switch {
	case err != nil:
		return event.Decision{}, err
	case replaced != nil:
		return event.Decision{}, fmt.Errorf("%s no longer runs in %s, so it cannot be checked there; pin or unveto it first", e.describeTarget(*replaced), e.Name)
	case len(e.Jobs()) == 0:
		return event.Decision{}, fmt.Errorf("%s has no checks to run again; to change its verdict, use keelson record", e.Name)
	}
	e.state.Rollout.Attempt++
	e.restartRollout()
	return e.decisionEvent(event.Retried, cmd), nil
}

// chooseForVerdict returns the environment that a record or retry is about. It also
// returns a target if the command names a version that has been replaced there.
func (r *Round) chooseForVerdict(cmd Command) (e environment, replaced *target, err error) {
	if e, err = r.requireEnvironment(cmd); err != nil {
		return e, nil, err
	}
	matching, _, err := e.findTargets(cmd, e.listCurrentAndPast)
	if err != nil {
		return e, nil, err
	}
	isReplaced := func(t target) bool { return !e.isCurrent(t.reference, t.version) }
	if cmd.Version != "" && (slices.ContainsFunc(matching, isReplaced) || len(matching) == 0) {
		t, err := e.chooseTarget(cmd, "that has run in "+e.Name, e.listCurrentAndPast)
		return e, &t, err
	}
	// Until every artifact has a version, a render leaves out some resources and all of verifyWith.
	for _, a := range e.Required {
		if e.track(a.Reference).Current == nil {
			return e, nil, fmt.Errorf("%s still waits for its first version of %s, so there is nothing to check; keelson status says why", e.Name, a.Reference)
		}
	}
	return e, nil, nil
}

// listCurrentAndPast is the versionLister of what has run in the environment.
func (e environment) listCurrentAndPast(reference string) []api.Version {
	var list []api.Version
	for _, run := range e.track(reference).Runs() {
		list = append(list, run.Version)
	}
	return list
}
