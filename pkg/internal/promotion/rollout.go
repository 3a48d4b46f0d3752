package promotion

import (
	"maps"
	"slices"
	"time"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

const hashLength = 10

// checksHash hashes the entries of the environment's verifyWith. Their order does not matter.
func (e environment) checksHash() string {
	var hashes []string
	for _, job := range e.VerifyWith {
		hashes = append(hashes, node.Hash(job.Manifest, node.Seq(job.Account, job.JobNamePrefix)))
	}
	slices.Sort(hashes)
	list := node.Seq()
	for _, hash := range hashes {
		list.Content = append(list.Content, node.String(hash))
	}
	return node.Hash(list)[:hashLength]
}

// currentRuns returns the runs of the artifacts in use, and whether every such artifact has one.
func (e environment) currentRuns() (runs []*api.Run, complete bool) {
	for _, a := range e.Required {
		if run := e.track(a.Reference).Current; run != nil {
			runs = append(runs, run)
		}
	}
	return runs, len(runs) == len(e.Required)
}

// syncRollout restarts the rollout if the current versions or the checks have
// changed since it began, so that a verdict never outlives what it was about.
func (e environment) syncRollout() {
	inUse := node.Map()
	for reference, track := range e.state.Artifacts {
		if track.Current == nil {
			continue
		}
		if slices.Contains(e.Required, e.config.Artifact(reference)) {
			node.Set(inUse, node.String(track.Current.Version.String()), reference)
		} else {
			pauseSoak(&track.Current.Health, e.now) // no resource uses the artifact any more
		}
	}
	if len(e.PreDeploy) > 0 {
		// Flux sees new versions sooner than a new order of stages. Adding preDeploy
		// therefore restarts the rollout, which holds new versions back until the next verdict.
		inUse = node.Map("preDeploy", inUse)
	}
	if hash := node.Hash(inUse, node.String(e.checksHash()))[:hashLength]; hash != e.state.Rollout.Of {
		e.state.Rollout.Of = hash
		e.restartRollout()
	}
	for _, g := range e.groups() {
		if set := g.currentSet(); g.hasSeveralMembers() && len(set) == len(g.members) {
			e.recordCurrentSet(set)
		}
	}
}

// restartRollout forgets the verdict, and starts the wait for a new one.
func (e environment) restartRollout() {
	old := e.state.Rollout
	e.state.Rollout = api.Rollout{Of: old.Of, Since: e.now, Changed: old.Changed, Attempt: old.Attempt, Deployed: old.Deployed}
}

// recordCurrentSet puts a set first among the sets that ran here, and pauses the soak of the others.
func (e environment) recordCurrentSet(set api.Set) {
	current := &api.SetRun{Versions: set}
	var others []*api.SetRun
	for _, run := range e.state.Sets {
		if maps.Equal(run.Versions, set) {
			current = run
		} else {
			pauseSoak(&run.Health, e.now)
			others = append(others, run)
		}
	}
	e.state.Sets = slices.Insert(others, 0, current)
}

// currentHealth returns the health of every version and set that is current.
func (e environment) currentHealth() []*api.Health {
	var list []*api.Health
	runs, _ := e.currentRuns()
	for _, run := range runs {
		list = append(list, &run.Health)
	}
	for _, g := range e.groups() {
		if h := g.healthIn(e, g.currentSet()); g.hasSeveralMembers() && h != nil {
			list = append(list, h)
		}
	}
	return list
}

// setVerdict gives the verdict on the rollout, and on each version and set in it.
func (e environment) setVerdict(result api.Result, by, reason string) {
	if rollout := &e.state.Rollout; rollout.Result != result {
		rollout.Result = result
		rollout.At = e.now
		rollout.By = by
		rollout.Reason = reason
		rollout.Announced = false
	}
	current := e.currentHealth()
	somethingIsNew := slices.ContainsFunc(current, func(h *api.Health) bool { return !wasHealthy(*h) })
	for _, h := range current {
		setResult(h, result, e.checksHash())
		h.Bystander = result == api.Failed && somethingIsNew && wasHealthy(*h)
		if result == api.Healthy && h.HealthySince.IsZero() {
			h.HealthySince = e.now
		}
	}
}

// setResult records the verdict on one version or set. A failure, or a change of
// the checks, makes its soak start over.
func setResult(h *api.Health, result api.Result, checksHash string) {
	if result == api.Failed || h.Checks != checksHash {
		h.Soaked = 0
		h.HealthySince = time.Time{}
	}
	h.Result = result
	h.Bystander = false
	if result == api.Healthy {
		h.Checks = checksHash
	}
}

// wasHealthy reports whether a version or set has ever had a healthy verdict in its environment.
func wasHealthy(h api.Health) bool { return h.Checks != "" }

// failedByOwnFault reports whether the last verdict is a failure that no other artifact's new version explains.
func failedByOwnFault(h api.Health) bool { return h.Result == api.Failed && !h.Bystander }

// soakTime returns for how long a version or set has run healthy.
func soakTime(h *api.Health, now time.Time) time.Duration {
	if h.HealthySince.IsZero() {
		return time.Duration(h.Soaked)
	}
	return time.Duration(h.Soaked) + max(0, now.Sub(h.HealthySince))
}

// pauseSoak stops the clock of a soak, and keeps the time so far. The next healthy verdict resumes it.
func pauseSoak(h *api.Health, now time.Time) {
	h.Soaked = api.Duration(soakTime(h, now))
	h.HealthySince = time.Time{}
}
