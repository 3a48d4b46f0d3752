package promotion

import (
	"fmt"
	"slices"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/model/event"
)

// Record gives the verdict on what an environment runs. With a version that has
// been replaced there, it is on that version alone.
func (d *Round) Record(r Command, result api.Result) (event.Decision, error) {
	e, late, err := d.tested(r)
	if err != nil {
		return event.Decision{}, err
	}
	if late != nil {
		run := e.track(late.reference).Run(late.version)
		mark(&run.Health, result, run.CameUnder)
		// Which set was tested is known only if the version was in no other.
		if sets := first(2, e.state.Sets, func(s *api.SetRun) bool { return s.Versions[late.reference] == late.version }); len(sets) == 1 {
			mark(&sets[0].Health, result, run.CameUnder)
		}
		recorded := e.decided(event.RecordedLate, r, *late)
		recorded.Result = result
		return recorded, nil
	}
	e.judge(result, r.By, r.Reason)
	if result == api.Healthy {
		e.markDeployed()
	}
	var running []target
	for _, a := range e.Required {
		running = append(running, target{a.Reference, e.track(a.Reference).Current.Version})
	}
	recorded := e.decided(event.Recorded, r, running...)
	recorded.Result = result
	return recorded, nil
}

// Retry makes an environment's checks run again.
func (d *Round) Retry(r Command) (event.Decision, error) {
	e, late, err := d.tested(r)
	switch {
	case err != nil:
		return event.Decision{}, err
	case late != nil:
		return event.Decision{}, fmt.Errorf("%s no longer runs in %s, so it cannot be checked there; pin or unveto it first", e.describeTarget(*late), e.Name)
	case len(e.Jobs()) == 0:
		return event.Decision{}, fmt.Errorf("%s has no checks to run again; to change its verdict, use keelson record", e.Name)
	}
	e.state.Rollout.Attempt++
	e.restart()
	return e.decided(event.Retried, r), nil
}

// tested returns the environment that a result is of. late is set if the
// request names a version that has been replaced there.
func (d *Round) tested(r Command) (e environment, late *target, err error) {
	if e, err = d.environmentOf(r, none); err != nil {
		return e, nil, err
	}
	ran := func(reference string) []api.Version {
		var list []api.Version
		for _, run := range e.track(reference).Runs() {
			list = append(list, run.Version)
		}
		return list
	}
	matching, _, err := e.targets(r, ran)
	if err != nil {
		return e, nil, err
	}
	replaced := slices.ContainsFunc(matching, func(t target) bool { return !slices.Contains(e.currentVersion(t.reference), t.version) })
	if r.Version != "" && (replaced || len(matching) == 0) {
		t, err := e.choose(r, "that has run in "+e.Name, ran)
		return e, &t, err
	}
	// Until every artifact has a version, some resources and all Jobs are left out.
	for _, a := range e.Required {
		if e.track(a.Reference).Current == nil {
			return e, nil, fmt.Errorf("%s still waits for its first version of %s, so there is nothing to check; keelson status says why", e.Name, a.Reference)
		}
	}
	return e, nil, nil
}
