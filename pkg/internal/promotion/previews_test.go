package promotion

import (
	"testing"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/model/event"
)

func TestABlockedPreviewNamesItsLatestCause(t *testing.T) {
	p := &api.Preview{}
	for _, step := range []struct {
		cause, reason, want string
		lines               int
	}{
		{"unreachable", "unreachable: after 61s", "eu: unreachable: after 61s", 1},
		{"unreachable", "unreachable: after 62s", "eu: unreachable: after 61s", 0},
		{"", "it waits for its source", "eu: unreachable: after 61s", 0},
		{"suspended", "suspended", "eu: suspended", 1},
	} {
		lines := observePreview(event.Scope{Environment: "pr"}, p, map[string]AccountStatus{"eu": {Result: api.Blocked, Cause: step.cause, Reason: step.reason}})
		if p.Reason != step.want || len(lines) != step.lines {
			t.Fatalf("after %q the reason is %q, and it says %q", step.reason, p.Reason, lines)
		}
	}
}
