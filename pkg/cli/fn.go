package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/keelson-fn/keelson/pkg/internal/app"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
)

func (c *console) fnCommand() *cobra.Command {
	choices := slices.Sorted(maps.Keys(app.Functions(time.Time{})))
	cmd := &cobra.Command{
		Use:   "fn NAME",
		Short: "Run one KRM function on a ResourceList",
		Long: `Fn reads a ResourceList on stdin and writes one to stdout, for kpt and kustomize.

The functions are: ` + strings.Join(choices, ", ") + `.
The function render is all the offline ones, from expand to emit, in one.`,
		Example:   `  kpt fn eval --exec "keelson fn render"`,
		ValidArgs: choices,
	}
	clock := nowFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		name := strings.Join(args, " ")
		f, ok := app.Functions(clock.now())[name]
		if !ok {
			return fmt.Errorf("there is no function %q; %s", name, names.Suggest(name, choices))
		}
		return exitCode(f.Serve(cmd.Context(), c.stdin, c.stdout, c.stderr))
	}
	return cmd
}
