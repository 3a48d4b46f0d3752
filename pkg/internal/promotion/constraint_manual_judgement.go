package promotion

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/keelson-fn/keelson/pkg/api"
)

// manualJudgementConstraint lets a version in once a person has approved it.
var manualJudgementConstraint = constraintType{
	describe: func(c *api.Constraint) string { return "must be approved" + describeOptional(" within ", c.Timeout) },
	hold:     holdEachChange(holdUntilApproved),
}

func (e environment) needsApproval() bool { return len(e.Gates(api.ManualJudgement)) > 0 }

func holdUntilApproved(g group, c *api.Constraint, reference string, v api.Version) []Wait {
	judgement := cmp.Or(g.track(reference).Judgement(v), &api.Judgement{})
	command := approveCommand(g.config.Name, g.Name, reference, g.versionName(reference, v))
	approval := &Approval{Reference: reference, Cause: g.reasonPrefix(reference), Command: command}
	switch {
	case judgement.Verdict == api.Approved:
		return nil
	case judgement.Verdict == api.Rejected:
		return waitf(c.Type, indefinitely, "%swas rejected%s", g.reasonPrefix(reference), attribution(&judgement.Decision))
	case g.hasExpired(c, judgement):
		approval.Cause += fmt.Sprintf("was not approved within %s, and has expired", c.Timeout)
		approval.Advice = "; to take it anyway, name it"
	default:
		approval.Cause += "needs approval"
	}
	waits := waitf(c.Type, indefinitely, "%s%s: %s", approval.Cause, approval.Advice, approval.Command)
	waits[0].Approval = approval
	return waits
}

// Approval splits up the reason of a wait for approval, for views that show the command on its own.
type Approval struct {
	// Reference says which artifact needs the approval, since versions may move as a set.
	Reference string
	Cause     string
	// Advice leads from the cause to the command. It may be "".
	Advice  string
	Command string
}

// approveCommand returns the command line that approves a version.
func approveCommand(config, environment, reference, version string) string {
	return fmt.Sprintf("keelson approve --config %s --env %s --artifact %s --version %s", config, environment, reference, version)
}

// hasExpired reports whether a request for approval has gone unanswered for the constraint's timeout.
func (r *Round) hasExpired(c *api.Constraint, j *api.Judgement) bool {
	return c.Timeout > 0 && j.Verdict == "" && !j.Asked.IsZero() && !r.now.Before(j.Asked.Add(time.Duration(c.Timeout)))
}

// requestApprovals opens a judgement for each candidate that is ready to be approved. Its timeout starts then.
func (g group) requestApprovals(candidates []candidate) {
	if !g.needsApproval() {
		return
	}
	for _, c := range candidates {
		if slices.ContainsFunc(c.waits, Wait.PrecedesApproval) {
			continue
		}
		for _, reference := range g.changedMembers(c.set) {
			if track, v := g.track(reference), c.set[reference]; track.Judgement(v) == nil {
				track.Judgements = slices.Insert(track.Judgements, 0, &api.Judgement{Decision: api.Decision{Version: v}, Asked: g.now})
			}
		}
	}
}
