package promotion

import (
	"maps"
	"slices"
	"time"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

const hashLength = 10

// checks hashes the environment's checks as they are defined now, in any order.
func (e environment) checks() string {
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

// currentRuns returns the runs of the artifacts in use, and whether each has one.
func (e environment) currentRuns() (runs []*api.Run, complete bool) {
	for _, a := range e.Required {
		if run := e.track(a.Reference).Current; run != nil {
			runs = append(runs, run)
		}
	}
	return runs, len(runs) == len(e.Required)
}

// settle starts a new rollout if the versions or the checks are not those that
// the verdict is about.
func (e environment) settle() {
	tested := node.Map()
	for reference, t := range e.state.Artifacts {
		switch {
		case t.Current == nil:
		case slices.Contains(e.Required, e.config.Artifact(reference)):
			node.Set(tested, node.String(t.Current.Version.String()), reference)
		default:
			pause(&t.Current.Health, e.now) // nothing runs it any more
		}
	}
	if len(e.PreDeploy) > 0 {
		// Flux learns of the new order later than of new versions, so adding
		// preDeploy holds those back until there is a verdict with it.
		tested = node.Map("preDeploy", tested)
	}
	if of := node.Hash(tested, node.String(e.checks()))[:hashLength]; of != e.state.Rollout.Of {
		e.state.Rollout.Of = of
		e.restart()
	}
	for _, g := range e.groups() {
		if set := g.current(); g.isSet() && len(set) == len(g.members) {
			e.enterSet(set)
		}
	}
}

// restart forgets the verdict.
func (e environment) restart() {
	was := e.state.Rollout
	e.state.Rollout = api.Rollout{Of: was.Of, Since: e.now, Changed: was.Changed, Attempt: was.Attempt, Deployed: was.Deployed}
}

// enterSet puts a set first among those that ran here.
func (e environment) enterSet(set api.Set) {
	run := &api.SetRun{Versions: set}
	e.state.Sets = slices.DeleteFunc(e.state.Sets, func(other *api.SetRun) bool {
		if maps.Equal(other.Versions, set) {
			run = other
			return true
		}
		pause(&other.Health, e.now)
		return false
	})
	e.state.Sets = slices.Insert(e.state.Sets, 0, run)
}

// running returns the health of every version and set that is current.
func (e environment) running() []*api.Health {
	var all []*api.Health
	runs, _ := e.currentRuns()
	for _, run := range runs {
		all = append(all, &run.Health)
	}
	for _, g := range e.groups() {
		if health := g.health(e, g.current()); g.isSet() && health != nil {
			all = append(all, health)
		}
	}
	return all
}

// judge gives the verdict on what is current.
func (e environment) judge(result api.Result, by, reason string) {
	if r := &e.state.Rollout; r.Result != result {
		r.Result, r.At, r.By, r.Reason, r.Announced = result, e.now, by, reason, false
	}
	running := e.running()
	somethingNew := slices.ContainsFunc(running, func(h *api.Health) bool { return !wasHealthy(*h) })
	for _, h := range running {
		mark(h, result, e.checks())
		h.Bystander = result == api.Failed && somethingNew && wasHealthy(*h)
		if result == api.Healthy && h.HealthySince.IsZero() {
			h.HealthySince = e.now
		}
	}
}

// mark records a result. A failure, or other checks, make a soak start over.
func mark(h *api.Health, result api.Result, checks string) {
	if result == api.Failed || h.Checks != checks {
		h.Soaked, h.HealthySince = 0, time.Time{}
	}
	if h.Result, h.Bystander = result, false; result == api.Healthy {
		h.Checks = checks
	}
}

func wasHealthy(h api.Health) bool { return h.Checks != "" }

func soaked(h *api.Health, now time.Time) time.Duration {
	if h.HealthySince.IsZero() {
		return time.Duration(h.Soaked)
	}
	return time.Duration(h.Soaked) + max(0, now.Sub(h.HealthySince))
}

func pause(h *api.Health, now time.Time) {
	h.Soaked, h.HealthySince = api.Duration(soaked(h, now)), time.Time{}
}
