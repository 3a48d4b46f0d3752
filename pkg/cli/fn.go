package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/keelson-fn/keelson/pkg/fn/application"
	"github.com/keelson-fn/keelson/pkg/fn/credentials"
	"github.com/keelson-fn/keelson/pkg/fn/emit"
	"github.com/keelson-fn/keelson/pkg/fn/expand"
	"github.com/keelson-fn/keelson/pkg/fn/hashdependency"
	"github.com/keelson-fn/keelson/pkg/fn/identity"
	"github.com/keelson-fn/keelson/pkg/fn/include"
	"github.com/keelson-fn/keelson/pkg/fn/overlay"
	"github.com/keelson-fn/keelson/pkg/fn/plugin"
	"github.com/keelson-fn/keelson/pkg/fn/promote"
	"github.com/keelson-fn/keelson/pkg/fn/resolve"
	"github.com/keelson-fn/keelson/pkg/fn/sync"
	"github.com/keelson-fn/keelson/pkg/fn/validate"
	"github.com/keelson-fn/keelson/pkg/fn/verify"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/engine"
	"github.com/keelson-fn/keelson/pkg/internal/engine/kptfile"
	"github.com/keelson-fn/keelson/pkg/internal/source"
	"github.com/keelson-fn/keelson/pkg/krm/host"
	"github.com/keelson-fn/keelson/pkg/render"
)

func functions(now time.Time) map[string]host.Function {
	runSync, syncOptions := sync.New(".")
	return map[string]host.Function{
		"resolve":         {Run: resolve.New()},
		"promote":         {Run: promote.New(now)},
		"expand":          {Run: expand.Run},
		"include":         {Run: include.Run},
		"plugin":          {Run: plugin.Run},
		"application":     {Run: application.Run, Standalone: []string{"application"}},
		"identity":        {Run: identity.Run, Standalone: []string{"identity"}},
		"credentials":     {Run: credentials.Run},
		"verify":          {Run: verify.Run},
		"overlay":         {Run: overlay.Run},
		"hash-dependency": {Run: hashdependency.Run, Alone: hashdependency.Run, Options: []string{"logLevel"}},
		"validate":        {Run: validate.Run, Alone: validate.Run, Checks: true},
		"emit":            {Run: emit.Run, Emits: true},
		"sync":            {Alone: runSync, Options: syncOptions},
		"render":          {Run: render.Run, Emits: true, Standalone: render.Standalone()},
	}
}

// chain says how a tree is rendered whose root is a folder, which is "" for one that is not on disk.
func (c *console) chain(folder string) func(*source.Tree) engine.Chain {
	return kptfile.Follower{Functions: functions, Now: time.Now, AllowExec: c.allowExec, Folder: folder}.Chain
}

func (c *console) fnCommand() *cobra.Command {
	var clock clock
	choices := slices.Sorted(maps.Keys(functions(time.Time{})))
	cmd := &cobra.Command{
		Use:   "fn NAME",
		Short: "Run one KRM function on a ResourceList",
		Long: `Fn reads a ResourceList on stdin and writes one to stdout, for kpt and kustomize.

The functions are: ` + strings.Join(choices, ", ") + `.
The function render is all the offline ones, from expand to emit, in one.`,
		Example:   `  kpt fn eval --exec "keelson fn render"`,
		ValidArgs: choices,
		RunE: func(cmd *cobra.Command, args []string) error {
			name := strings.Join(args, " ")
			f, ok := functions(clock.now())[name]
			if !ok {
				return fmt.Errorf("there is no function %q; %s", name, names.Suggest(name, choices))
			}
			return exitCode(f.Serve(cmd.Context(), c.stdin, c.stdout, c.stderr))
		},
	}
	clock.register(cmd)
	return cmd
}
