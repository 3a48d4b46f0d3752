package remote

import (
	"context"
	"fmt"
	"io"
	"os"
	"sync/atomic"
	"time"
)

// idleWatch cancels a context when none of its readers has delivered a byte within the limit.
type idleWatch struct {
	limit   time.Duration
	timer   *time.Timer // nil without a limit
	cancel  context.CancelFunc
	expired atomic.Bool
}

// watchIdle starts a watch. With a limit of zero it never expires.
func watchIdle(ctx context.Context, limit time.Duration) (context.Context, *idleWatch) {
	w := &idleWatch{limit: limit}
	ctx, w.cancel = context.WithCancel(ctx)
	if limit > 0 {
		w.timer = time.AfterFunc(limit, func() {
			w.expired.Store(true)
			w.cancel()
		})
	}
	return ctx, w
}

// reader wraps r so that each read that delivers data restarts the timer.
func (w *idleWatch) reader(r io.Reader) io.Reader {
	if w.timer == nil {
		return r
	}
	return watchedReader{r, w}
}

// end stops the watch. If the watch had expired, it replaces err with a time-out error.
func (w *idleWatch) end(err error) error {
	if w.timer != nil {
		w.timer.Stop()
	}
	w.cancel()
	if err != nil && w.expired.Load() {
		return fmt.Errorf("silent for %s: %w", w.limit, os.ErrDeadlineExceeded)
	}
	return err
}

type watchedReader struct {
	io.Reader
	watch *idleWatch
}

func (r watchedReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if n > 0 {
		r.watch.timer.Reset(r.watch.limit)
	}
	return n, err
}
