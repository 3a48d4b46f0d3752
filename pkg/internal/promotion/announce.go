package promotion

import (
	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/model/event"
)

// TakeUnannounced returns the failures, automatic vetoes and due approvals in a lock
// that have not been sent to the webhook, and marks them in the lock as announced.
// Send the events only after that lock is stored, so that none is sent twice.
func TakeUnannounced(config *api.DeliveryConfig, lock *api.DeliveryLock) []event.Event {
	var events []event.Event
	addOnce := func(announced *bool, e event.Event) {
		if !*announced {
			*announced = true
			events = append(events, e)
		}
	}
	for _, env := range config.Environments {
		if env.Retired {
			continue
		}
		scope := event.Scope{Config: config.Name, Environment: env.Name}
		var running []event.Version
		for _, a := range env.Artifacts {
			byTag := func(v api.Version) event.Version {
				return event.Version{Reference: a.Reference, Version: v, Name: v.Tag}
			}
			track := lock.Track(env.Name, a.Reference)
			if track.Current != nil {
				running = append(running, byTag(track.Current.Version))
			}
			for _, veto := range track.Vetoes {
				if veto.Automatic {
					addOnce(&veto.Announced, event.AutomaticVeto{Scope: scope, Version: byTag(veto.Version), Reason: veto.Reason})
				}
			}
			for _, judgement := range track.Judgements {
				if judgement.Verdict == "" {
					command := approveCommand(config.Name, env.Name, a.Reference, VersionName(lock.Artifacts[a.Reference], judgement.Version))
					addOnce(&judgement.Announced, event.ApprovalDue{Scope: scope, Version: byTag(judgement.Version), Command: command})
				}
			}
		}
		if rollout := &lock.Environment(env.Name).Rollout; rollout.Result == api.Failed {
			addOnce(&rollout.Announced, event.Failure{Scope: scope, Versions: running, Reason: rollout.Reason})
		}
	}
	return events
}
