// Package concurrency runs a function over a list on several goroutines (Map), and shares the
// result of a computation between goroutines (Memo).
package concurrency

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Map calls f for each item, with one worker per processor, and returns the results in the
// order of the items. It suits work that keeps a processor busy.
func Map[In, Out any](items []In, f func(In) Out) []Out {
	return MapN(runtime.GOMAXPROCS(0), items, f)
}

// NetworkWorkers is the number of workers to give MapN for work that mostly waits for the
// network. It can be high because the network clients limit their own requests per server.
const NetworkWorkers = 256

// MapN is like Map, with at most the given number of workers.
func MapN[In, Out any](workers int, items []In, f func(In) Out) []Out {
	results := make([]Out, len(items))
	var next atomic.Int64
	var group sync.WaitGroup
	work := func() {
		for i := int(next.Add(1)) - 1; i < len(items); i = int(next.Add(1)) - 1 {
			results[i] = f(items[i])
		}
	}
	for range min(workers, len(items)) - 1 {
		group.Go(work)
	}
	work() // the caller is a worker too, so a single item starts no goroutine
	group.Wait()
	return results
}
