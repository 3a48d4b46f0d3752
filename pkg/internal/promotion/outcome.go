package promotion

import (
	"fmt"
	"strings"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/model/event"
)

// Outcome is a decision.
type Outcome struct {
	Lock  *api.DeliveryLock
	Moves []event.Move
	// Waiting has every known version that is better than an environment's, best first.
	Waiting []Waiting
	// Findings are warnings about what will not mend itself.
	Findings api.Findings
}

// Waiting is a version that an environment does not take, and why.
type Waiting struct {
	Environment, Reference string
	Version                api.Version
	Waits                  []Wait
	// Set has the versions that it would move with, itself included. It may be nil.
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
			Version: event.Version{Reference: w.Reference, Version: w.Version, Name: Name(o.Lock.Artifacts[w.Reference], w.Version)},
		}
		for _, wait := range w.Waits {
			best.Waits = append(best.Waits, wait.Wait)
		}
		events = append(events, best)
	}
	return events
}

func (g group) explain(o *Outcome, candidates []candidate) {
	for _, reference := range g.members {
		if run := g.track(reference).Current; run != nil {
			move := event.Move{Scope: g.scope(), Reference: reference, To: run.Version, Via: run.Via}
			if was := g.before.Track(g.Name, reference).Current; was != nil {
				move.From = was.Version
			}
			if move.From != move.To {
				o.Moves = append(o.Moves, move)
				g.warnOfLowerTag(&o.Findings, move)
			}
			g.warnOfCurrent(&o.Findings, reference, run)
			g.warnOfUnsigned(&o.Findings, reference, run.Version)
		}
		o.Waiting = append(o.Waiting, g.waiting(reference, candidates)...)
	}
	g.warnOfStarvation(&o.Findings, candidates)
}

func (g group) waiting(reference string, candidates []candidate) []Waiting {
	var list []Waiting
	current := g.track(reference).Current
	for _, v := range g.live(reference) {
		if current != nil && g.compare(reference, v, current.Version) <= 0 {
			break
		}
		// Of the sets that have the version, the one that is closest to passing tells most.
		var waits []Wait
		var set api.Set
		for _, c := range candidates {
			if c.set[reference] == v && (waits == nil || len(c.waits) < len(waits)) {
				waits, set = c.waits, c.set
			}
		}
		if waits == nil {
			waits = waitf(GateTogether, never, "it is in no set of %s that could follow the current one", strings.Join(g.members, " and "))
		}
		list = append(list, Waiting{g.Name, reference, v, waits, set})
	}
	return list
}

func (e environment) warnOfCurrent(f *api.Findings, reference string, run *api.Run) {
	t, release := e.track(reference), e.release(reference, run.Version)
	runs := fmt.Sprintf("%s runs %s %s", e.Name, reference, e.name(reference, run.Version))
	switch {
	case t.Veto(run.Version) != nil:
		f.Warnf(e.Origin, "%s, which is vetoed, and has nothing to return to; pin a version, or release a newer one", runs)
	case release.Deleted:
		f.Warnf(e.Origin, "%s, whose tag has been deleted from %s; it stays until a better version passes", runs, release.Repository)
	case run.Via == "" && t.Pin == nil && !e.orders[reference].Matches(release):
		f.Warnf(e.Origin, "%s, which the artifact no longer selects; it stays until a better version passes, or you pin another", runs)
	}
	if e.OnFailure == api.OnFailureRollback && run.Result == api.Failed && e.state.Rollout.Result == api.Failed && !wasHealthy(run.Health) {
		f.Warnf(e.Origin, "%s, which failed and is not rolled back, as %s; pin a version, or release a fix", runs, e.whyNoRollback(reference))
	}
}

func (e environment) whyNoRollback(reference string) string {
	switch t := e.track(reference); {
	case t.Pin != nil:
		return "it is pinned"
	case t.Current.Via == api.ViaVeto:
		return "it is itself the result of a rollback"
	case e.returnTo(reference) == nil:
		return "no earlier version is fit to return to"
	}
	return "it is not what changed"
}

// warnOfLowerTag points out a new repository whose tags are behind, as a lagging mirror's would be.
func (e environment) warnOfLowerTag(f *api.Findings, m event.Move) {
	order, from, to := e.orders[m.Reference].Tags, e.release(m.Reference, m.From), e.release(m.Reference, m.To)
	if m.Via == "" && order != nil && from != nil && from.Repository != to.Repository && order.Compare(m.To.Tag, m.From.Tag) < 0 {
		f.Warnf(e.Origin, "%s goes from %s %s of %s to %s, the best of its new repository; if that only lags behind, run keelson rollback",
			e.Name, m.Reference, m.From.Tag, from.Repository, m.To.Tag)
	}
}
