// Package concurrency maps a function over a list on several goroutines, and keeps
// the list's order.
package concurrency

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Map is for work that keeps a processor busy.
func Map[In, Out any](items []In, f func(In) Out) []Out {
	return MapN(runtime.GOMAXPROCS(0), items, f)
}

// Each is Map without results.
func Each[In any](items []In, f func(In)) {
	Map(items, func(item In) struct{} {
		f(item)
		return struct{}{}
	})
}

// NetworkWorkers is a number of workers for work that mostly waits for the network.
// The clients have their own caps per host.
const NetworkWorkers = 256

// MapN uses at most the given number of workers.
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
	work() // so that a list of one costs no goroutine
	group.Wait()
	return results
}
