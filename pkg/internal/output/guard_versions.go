package output

import (
	"maps"
	"slices"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/model/event"
	"github.com/keelson-fn/keelson/pkg/internal/model/record"
	"github.com/keelson-fn/keelson/pkg/internal/model/versions"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// guardVersions lists the moves, and refuses those that show a lock was reset,
// reverted or merged wrongly.
func (p *planner) guardVersions() {
	listed := map[event.Move]bool{}
	for _, f := range p.Files {
		now, ok := f.deployRecord()
		if !ok || now.Retired {
			continue
		}
		before, _ := p.old[f.Path].deployRecord()
		environment := f.unit.Config.Environment(f.Place.Environment)
		for _, reference := range slices.Sorted(maps.Keys(now.Versions)) {
			move := event.Move{Scope: event.Scope{Config: f.Place.Config, Environment: environment.Name}, Reference: reference, To: now.Versions[reference].Version}
			if run := f.unit.Lock.Track(environment.Name, reference).Current; run != nil {
				move.Via = run.Via
			}
			if was := before.Versions[reference]; was != nil {
				move.From = was.Version
			}
			if move.From != move.To && !listed[move] {
				p.Moves = append(p.Moves, move)
				listed[move] = true
			}
		}
		unchanged := p.old[f.Path] == f
		if unchanged || now.Preview {
			continue
		}
		for _, a := range environment.Required {
			was, is := before.Versions[a.Reference], now.Versions[a.Reference]
			if was == nil && is != nil {
				was = underOldReference(before, now, is)
			}
			switch {
			case was == nil:
			case is == nil:
				p.refuse(f.Place.Config, environment.Origin,
					"%s runs %s %s, but the lock has no version for it, and Flux would prune what uses it; restore the lock from git, or run: %s",
					environment.Name, a.Reference, was.Version.Tag, pinCommand(f.Place, a.Reference, was.Version.Tag))
			case p.scope.GoingBack[f.Place.Config]:
			case goesDown(f.unit.Lock, a, was, is) && !isExplained(f.unit.Lock.Track(environment.Name, a.Reference), was.Version):
				p.refuse(f.Place.Config, environment.Origin,
					"%s would go down from %s %s to %s, and no pin or veto explains it; if the lock was reverted or merged wrongly, restore it from git or run keelson update; to go back on purpose, run: %s",
					environment.Name, a.Reference, was.Version.Short(), is.Version.Short(), pinCommand(f.Place, a.Reference, is.Version.Tag))
			}
		}
	}
}

// underOldReference returns the version that ran from a release's repository under a reference that is gone, or nil.
func underOldReference(before, now record.Record, is *api.Release) *api.Release {
	for _, reference := range slices.Sorted(maps.Keys(before.Versions)) {
		if was := before.Versions[reference]; now.Versions[reference] == nil && was.Repository == is.Repository {
			// Serials count per reference, so only the tags can tell.
			return &api.Release{Version: was.Version, Repository: was.Repository}
		}
	}
	return nil
}

func pinCommand(place krm.Place, reference, tag string) string {
	return "keelson pin --config " + place.Config + " --env " + place.Environment + " --artifact " + reference + " --version " + tag
}

// goesDown reports whether the version that was in the output is higher than the one that is rendered now.
func goesDown(lock *api.DeliveryLock, a *api.Artifact, was, is *api.Release) bool {
	if was.Version == is.Version {
		return false
	}
	if known := lock.Artifacts[a.Reference].Find(was.Version); known != nil {
		was = known // it may since have been found in the artifact's new repository
	} else {
		copied := *was
		copied.Branch = a.From != nil
		was = &copied
	}
	is = lock.Artifacts[a.Reference].Find(is.Version)
	// A tie counts as going down: two versions have one serial only if the lock was reset in between.
	return versions.OrderOf(a).Compare(is, was) <= 0
}

// isExplained reports whether a pin or a veto led from a version to the current one.
func isExplained(track *api.Track, was api.Version) bool {
	if track.Pin != nil || track.Veto(was) != nil {
		return true
	}
	runs := track.Runs()
	i := slices.IndexFunc(runs, func(r *api.Run) bool { return r.Version == was })
	return i > 0 && slices.ContainsFunc(runs[:i], func(r *api.Run) bool { return r.Via != "" })
}
