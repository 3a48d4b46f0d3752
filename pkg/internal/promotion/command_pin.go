package promotion

import (
	"fmt"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/model/event"
)

// ArtifactToLookUp returns the artifact in whose repository the command's version must be
// looked up before it can be pinned. It returns nil if the lock knows the version.
func (r *Round) ArtifactToLookUp(cmd Command) (*api.Artifact, error) {
	e, err := r.requireEnvironment(cmd)
	if err != nil {
		return nil, err
	}
	matching, _, err := e.findTargets(cmd, e.knownVersions)
	if err != nil || cmd.Version == "" || len(matching) > 0 {
		return nil, err
	}
	references, _ := e.referencesFor(cmd) // findTargets would have returned the same error
	if len(references) != 1 {
		return nil, fmt.Errorf("the lock knows no version %q, so say with --artifact where to look for it; %s", cmd.Version, names.Suggest("", references))
	}
	return r.config.Artifact(references[0]), nil
}

// Pin holds an environment at a version, past every gate. A command without a
// version pins the current one.
func (r *Round) Pin(cmd Command) (event.Decision, error) {
	e, err := r.requireEnvironment(cmd)
	if err != nil {
		return event.Decision{}, err
	}
	t, err := e.chooseKnownOrCurrent(cmd)
	if err != nil {
		return event.Decision{}, err
	}
	track := e.track(t.reference)
	if veto := track.Veto(t.version); veto != nil {
		return event.Decision{}, e.vetoedError(t, veto)
	}
	if e.release(t.reference, t.version).Deleted && !e.isCurrent(t.reference, t.version) {
		return event.Decision{}, e.deletedError(t)
	}
	// A repeated command keeps the first author and time, unless it gives a new reason.
	if track.Pin == nil || track.Pin.Version != t.version || cmd.Reason != "" && cmd.Reason != track.Pin.Reason {
		track.Pin = new(e.newDecision(cmd, t.version))
	}
	pinned := e.decisionEvent(event.Pinned, cmd, t)
	if upstream, veto := e.findVeto(t.reference, t.version); veto != nil {
		pinned.Overrides = &event.UpstreamVeto{Environment: upstream, By: veto.By, Reason: veto.Reason}
	}
	return pinned, nil
}

// Unpin lifts a pin. The version stays until a better one passes.
func (r *Round) Unpin(cmd Command) (event.Decision, error) {
	e, t, err := r.chooseToLift(cmd, "pinned", func(track *api.Track) []*api.Decision {
		if track.Pin == nil {
			return nil
		}
		return []*api.Decision{track.Pin}
	})
	if err != nil {
		return event.Decision{}, err
	}
	e.track(t.reference).Pin = nil
	return e.decisionEvent(event.Unpinned, cmd, t), nil
}
