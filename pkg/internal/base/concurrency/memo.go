// Package concurrency computes a value once per key, however many goroutines ask for it.
package concurrency

import (
	"context"
	"sync"
)

// Memo remembers results, errors too. The zero Memo is ready for use.
type Memo[K comparable, V any] struct {
	entries sync.Map // K to *entry[V]
}

type entry[V any] struct {
	turn  chan struct{} // a lock that can be waited for under a context
	done  bool
	value V
	err   error
}

// Do returns the result for key, and calls compute if there is none yet. A failure
// after ctx has ended says nothing about the key, so the next caller computes afresh.
func (m *Memo[K, V]) Do(ctx context.Context, key K, compute func() (V, error)) (V, error) {
	stored, _ := m.entries.LoadOrStore(key, &entry[V]{turn: make(chan struct{}, 1)})
	e := stored.(*entry[V])
	select {
	case e.turn <- struct{}{}:
		defer func() { <-e.turn }()
	case <-ctx.Done():
		var none V
		return none, ctx.Err()
	}
	if !e.done {
		e.value, e.err = compute()
		e.done = e.err == nil || ctx.Err() == nil
	}
	return e.value, e.err
}
