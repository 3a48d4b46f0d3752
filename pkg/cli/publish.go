package cli

import (
	"github.com/spf13/cobra"

	"github.com/keelson-fn/keelson/pkg/internal/app"
)

func (c *console) publishCommand() *cobra.Command {
	var publish app.Publish
	cmd := &cobra.Command{
		Use:   "publish [PATH]",
		Short: "Render, commit and push to the output repository",
		Long: `Publish makes one commit, or none if nothing has changed. It never forces a push:
if the branch has moved, it starts again from the new head.

It refuses to replace what was published from a newer source commit, as the rerun
of an old CI job would.`,
		Example: `  keelson publish --repo git@github.com:acme/fleet
  keelson publish --branch review/shop --base main`,
	}
	selectionFlags(cmd, &publish.RenderOptions)
	targetFlags(cmd, &publish.Target)
	cmd.Flags().StringVar(&publish.Target.Base, "base", "", "keep --branch up to date as a pull request into the branch `NAME`")
	cmd.Flags().BoolVar(&publish.DryRun, "dry-run", false, "print the diff, and push nothing")
	forceFlag(cmd, &publish.Force)
	return c.jobCommand(cmd, &publish.RenderOptions, &publish)
}
