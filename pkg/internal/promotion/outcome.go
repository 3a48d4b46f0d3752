package promotion

import (
	"fmt"
	"strings"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/model/event"
)

// Outcome is the result of a round: the new lock, what moved, and what waits.
type Outcome struct {
	Lock  *api.DeliveryLock
	Moves []event.Move
	// Waiting has every known version that is better than an environment's, best first.
	Waiting []Waiting
	// Findings are warnings about problems that will not go away by themselves.
	Findings api.Findings
}

// Waiting is a version that an environment does not take, and why.
type Waiting struct {
	Environment, Reference string
	Version                api.Version
	Waits                  []Wait
	// Set has the versions that would move together, this one included. It is nil if no candidate has the version.
	Set api.Set
}

// Events returns the moves, and then the best waiting version of each artifact in each environment.
func (o *Outcome) Events() []event.Event {
	var events []event.Event
	for _, move := range o.Moves {
		events = append(events, move)
	}
	for i, w := range o.Waiting {
		if i > 0 && o.Waiting[i-1].Environment == w.Environment && o.Waiting[i-1].Reference == w.Reference {
			continue
		}
		best := event.Waiting{
			Scope:   event.Scope{Config: o.Lock.Name, Environment: w.Environment},
			Version: event.Version{Reference: w.Reference, Version: w.Version, Name: VersionName(o.Lock.Artifacts[w.Reference], w.Version)},
		}
		for _, wait := range w.Waits {
			best.Waits = append(best.Waits, wait.Wait)
		}
		events = append(events, best)
	}
	return events
}

// addToOutcome adds the group's moves, waiting versions and warnings to the outcome.
func (g group) addToOutcome(o *Outcome, candidates []candidate) {
	for _, reference := range g.members {
		if run := g.track(reference).Current; run != nil {
			move := event.Move{Scope: g.eventScope(), Reference: reference, To: run.Version, Via: run.Via}
			if old := g.oldLock.Track(g.Name, reference).Current; old != nil {
				move.From = old.Version
			}
			if move.From != move.To {
				o.Moves = append(o.Moves, move)
				g.warnOfLowerTag(&o.Findings, move)
			}
			g.warnOfCurrent(&o.Findings, reference, run)
			g.warnOfUnsigned(&o.Findings, reference, run.Version)
		}
		o.Waiting = append(o.Waiting, g.waitingVersions(reference, candidates)...)
	}
	g.warnOfStarvation(&o.Findings, candidates)
}

// waitingVersions returns the versions of a member that are better than the current one, each with its waits.
func (g group) waitingVersions(reference string, candidates []candidate) []Waiting {
	var list []Waiting
	current := g.track(reference).Current
	for _, v := range g.eligibleVersions(reference) {
		if current != nil && g.compare(reference, v, current.Version) <= 0 {
			break
		}
		// Several candidates may have the version. Report the one that is closest to passing.
		var waits []Wait
		var set api.Set
		for _, c := range candidates {
			if c.set[reference] == v && (waits == nil || len(c.waits) < len(waits)) {
				waits, set = c.waits, c.set
			}
		}
		if waits == nil {
			waits = waitf(GateTogether, indefinitely, "it is in no set of %s that could follow the current one", strings.Join(g.members, " and "))
		}
		list = append(list, Waiting{g.Name, reference, v, waits, set})
	}
	return list
}

// warnOfCurrent warns of a current version that should not be running, but that nothing replaces.
func (e environment) warnOfCurrent(f *api.Findings, reference string, run *api.Run) {
	track, release := e.track(reference), e.release(reference, run.Version)
	subject := fmt.Sprintf("%s runs %s %s", e.Name, reference, e.versionName(reference, run.Version))
	switch {
	case track.Veto(run.Version) != nil:
		f.Warnf(e.Origin, "%s, which is vetoed, and has nothing to return to; pin a version, or release a newer one", subject)
	case release.Deleted:
		f.Warnf(e.Origin, "%s, whose tag has been deleted from %s; it stays until a better version passes", subject, release.Repository)
	case run.Via == "" && track.Pin == nil && !e.orders[reference].Matches(release):
		f.Warnf(e.Origin, "%s, which the artifact no longer selects; it stays until a better version passes, or you pin another", subject)
	}
	failedAsNew := run.Result == api.Failed && e.state.Rollout.Result == api.Failed && !wasHealthy(run.Health)
	if e.OnFailure == api.OnFailureRollback && failedAsNew {
		f.Warnf(e.Origin, "%s, which failed and is not rolled back, as %s; pin a version, or release a fix", subject, e.whyNoRollback(reference))
	}
}

func (e environment) whyNoRollback(reference string) string {
	switch track := e.track(reference); {
	case track.Pin != nil:
		return "it is pinned"
	case track.Current.Via == api.ViaVeto:
		return "it is itself the result of a rollback"
	case e.runToReturnTo(reference) == nil:
		return "no earlier version is fit to return to"
	}
	return "it is not what changed"
}

// warnOfLowerTag warns if a change of repository has led to a lower tag, as it would with a mirror that lags behind.
func (e environment) warnOfLowerTag(f *api.Findings, m event.Move) {
	order := e.orders[m.Reference].Tags
	from, to := e.release(m.Reference, m.From), e.release(m.Reference, m.To)
	if m.Via == "" && order != nil && from != nil && from.Repository != to.Repository && order.Compare(m.To.Tag, m.From.Tag) < 0 {
		f.Warnf(e.Origin, "%s goes from %s %s of %s to %s, the best of its new repository; if that only lags behind, run keelson rollback",
			e.Name, m.Reference, m.From.Tag, from.Repository, m.To.Tag)
	}
}
