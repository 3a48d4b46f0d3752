package promotion

import (
	"fmt"
	"slices"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/model/event"
)

// Approve passes a version through an environment's manual-judgement. Like every
// edit it returns what it did, and after an error the Round must be dropped.
func (d *Round) Approve(r Command) (event.Decision, error) { return d.rule(r, api.Approved) }

// Reject holds a version at an environment's manual-judgement.
func (d *Round) Reject(r Command) (event.Decision, error) { return d.rule(r, api.Rejected) }

func (d *Round) rule(r Command, verdict string) (event.Decision, error) {
	judged := func(e environment) bool { return len(e.Gates(api.ManualJudgement)) > 0 }
	e, err := d.environmentOf(r, judged)
	if err != nil {
		return event.Decision{}, err
	}
	if !judged(e) {
		return event.Decision{}, fmt.Errorf("%s has no manual-judgement constraint, so there is nothing to judge; use keelson pin or veto to overrule its other gates", e.Name)
	}
	targets, err := e.toJudge(r)
	if err != nil {
		return event.Decision{}, err
	}
	for _, target := range targets {
		if err := e.checkJudgeable(target, verdict); err != nil {
			return event.Decision{}, err
		}
		t := e.track(target.reference)
		j := t.Judgement(target.version)
		if j == nil {
			j = &api.Judgement{}
			t.Judgements = slices.Insert(t.Judgements, 0, j)
		}
		if j.Verdict != verdict || r.Reason != "" && r.Reason != j.Reason {
			j.Verdict, j.Decision = verdict, e.word(r, target.version)
		}
		if verdict == api.Approved {
			t.Skipped = slices.DeleteFunc(t.Skipped, func(v api.Version) bool { return v == target.version })
		}
	}
	if verdict == api.Rejected {
		return e.decided(event.Rejected, r, targets...), nil
	}
	return e.decided(event.Approved, r, targets...), nil
}

// toJudge returns the version that the request names, or the one version or set
// that awaits a verdict.
func (e environment) toJudge(r Command) ([]target, error) {
	if r.Version != "" {
		t, err := e.choose(r, inTheLock, e.known)
		return []target{t}, err
	}
	matching, _, _ := e.targets(r, e.unjudged)
	references := map[string]bool{}
	for _, t := range matching {
		references[t.reference] = true
	}
	if len(matching) > 1 && len(references) == len(matching) &&
		!slices.ContainsFunc(matching, func(t target) bool { return !slices.Contains(e.config.Together, t.reference) }) {
		return matching, nil
	}
	t, err := e.choose(r, "that awaits a verdict in "+e.Name+"; run keelson update to look for one, or name one with --version", e.unjudged)
	return []target{t}, err
}

func (e environment) unjudged(reference string) []api.Version {
	var list []api.Version
	g := e.groupOf(reference)
	for _, c := range g.candidates() {
		v := c.set[reference]
		j := e.track(reference).Judgement(v)
		settled := j != nil && (j.Verdict != "" || slices.ContainsFunc(e.Gates(api.ManualJudgement), func(k *api.Constraint) bool { return e.expired(k, j) }))
		if slices.Contains(g.changes(c.set), reference) && !settled && !c.heldBy(GateVeto, GateRollback) && !slices.Contains(list, v) {
			list = append(list, v)
		}
	}
	return list
}

// checkJudgeable refuses a verdict that could have no effect.
func (e environment) checkJudgeable(t target, verdict string) error {
	track, what := e.track(t.reference), e.describeTarget(t)
	isCurrent := track.Current != nil && track.Current.Version == t.version
	switch {
	case isCurrent && verdict == api.Rejected:
		return fmt.Errorf("%s already runs %s, and a rejection does not undo that; use keelson rollback", e.Name, what)
	case isCurrent || verdict == api.Rejected:
		return nil
	case track.Veto(t.version) != nil:
		return fmt.Errorf("%s is vetoed in %s%s; run keelson unveto first", what, e.Name, attribution(track.Veto(t.version)))
	case e.release(t.reference, t.version).Deleted:
		return fmt.Errorf("%s has been deleted from its repository; push it again, and run keelson update", what)
	case !slices.Contains(e.live(t.reference), t.version):
		return fmt.Errorf("the artifact does not select %s, so it passes no gates; use keelson pin to deploy it", what)
	case track.Pin == nil && track.Current != nil && e.compare(t.reference, t.version, track.Current.Version) < 0:
		return fmt.Errorf("%s is lower than %s, which %s runs; use keelson pin to go down", what, track.Current.Version.Tag, e.Name)
	}
	return nil
}
