package promotion

import (
	"slices"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/model/event"
)

// environment joins one environment of the config with its state in the round's lock.
type environment struct {
	*Round
	*api.Environment
	state *api.EnvironmentLock
}

// environmentNamed adds an empty state to the lock if the environment has none yet.
func (r *Round) environmentNamed(name string) environment {
	if r.lock.Environments[name] == nil {
		r.lock.Environments[name] = &api.EnvironmentLock{}
	}
	return environment{r, r.config.Environment(name), r.lock.Environments[name]}
}

// environments returns the environments that are neither retired nor previews.
// Each comes after the environments that it depends on.
func (r *Round) environments() []environment {
	var ordered []environment
	for _, configured := range r.config.Environments {
		if configured.Retired || configured.PreviewOf != nil {
			continue
		}
		e := r.environmentNamed(configured.Name)
		for _, next := range append(e.upstreams(), e) {
			if !slices.Contains(ordered, next) {
				ordered = append(ordered, next)
			}
		}
	}
	return ordered
}

// upstreams returns the environments that e depends on, directly or not, the farthest first.
func (e environment) upstreams() []environment {
	var ordered []environment
	var visit func(environment)
	visit = func(from environment) {
		for _, c := range from.Gates(api.DependsOn) {
			if next := e.environmentNamed(c.Environment); !slices.Contains(ordered, next) {
				visit(next)
				ordered = append(ordered, next)
			}
		}
	}
	visit(e)
	return ordered
}

func (e environment) eventScope() event.Scope {
	return event.Scope{Config: e.config.Name, Environment: e.Name}
}

// track returns an artifact's state in the environment, and adds an empty one to
// the lock if there is none. dropEmptyTracks removes the tracks that stay empty.
func (e environment) track(reference string) *api.Track {
	if e.state.Artifacts == nil {
		e.state.Artifacts = map[string]*api.Track{}
	}
	if e.state.Artifacts[reference] == nil {
		e.state.Artifacts[reference] = &api.Track{}
	}
	return e.state.Artifacts[reference]
}

// isCurrent reports whether the environment runs exactly that version of an artifact.
func (e environment) isCurrent(reference string, v api.Version) bool {
	run := e.track(reference).Current
	return run != nil && run.Version == v
}
