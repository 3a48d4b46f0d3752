package concurrency

import (
	"context"
	"sync"
)

// Memo computes a value once per key, however many goroutines ask for it. It remembers errors
// too. The zero Memo is ready for use.
type Memo[K comparable, V any] struct {
	entries sync.Map // K to *entry[V]
}

type entry[V any] struct {
	lock  chan struct{} // a channel and not a mutex, so that a context can end the wait
	done  bool
	value V
	err   error
}

// Do returns the result for key, and calls compute if there is none yet. If compute fails and
// ctx has ended, the error says nothing about the key, so the next caller computes again.
func (m *Memo[K, V]) Do(ctx context.Context, key K, compute func() (V, error)) (V, error) {
	stored, _ := m.entries.LoadOrStore(key, &entry[V]{lock: make(chan struct{}, 1)})
	e := stored.(*entry[V])
	select {
	case e.lock <- struct{}{}:
		defer func() { <-e.lock }()
	case <-ctx.Done():
		var zero V
		return zero, ctx.Err()
	}
	if !e.done {
		e.value, e.err = compute()
		e.done = e.err == nil || ctx.Err() == nil
	}
	return e.value, e.err
}
