package promotion

import (
	"maps"
	"slices"
	"time"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/model/event"
	"github.com/keelson-fn/keelson/pkg/internal/model/versions"
)

// Round is one round of deciding, from Begin to Finish. It works on a copy of the lock.
type Round struct {
	config *api.DeliveryConfig
	before *api.DeliveryLock
	lock   *api.DeliveryLock
	now    time.Time
	orders map[string]versions.Order // by reference
	ranked map[string][]api.Version  // what live has returned, by reference
}

// Decide returns what the lock becomes as of now. The config must be free of errors.
func Decide(config *api.DeliveryConfig, lock *api.DeliveryLock, now time.Time) *Outcome {
	return Begin(config, lock, now).Finish()
}

// Begin brings a copy of the lock, which may be nil, in line with the config.
// Nothing moves until Finish.
func Begin(config *api.DeliveryConfig, lock *api.DeliveryLock, now time.Time) *Round {
	config = config.At(lock, new(api.Findings)) // loading the lock has reported these
	d := &Round{config, lock, versions.CloneLock(lock), now.UTC().Truncate(time.Second), map[string]versions.Order{}, map[string][]api.Version{}}
	d.lock.Name = config.Name
	for _, a := range config.Artifacts {
		d.orders[a.Reference] = versions.OrderOf(a)
	}
	d.forgetRemoved()
	for _, a := range d.lock.Artifacts {
		for _, r := range a.Versions {
			if r.FirstSeen.IsZero() {
				r.FirstSeen = d.now
			}
		}
	}
	d.noteBestSet()
	d.datePreviews()
	for _, e := range d.environments() {
		e.settle()
	}
	return d
}

// Lock returns the decision's copy of the lock, as it is without promoting.
func (d *Round) Lock() *api.DeliveryLock {
	d.dropEmpty()
	return d.lock
}

// Finish promotes, upstream environments first.
func (d *Round) Finish() *Outcome {
	outcome := &Outcome{Lock: d.lock}
	d.warnOfForgotten(&outcome.Findings)
	for _, e := range d.environments() {
		e.promote()
	}
	if d.config.PromoteConfig {
		// A new snapshot may use other artifacts than the last.
		d.config = d.config.At(d.lock, new(api.Findings))
		for _, e := range d.environments() {
			e.settle()
		}
	}
	kept := d.newKeepList()
	var groups []group
	var waiting [][]candidate
	for _, e := range d.environments() {
		for _, g := range e.groups() {
			candidates := g.candidates()
			g.ask(candidates)
			kept.addGroup(g, candidates)
			groups, waiting = append(groups, g), append(waiting, candidates)
		}
	}
	d.trim(kept)
	for i, g := range groups {
		g.explain(outcome, waiting[i])
	}
	d.dropEmpty()
	return outcome
}

// forgetRemoved drops the state of what has left the config.
func (d *Round) forgetRemoved() {
	gone := func(reference string) bool { return d.config.Artifact(reference) == nil }
	stale := func(set api.Set) bool { return slices.ContainsFunc(slices.Collect(maps.Keys(set)), gone) }
	maps.DeleteFunc(d.lock.Artifacts, func(reference string, _ *api.ArtifactLock) bool { return gone(reference) })
	maps.DeleteFunc(d.lock.Environments, func(name string, _ *api.EnvironmentLock) bool { return d.config.Environment(name) == nil })
	d.lock.Sets = slices.DeleteFunc(d.lock.Sets, stale)
	for _, state := range d.lock.Environments {
		maps.DeleteFunc(state.Artifacts, func(reference string, _ *api.Track) bool { return gone(reference) })
		state.Sets = slices.DeleteFunc(state.Sets, func(run *api.SetRun) bool { return stale(run.Versions) })
	}
}

func (d *Round) warnOfForgotten(f *api.Findings) {
	for _, e := range d.config.Environments {
		for reference, t := range d.before.Environment(e.Name).Artifacts {
			if d.config.Artifact(reference) == nil && (t.Current != nil || len(t.Vetoes) > 0) {
				f.Warnf(d.config.Origin, "the lock forgets %s, with its versions, pins and vetoes; if that artifact only has a new name, restore the lock and give it reference: %s", reference, reference)
			}
		}
	}
}

// environment is the decision's view of one environment.
type environment struct {
	*Round
	*api.Environment
	state *api.EnvironmentLock
}

func (d *Round) environment(name string) environment {
	if d.lock.Environments[name] == nil {
		d.lock.Environments[name] = &api.EnvironmentLock{}
	}
	return environment{d, d.config.Environment(name), d.lock.Environments[name]}
}

// environments returns those that are neither retired nor previews, each after those it depends on.
func (d *Round) environments() []environment {
	var ordered []environment
	for _, e := range d.config.Environments {
		if e.Retired || e.PreviewOf != nil {
			continue
		}
		for _, next := range append(d.environment(e.Name).upstreams(), d.environment(e.Name)) {
			if !slices.Contains(ordered, next) {
				ordered = append(ordered, next)
			}
		}
	}
	return ordered
}

// upstreams returns all that the environment depends on, the farthest first.
func (e environment) upstreams() []environment {
	var ordered []environment
	var visit func(environment)
	visit = func(from environment) {
		for _, k := range from.Gates(api.DependsOn) {
			if next := e.environment(k.Environment); !slices.Contains(ordered, next) {
				visit(next)
				ordered = append(ordered, next)
			}
		}
	}
	visit(e)
	return ordered
}

// scope is what the environment's events are about.
func (e environment) scope() event.Scope {
	return event.Scope{Config: e.config.Name, Environment: e.Name}
}

func (e environment) track(reference string) *api.Track {
	if e.state.Artifacts == nil {
		e.state.Artifacts = map[string]*api.Track{}
	}
	if e.state.Artifacts[reference] == nil {
		e.state.Artifacts[reference] = &api.Track{}
	}
	return e.state.Artifacts[reference]
}

func (d *Round) release(reference string, v api.Version) *api.Release {
	return d.lock.Artifacts[reference].Find(v)
}

func (d *Round) compare(reference string, a, b api.Version) int {
	if i, j := slices.Index(d.ranked[reference], a), slices.Index(d.ranked[reference], b); i >= 0 && j >= 0 {
		return j - i // which saves parsing both tags again
	}
	return d.orders[reference].Compare(d.release(reference, a), d.release(reference, b))
}

// live returns, best first, the versions that the artifact as it is defined now
// would pick, and that still exist.
func (d *Round) live(reference string) []api.Version {
	list, done := d.ranked[reference]
	if done {
		return list
	}
	if known := d.lock.Artifacts[reference]; known != nil {
		for _, r := range known.Versions {
			if r.Repository == known.Repository && !r.Deleted && d.orders[reference].Matches(r) {
				list = append(list, r.Version)
			}
		}
	}
	slices.SortFunc(list, func(a, b api.Version) int { return d.compare(reference, b, a) })
	d.ranked[reference] = list
	return list
}
