// Package promote decides which version each environment runs. It does no I/O.
package promote

import (
	"context"
	"time"

	"github.com/keelson-fn/keelson/pkg/internal/promotion"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// New returns the function that promotes as of the given time. It replaces the
// unit's lock, and notes what moved and why the best version of an artifact waits.
func New(now time.Time) krm.Func {
	return func(_ context.Context, u *krm.Unit) error {
		if u.Lock == nil {
			return nil
		}
		outcome := promotion.Promote(u.Config, u.Lock, now)
		u.Lock = outcome.Lock
		u.Findings = append(u.Findings, outcome.Findings...)
		for _, e := range outcome.Events() {
			u.Notef(u.Config.Origin, "%s", e)
		}
		return nil
	}
}
