package promotion

import (
	"maps"
	"slices"
	"strings"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/model/event"
)

// Sighting is what one account shows of an environment's current versions.
type Sighting struct {
	// Result is "" while there is none to be had.
	Result api.Result
	Reason string
	// Cause is the start of a blocked Reason, without the times and counts that are
	// no news. It is "" if the Reason is too vague to replace an earlier one.
	Cause string
	// Behind is set, with a Reason, if Flux has not been given these versions.
	// Otherwise an empty Result means that it is at work, and the last one stands.
	Behind bool
	// Deployed is set if the workloads are healthy, whatever the Jobs say.
	Deployed bool
}

// Observe takes in a sighting of each of an environment's accounts, and returns
// an event for each verdict that has changed. Nothing else changes the lock.
func (d *Round) Observe(name string, sightings map[string]Sighting) []event.Event {
	if d.config.Environment(name).PreviewOf != nil {
		return observePreview(event.Scope{Config: d.config.Name, Environment: name}, d.lock.Previews[name], sightings)
	}
	e := d.environment(name)
	rollout := &e.state.Rollout
	accounts := map[string]api.Observation{}
	var events []event.Event
	for _, account := range slices.Sorted(maps.Keys(sightings)) {
		was := rollout.Accounts[account]
		is := e.observation(account, was, sightings[account])
		newCause := is.Result == api.Blocked && !strings.HasPrefix(was.Reason, sightings[account].Cause)
		if is.Result == was.Result && !newCause {
			is = was
		} else if is.Result != "" {
			events = append(events, event.Observed{Scope: e.scope(), Account: account, Result: is.Result, Reason: is.Reason})
		}
		if is.Result != "" {
			accounts[account] = is
		}
		if is.Result == api.Healthy && !slices.Contains(e.state.SeenHealthy, account) {
			e.state.SeenHealthy = append(slices.Clone(e.state.SeenHealthy), account)
		}
	}
	if !slices.ContainsFunc(e.WorkloadAccounts(), func(account string) bool {
		return !sightings[account].Deployed && accounts[account].Result != api.Healthy
	}) {
		e.markDeployed()
	}
	// What a person has recorded stands until the clusters say something new.
	if !maps.Equal(accounts, rollout.Accounts) {
		rollout.Accounts = accounts
		e.combine(len(sightings))
	}
	return events
}

func (e environment) observation(account string, was api.Observation, s Sighting) api.Observation {
	isNew := len(e.state.SeenHealthy) > 0 && !slices.Contains(e.state.SeenHealthy, account)
	proven := !slices.ContainsFunc(e.running(), func(h *api.Health) bool { return h.Result != api.Healthy })
	switch {
	case s.Result == api.Failed && isNew && proven:
		return api.Observation{Result: api.Blocked, Reason: "the account is new, so this is not held against the version: " + s.Reason}
	case s.Result != "":
		return api.Observation{Result: s.Result, Reason: s.Reason}
	case s.Behind && (was.Result == api.Healthy || was.Result == api.Blocked && e.state.Rollout.Result == api.Healthy):
		return api.Observation{Result: api.Blocked, Reason: s.Reason}
	case s.Behind && was.Result == api.Blocked:
		return api.Observation{}
	}
	return was
}

// combine turns the accounts' verdicts into the environment's.
func (e environment) combine(total int) {
	healthy, blocked := 0, false
	for _, account := range slices.Sorted(maps.Keys(e.state.Rollout.Accounts)) {
		switch seen := e.state.Rollout.Accounts[account]; seen.Result {
		case api.Failed:
			e.judge(api.Failed, "", account+": "+seen.Reason)
			return
		case api.Healthy:
			healthy++
		default:
			blocked = true
		}
	}
	switch {
	case healthy == total:
		e.judge(api.Healthy, "", "")
	case blocked:
		for _, h := range e.running() {
			pause(h, e.now)
		}
	}
}

// markDeployed releases the Jobs that run in another account than the workloads.
func (e environment) markDeployed() {
	workloads := e.WorkloadAccounts()
	for _, job := range e.VerifyWith {
		if len(workloads) > 0 && slices.ContainsFunc(job.Accounts, func(account string) bool { return !slices.Contains(workloads, account) }) {
			e.state.Rollout.Deployed = true
		}
	}
}
