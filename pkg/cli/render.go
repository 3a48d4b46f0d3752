package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/keelson-fn/keelson/pkg/internal/app"
	"github.com/keelson-fn/keelson/pkg/internal/output"
	"github.com/keelson-fn/keelson/pkg/internal/source"
)

func (c *console) renderCommand() *cobra.Command {
	var render app.Render
	cmd := &cobra.Command{
		Use:   "render [PATH]",
		Short: "Render configs and their locks into manifests",
		Long: `Render prints the environments' objects, or with --out writes the whole tree
that Flux syncs. It depends on the source files and the locks alone, and needs
the network only where the Platform keeps the locks in the output repository.

With --out, the guards compare the result with what is there, and refuse a
deletion or a downgrade that looks like an accident.`,
		Example: `  keelson render apps/shop --env prod
  keelson render --out ../fleet`,
	}
	selectionFlags(cmd, &render.RenderOptions)
	targetFlags(cmd, &render.Target)
	cmd.Flags().StringVar(&render.Folder, "out", "", "write the tree to `DIR`")
	return onPath(cmd, func(cmd *cobra.Command, w *source.Workspace) error {
		render.AllowExec = c.allowExec
		result, err := render.Run(cmd.Context(), w)
		err = c.report(w, result.Findings, cmp.Or(err, result.Err))
		for _, file := range result.LockFiles {
			c.sayf("%s: changed by the Kptfile's pipeline; commit it", w.Display(file))
		}
		if err != nil {
			return err
		}
		if render.Folder == "" {
			return result.Plan.Print(c.stdout)
		}
		c.sayf("%s: %s", render.Folder, summarise(result.Plan.Changes))
		return nil
	})
}

func summarise(changes []output.Change) string {
	added, changed, removed := output.Count(changes)
	if len(changes) == 0 {
		return "up to date"
	}
	return fmt.Sprintf("%s added, %d changed, %d removed", count(added, "file"), changed, removed)
}
