// Package gc spares a short run the garbage collector.
package gc

import (
	"runtime/debug"
	"sync"
	"time"
)

// Delay keeps the collector off for the first moments of the process. The work on one
// app is over by then, and would otherwise spend a third of its time on collections.
var Delay = sync.OnceFunc(func() {
	usual := debug.SetGCPercent(-1)
	time.AfterFunc(50*time.Millisecond, func() { debug.SetGCPercent(usual) })
})
