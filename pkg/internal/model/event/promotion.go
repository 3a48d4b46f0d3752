package event

import (
	"fmt"
	"strings"
	"time"

	"github.com/keelson-fn/keelson/pkg/api"
)

// Move is a change of an artifact's version in an environment.
type Move struct {
	Scope
	Reference string
	// From is zero for the environment's first version.
	From, To api.Version
	// Via is the cause: api.ViaPin, api.ViaVeto, or "" for a version that has passed the gates.
	Via string
}

// String words the move, as "prod: web 1.3.0 → 1.4.0".
func (m Move) String() string { return m.Environment + ": " + m.WithoutEnvironment() }

// WithoutEnvironment words the move for a reader who knows where it is, as "web 1.3.0 → 1.4.0".
func (m Move) WithoutEnvironment() string {
	from, to := m.From.Tag+" → ", m.To.Tag
	switch m.From.Tag {
	case "":
		from = "→ "
	case m.To.Tag:
		from, to = m.From.Short()+" → ", m.To.Short()
	}
	cause := ""
	switch m.Via {
	case api.ViaPin:
		cause = " (pinned)"
	case api.ViaVeto:
		cause = " (rolled back)"
	}
	return m.Reference + " " + from + to + cause
}

// Waiting is the best version that an environment does not take yet.
type Waiting struct {
	Scope
	Version Version
	Waits   []Wait
}

func (w Waiting) String() string {
	waits := make([]string, len(w.Waits))
	for i, wait := range w.Waits {
		waits[i] = wait.String()
	}
	return fmt.Sprintf("%s: %s waits on %s", w.Environment, w.Version, strings.Join(waits, "; "))
}

// Wait is one reason why a version does not enter an environment. It is part of the JSON of keelson status.
type Wait struct {
	// Gate is a constraint's type, or the name of a gate that every environment has, such as "pin".
	Gate   string `json:"gate"`
	Reason string `json:"reason"`
	// Until is when the gate opens by itself. It is zero if time alone does not open the gate.
	Until time.Time `json:"until,omitzero"`
}

// String words the wait, as "min-age: REASON (until TIME)".
func (w Wait) String() string {
	if w.Until.IsZero() {
		return w.Gate + ": " + w.Reason
	}
	return w.Gate + ": " + w.Reason + " (until " + w.Until.Format(time.RFC3339) + ")"
}

// ApprovalDue is a version that nobody has judged yet, and that a manual-judgement holds.
type ApprovalDue struct {
	Scope
	Version Version
	// Command is the command line that approves the version.
	Command string
}

func (a ApprovalDue) String() string {
	return fmt.Sprintf("%s: %s waits for approval: %s", a.Environment, a.Version, a.Command)
}
