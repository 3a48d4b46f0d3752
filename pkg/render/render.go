// Package render joins the offline functions into one. Its output depends on
// the source files and the lock alone.
package render

import (
	"context"

	"github.com/keelson-fn/keelson/pkg/fn/application"
	"github.com/keelson-fn/keelson/pkg/fn/credentials"
	"github.com/keelson-fn/keelson/pkg/fn/emit"
	"github.com/keelson-fn/keelson/pkg/fn/expand"
	"github.com/keelson-fn/keelson/pkg/fn/hashdependency"
	"github.com/keelson-fn/keelson/pkg/fn/identity"
	"github.com/keelson-fn/keelson/pkg/fn/include"
	"github.com/keelson-fn/keelson/pkg/fn/overlay"
	"github.com/keelson-fn/keelson/pkg/fn/plugin"
	"github.com/keelson-fn/keelson/pkg/fn/validate"
	"github.com/keelson-fn/keelson/pkg/fn/verify"
	"github.com/keelson-fn/keelson/pkg/krm"
	"github.com/keelson-fn/keelson/pkg/krm/host"
)

// chain is the table of the offline functions with their traits, in the order in which they run.
// A function that makes objects goes before overlay.
var chain = []struct {
	name string
	host.Function
}{
	{"expand", host.Function{Run: expand.Run}},
	{"include", host.Function{Run: include.Run}},
	{"plugin", host.Function{Run: plugin.Run}},
	{"application", host.Function{Run: application.Run, Standalone: []string{"application"}}},
	{"identity", host.Function{Run: identity.Run, Standalone: []string{"identity"}}},
	{"credentials", host.Function{Run: credentials.Run}},
	{"verify", host.Function{Run: verify.Run}},
	{"overlay", host.Function{Run: overlay.Run}},
	{"hash-dependency", host.Function{Run: hashdependency.Run, Alone: hashdependency.Run, Options: []string{"logLevel"}}},
	{"validate", host.Function{Run: validate.Run, Alone: validate.Run, Checks: true}},
	{"emit", host.Function{Run: emit.Run, Emits: true}},
}

// Functions returns the offline functions by name, with "render", which is all of them in one.
func Functions() map[string]host.Function {
	functions := map[string]host.Function{"render": {Run: Run, Emits: true, Standalone: Standalone()}}
	for _, f := range chain {
		functions[f.name] = f.Function
	}
	return functions
}

// Standalone names the functions whose input Run expands outside any config.
func Standalone() []string {
	var names []string
	for _, f := range chain {
		names = append(names, f.Standalone...)
	}
	return names
}

// Run renders a unit, from expand to emit. A unit without a config goes only through
// the functions that expand standalone input, and those that check.
func Run(ctx context.Context, u *krm.Unit) error {
	for _, f := range chain {
		if u.Config == nil && f.Standalone == nil && !f.Checks {
			continue
		}
		if err := f.Run(ctx, u); err != nil {
			return err
		}
	}
	return nil
}
