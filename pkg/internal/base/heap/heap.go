// Package heap paces the garbage collector for a program that makes much garbage
// and keeps little.
package heap

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"
)

// softCeiling makes the collector work harder for a large fleet, in place of
// taking a gigabyte.
const softCeiling = 465 << 20

// grace lets a short run end without any collection.
const grace = 50 * time.Millisecond

// ballast spares a small heap hundreds of collections. It is never touched, so
// it takes no memory.
var ballast []byte

// Pace takes over for the rest of the process, unless the user has set the pace.
var Pace = sync.OnceFunc(func() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(-1)
		time.AfterFunc(grace, func() {
			ballast = make([]byte, 24<<20)
			debug.SetGCPercent(200)
			raiseCeiling(struct{}{})
		})
	}
})

// raiseCeiling keeps the collector from running without pause. It runs again after each collection.
func raiseCeiling(struct{}) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetMemoryLimit(max(softCeiling, int64(live[0].Value.Uint64())*3/2))
	runtime.AddCleanup(new(*int), raiseCeiling, struct{}{})
	runtime.KeepAlive(ballast)
}
