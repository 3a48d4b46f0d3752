package promotion

import (
	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/model/event"
)

// Announce returns the failures, automatic vetoes and due approvals in a lock
// that the webhook has not heard of, and marks them in the lock as heard. Send
// them only once that lock is stored, so that each is sent once.
func Announce(config *api.DeliveryConfig, lock *api.DeliveryLock) []event.Event {
	var events []event.Event
	add := func(announced *bool, e event.Event) {
		if !*announced {
			*announced = true
			events = append(events, e)
		}
	}
	for _, environment := range config.Environments {
		if environment.Retired {
			continue
		}
		scope := event.Scope{Config: config.Name, Environment: environment.Name}
		var running []event.Version
		for _, a := range environment.Artifacts {
			byTag := func(v api.Version) event.Version {
				return event.Version{Reference: a.Reference, Version: v, Name: v.Tag}
			}
			track := lock.Track(environment.Name, a.Reference)
			if track.Current != nil {
				running = append(running, byTag(track.Current.Version))
			}
			for _, veto := range track.Vetoes {
				if veto.Automatic {
					add(&veto.Announced, event.AutomaticVeto{Scope: scope, Version: byTag(veto.Version), Reason: veto.Reason})
				}
			}
			for _, judgement := range track.Judgements {
				if judgement.Verdict == "" {
					command := ApproveCommand(config.Name, environment.Name, a.Reference, Name(lock.Artifacts[a.Reference], judgement.Version))
					add(&judgement.Announced, event.ApprovalDue{Scope: scope, Version: byTag(judgement.Version), Command: command})
				}
			}
		}
		if rollout := &lock.Environment(environment.Name).Rollout; rollout.Result == api.Failed {
			add(&rollout.Announced, event.Failure{Scope: scope, Versions: running, Reason: rollout.Reason})
		}
	}
	return events
}
