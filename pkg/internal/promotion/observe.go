package promotion

import (
	"maps"
	"slices"
	"strings"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/model/event"
)

// AccountStatus is what one account's cluster shows of an environment's current versions.
type AccountStatus struct {
	// Result is "" while Flux is still at work, or is Behind.
	Result api.Result
	Reason string
	// Cause is the start of the Reason for a block, without the times and counts that change
	// at every look. It is "" if the Reason is too vague to replace an earlier one.
	Cause string
	// Behind is set, with a Reason, if Flux has not been given these versions.
	// If it is not set and Result is "", the account's last result stands.
	Behind bool
	// Deployed is set if the workloads are healthy, whatever the Jobs say.
	Deployed bool
}

// Observe records the status of each of an environment's accounts, and returns an event
// for each result that has changed. A status that tells nothing new leaves the lock as it is.
func (r *Round) Observe(name string, statuses map[string]AccountStatus) []event.Event {
	if r.config.Environment(name).PreviewOf != nil {
		return observePreview(event.Scope{Config: r.config.Name, Environment: name}, r.lock.Previews[name], statuses)
	}
	e := r.environmentNamed(name)
	rollout := &e.state.Rollout
	observations := map[string]api.Observation{}
	var events []event.Event
	for _, account := range slices.Sorted(maps.Keys(statuses)) {
		last := rollout.Accounts[account]
		next := e.nextObservation(account, last, statuses[account])
		hasNewCause := next.Result == api.Blocked && !strings.HasPrefix(last.Reason, statuses[account].Cause)
		if next.Result == last.Result && !hasNewCause {
			next = last
		} else if next.Result != "" {
			events = append(events, event.Observed{Scope: e.eventScope(), Account: account, Result: next.Result, Reason: next.Reason})
		}
		if next.Result != "" {
			observations[account] = next
		}
		if next.Result == api.Healthy && !slices.Contains(e.state.SeenHealthy, account) {
			e.state.SeenHealthy = append(slices.Clone(e.state.SeenHealthy), account)
		}
	}
	isNotDeployed := func(account string) bool {
		return !statuses[account].Deployed && observations[account].Result != api.Healthy
	}
	if !slices.ContainsFunc(e.WorkloadAccounts(), isNotDeployed) {
		e.markDeployed()
	}
	// A verdict that a person has recorded stands until the clusters say something new.
	if !maps.Equal(observations, rollout.Accounts) {
		rollout.Accounts = observations
		e.combineObservations(len(statuses))
	}
	return events
}

// nextObservation returns what the lock should say of an account, given what it said last.
func (e environment) nextObservation(account string, last api.Observation, status AccountStatus) api.Observation {
	isNewAccount := len(e.state.SeenHealthy) > 0 && !slices.Contains(e.state.SeenHealthy, account)
	versionsAreHealthy := !slices.ContainsFunc(e.currentHealth(), func(h *api.Health) bool { return h.Result != api.Healthy })
	// An account that falls behind versions that were already healthy is blocked, not merely slow.
	hadArrived := last.Result == api.Healthy || last.Result == api.Blocked && e.state.Rollout.Result == api.Healthy
	switch {
	case status.Result == api.Failed && isNewAccount && versionsAreHealthy:
		return api.Observation{Result: api.Blocked, Reason: "the account is new, so this is not held against the version: " + status.Reason}
	case status.Result != "":
		return api.Observation{Result: status.Result, Reason: status.Reason}
	case status.Behind && hadArrived:
		return api.Observation{Result: api.Blocked, Reason: status.Reason}
	case status.Behind && last.Result == api.Blocked:
		return api.Observation{}
	}
	return last
}

// combineObservations turns the accounts' results into the environment's verdict:
// failed if any account has failed, and healthy if all are healthy.
func (e environment) combineObservations(accountCount int) {
	healthyCount := 0
	anyBlocked := false
	for _, account := range slices.Sorted(maps.Keys(e.state.Rollout.Accounts)) {
		switch observation := e.state.Rollout.Accounts[account]; observation.Result {
		case api.Failed:
			e.setVerdict(api.Failed, "", account+": "+observation.Reason)
			return
		case api.Healthy:
			healthyCount++
		default:
			anyBlocked = true
		}
	}
	switch {
	case healthyCount == accountCount:
		e.setVerdict(api.Healthy, "", "")
	case anyBlocked:
		for _, h := range e.currentHealth() {
			pauseSoak(h, e.now)
		}
	}
}

// markDeployed records that the workloads are up, if a Job in another account waits
// for that. Flux cannot make a Job wait for another cluster, so the lock does.
func (e environment) markDeployed() {
	workloadAccounts := e.WorkloadAccounts()
	hasNoWorkload := func(account string) bool { return !slices.Contains(workloadAccounts, account) }
	for _, job := range e.VerifyWith {
		if len(workloadAccounts) > 0 && slices.ContainsFunc(job.Accounts, hasNoWorkload) {
			e.state.Rollout.Deployed = true
		}
	}
}
