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
	describe: func(c *api.Constraint) string { return "must be approved" + unlessZero(" within ", c.Timeout) },
	hold:     holdEachChange(group.awaitApproval),
}

func (g group) awaitApproval(c *api.Constraint, reference string, v api.Version) []Wait {
	judgement := cmp.Or(g.track(reference).Judgement(v), &api.Judgement{})
	approval := &Approval{Cause: g.subject(reference), Command: ApproveCommand(g.config.Name, g.Name, reference, g.name(reference, v))}
	switch {
	case judgement.Verdict == api.Approved:
		return nil
	case judgement.Verdict == api.Rejected:
		return waitf(c.Type, never, "%swas rejected%s", g.subject(reference), attribution(&judgement.Decision))
	case g.expired(c, judgement):
		approval.Cause += fmt.Sprintf("was not approved within %s, and has expired", c.Timeout)
		approval.Advice = "; to take it anyway, name it"
	default:
		approval.Cause += "needs approval"
	}
	waits := waitf(c.Type, never, "%s%s: %s", approval.Cause, approval.Advice, approval.Command)
	waits[0].Approval = approval
	return waits
}

// Approval has the parts of the reason of a wait that an approval would end, for views that show them apart.
type Approval struct {
	Cause string
	// Advice leads from the cause to the command. It may be "".
	Advice  string
	Command string
}

// ApproveCommand returns the command line that approves a version.
func ApproveCommand(config, environment, reference, version string) string {
	return fmt.Sprintf("keelson approve --config %s --env %s --artifact %s --version %s", config, environment, reference, version)
}

func (d *Round) expired(c *api.Constraint, j *api.Judgement) bool {
	return c.Timeout > 0 && j.Verdict == "" && !j.Asked.IsZero() && !d.now.Before(j.Asked.Add(time.Duration(c.Timeout)))
}

// ask starts the clock of a judgement, for candidates that are due one.
func (g group) ask(candidates []candidate) {
	if len(g.Gates(api.ManualJudgement)) == 0 {
		return
	}
	for _, c := range candidates {
		if slices.ContainsFunc(c.waits, Wait.PrecedesApproval) {
			continue
		}
		for _, reference := range g.changes(c.set) {
			if t := g.track(reference); t.Judgement(c.set[reference]) == nil {
				t.Judgements = slices.Insert(t.Judgements, 0, &api.Judgement{Decision: api.Decision{Version: c.set[reference]}, Asked: g.now})
			}
		}
	}
}
