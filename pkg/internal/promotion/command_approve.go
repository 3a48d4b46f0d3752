package promotion

import (
	"fmt"
	"slices"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/model/event"
)

// Approve passes a version through an environment's manual-judgement.
func (r *Round) Approve(cmd Command) (event.Decision, error) {
	return r.setJudgement(cmd, api.Approved)
}

// Reject holds a version at an environment's manual-judgement.
func (r *Round) Reject(cmd Command) (event.Decision, error) { return r.setJudgement(cmd, api.Rejected) }

// setJudgement carries out an approval or a rejection: answer is api.Approved or api.Rejected.
func (r *Round) setJudgement(cmd Command, answer string) (event.Decision, error) {
	e, err := r.chooseEnvironment(cmd, environment.needsApproval)
	if err != nil {
		return event.Decision{}, err
	}
	if !e.needsApproval() {
		return event.Decision{}, fmt.Errorf("%s has no manual-judgement constraint, so there is nothing to judge; use keelson pin or veto to overrule its other gates", e.Name)
	}
	targets, err := e.chooseToJudge(cmd)
	if err != nil {
		return event.Decision{}, err
	}
	for _, t := range targets {
		if err := e.refuseUselessJudgement(t, answer); err != nil {
			return event.Decision{}, err
		}
		track := e.track(t.reference)
		judgement := track.Judgement(t.version)
		if judgement == nil {
			judgement = &api.Judgement{}
			track.Judgements = slices.Insert(track.Judgements, 0, judgement)
		}
		// A repeated command keeps the first author and time, unless it gives a new reason.
		if judgement.Verdict != answer || cmd.Reason != "" && cmd.Reason != judgement.Reason {
			judgement.Verdict = answer
			judgement.Decision = e.newDecision(cmd, t.version)
		}
		if answer == api.Approved {
			unskip(track, t.version)
		}
	}
	if answer == api.Rejected {
		return e.decisionEvent(event.Rejected, cmd, targets...), nil
	}
	return e.decisionEvent(event.Approved, cmd, targets...), nil
}

// chooseToJudge returns the version that the command names, or else the one
// version or set that awaits a judgement.
func (e environment) chooseToJudge(cmd Command) ([]target, error) {
	if cmd.Version != "" {
		t, err := e.chooseKnown(cmd)
		return []target{t}, err
	}
	awaiting, _, _ := e.findTargets(cmd, e.listUnjudged) // chooseTarget reports the error below
	if e.formOneSet(awaiting) {
		return awaiting, nil
	}
	t, err := e.chooseTarget(cmd, "that awaits a verdict in "+e.Name+"; run keelson update to look for one, or name one with --version", e.listUnjudged)
	return []target{t}, err
}

// formOneSet reports whether the targets are one version each of several artifacts that move together.
func (e environment) formOneSet(targets []target) bool {
	seen := map[string]bool{}
	for _, t := range targets {
		if seen[t.reference] || !slices.Contains(e.config.Together, t.reference) {
			return false
		}
		seen[t.reference] = true
	}
	return len(targets) > 1
}

// listUnjudged is the versionLister of the candidates that await a judgement.
func (e environment) listUnjudged(reference string) []api.Version {
	var list []api.Version
	g := e.groupOf(reference)
	for _, c := range g.candidates() {
		v := c.set[reference]
		wouldEnter := slices.Contains(g.changedMembers(c.set), reference) && !c.isHeldBy(GateVeto, GateRollback)
		if wouldEnter && !e.isJudgedOrExpired(reference, v) && !slices.Contains(list, v) {
			list = append(list, v)
		}
	}
	return list
}

func (e environment) isJudgedOrExpired(reference string, v api.Version) bool {
	judgement := e.track(reference).Judgement(v)
	hasExpired := func(c *api.Constraint) bool { return e.hasExpired(c, judgement) }
	return judgement != nil && (judgement.Verdict != "" || slices.ContainsFunc(e.Gates(api.ManualJudgement), hasExpired))
}

// refuseUselessJudgement returns an error for an approval or rejection that could have no effect.
func (e environment) refuseUselessJudgement(t target, answer string) error {
	track := e.track(t.reference)
	isCurrent := e.isCurrent(t.reference, t.version)
	switch {
	case isCurrent && answer == api.Rejected:
		return fmt.Errorf("%s already runs %s, and a rejection does not undo that; use keelson rollback", e.Name, e.describeTarget(t))
	case isCurrent || answer == api.Rejected:
		return nil
	case track.Veto(t.version) != nil:
		return e.vetoedError(t, track.Veto(t.version))
	case e.release(t.reference, t.version).Deleted:
		return e.deletedError(t)
	case !slices.Contains(e.eligibleVersions(t.reference), t.version):
		return fmt.Errorf("the artifact does not select %s, so it passes no gates; use keelson pin to deploy it", e.describeTarget(t))
	case track.Pin == nil && track.Current != nil && e.compare(t.reference, t.version, track.Current.Version) < 0:
		return fmt.Errorf("%s is lower than %s, which %s runs; use keelson pin to go down", e.describeTarget(t), track.Current.Version.Tag, e.Name)
	}
	return nil
}
