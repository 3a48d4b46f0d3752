package event

import (
	"fmt"
	"strings"

	"github.com/keelson-fn/keelson/pkg/api"
)

// Action is what a person has decided.
type Action string

// There is one action for each command that decides, except that rollback is a veto.
const (
	Approved Action = "approved"
	Rejected Action = "rejected"
	Pinned   Action = "pinned"
	Unpinned Action = "unpinned"
	Vetoed   Action = "vetoed"
	Unvetoed Action = "lifted the veto of"
	Recorded Action = "recorded"
	// RecordedLate is a verdict on a version that the environment no longer runs.
	RecordedLate Action = "recorded late"
	Retried      Action = "retried"
)

// Decision is a person's command, as it was carried out.
type Decision struct {
	Scope
	Action Action
	// Versions has several where they move as a set, or share a verdict.
	Versions   []Version
	By, Reason string
	// Result is the verdict that was recorded.
	Result api.Result
	// Overrides is the veto in an upstream environment that a pin goes past, or nil.
	Overrides *UpstreamVeto
}

// UpstreamVeto is a veto in an environment that another depends on.
type UpstreamVeto struct{ Environment, By, Reason string }

func (d Decision) String() string {
	versions := join(d.Versions, " and ")
	switch {
	case d.Action == Approved || d.Action == Rejected:
		return fmt.Sprintf("%s %s for %s", d.Action, versions, d.Environment)
	case d.Action == Retried:
		return "the checks of " + d.Environment + " will run again"
	case d.Action == RecordedLate:
		return fmt.Sprintf("recorded %s as %s in %s, where it no longer runs; that says nothing of its successor", versions, d.Result, d.Environment)
	case d.Action == Recorded && versions == "":
		return fmt.Sprintf("recorded %s as %s", d.Environment, d.Result)
	case d.Action == Recorded:
		return fmt.Sprintf("recorded %s as %s, with %s", d.Environment, d.Result, versions)
	}
	clauses := make([]string, len(d.Versions))
	for i, v := range d.Versions {
		clauses[i] = fmt.Sprintf("%s %s in %s", d.Action, v, d.Environment)
	}
	text := strings.Join(clauses, "; ")
	if veto := d.Overrides; veto != nil {
		text += ", although it is vetoed in " + veto.Environment + Attribution(veto.By, veto.Reason)
	}
	return text
}
