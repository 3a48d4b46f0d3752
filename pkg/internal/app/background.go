package app

import (
	"context"
	"sync"
)

// background is work that runs at most once, beside its caller.
type background[T any] struct {
	once   sync.Once
	done   sync.WaitGroup
	cancel context.CancelFunc
	result T
	err    error
}

// start does nothing after its first call. It is safe for concurrent use.
func (b *background[T]) start(ctx context.Context, work func(context.Context) (T, error)) {
	b.once.Do(func() {
		ctx, b.cancel = context.WithCancel(ctx)
		b.done.Go(func() { b.result, b.err = work(ctx) })
	})
}

func (b *background[T]) wait() (T, error) {
	b.done.Wait()
	return b.result, b.err
}

// stop ends the work, if it still runs.
func (b *background[T]) stop() {
	if b.cancel != nil {
		b.cancel()
		b.done.Wait()
	}
}
