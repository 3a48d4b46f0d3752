package cli

import (
	"github.com/spf13/cobra"

	"github.com/keelson-fn/keelson/pkg/internal/app"
	"github.com/keelson-fn/keelson/pkg/internal/source"
)

func (c *console) publishCommand() *cobra.Command {
	var flags renderFlags
	var target targetFlags
	var job app.Job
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
	flags.register(cmd)
	target.register(cmd)
	cmd.Flags().StringVar(&target.Base, "base", "", "keep --branch up to date as a pull request into the branch `NAME`")
	cmd.Flags().BoolVar(&job.DryRun, "dry-run", false, "print the diff, and push nothing")
	forceFlag(cmd, &job.Force)
	return onPath(cmd, func(cmd *cobra.Command, w *source.Workspace) error {
		job.Source, job.Target, job.Render = app.Source{Workspace: w}, target.Target, flags.options(c.chain(w.Folder))
		return c.deliver(cmd.Context(), w, job)
	})
}

func forceFlag(cmd *cobra.Command, force *bool) {
	cmd.Flags().BoolVar(force, "force", false, "publish although a newer source commit has been published")
}
