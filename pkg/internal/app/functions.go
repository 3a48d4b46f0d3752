package app

import (
	"time"

	"github.com/keelson-fn/keelson/pkg/fn/promote"
	"github.com/keelson-fn/keelson/pkg/fn/resolve"
	"github.com/keelson-fn/keelson/pkg/fn/sync"
	"github.com/keelson-fn/keelson/pkg/internal/engine/kptfile"
	"github.com/keelson-fn/keelson/pkg/internal/engine/resourcelist"
	"github.com/keelson-fn/keelson/pkg/render"
)

// Functions returns all of Keelson's functions by name. It adds to the table of package
// render the three that need the network or the time, which an offline function must not link.
func Functions(now time.Time) map[string]kptfile.Function {
	runSync, syncOptions := sync.New(".")
	functions := map[string]kptfile.Function{
		"resolve": {Function: resourcelist.Function{Run: resolve.New()}, ChangesLocks: true},
		"promote": {Function: resourcelist.Function{Run: promote.New(now)}, ChangesLocks: true},
		"sync":    {Function: resourcelist.Function{Alone: runSync, Options: syncOptions}},
	}
	for name, f := range render.Functions() {
		functions[name] = kptfile.Function{Function: resourcelist.Function(f)}
	}
	return functions
}
