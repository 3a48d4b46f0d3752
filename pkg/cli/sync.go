package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/keelson-fn/keelson/pkg/internal/app"
	"github.com/keelson-fn/keelson/pkg/internal/kptpkg/vendoring"
	"github.com/keelson-fn/keelson/pkg/internal/source"
)

func (c *console) syncCommand() *cobra.Command {
	var sync app.Sync
	cmd := onPath(&cobra.Command{
		Use:   "sync [PATH]",
		Short: "Vendor the packages that a ClusterPackages lists",
		Long: `Sync copies each package from git or a local folder into baseDir, with its variables
applied. Paths start at the source tree's root: the folder of platform.yaml, or else PATH.

A package's Kptfile records its files and its commit. A branch or tag stays at that
commit until --update. Sync replaces and removes only the files that it recorded.`,
		Example: `  keelson sync
  keelson sync --update`,
	}, func(cmd *cobra.Command, w *source.Workspace) error {
		outcomes, findings, err := sync.Run(cmd.Context(), w)
		if err := c.report(w, findings, err); err != nil {
			return err
		}
		for _, o := range outcomes {
			c.sayf("%s: %s", w.Display(o.Folder), describeOutcome(o))
		}
		return nil
	})
	cmd.Flags().BoolVar(&sync.Update, "update", false, "move each package to the commit that its branch or tag has now")
	cmd.Flags().StringVar(&sync.CacheFolder, "cache-dir", "", "keep fetched commits in `DIR` (default: keelson/packages in the user's cache)")
	return cmd
}

func describeOutcome(o *vendoring.Outcome) string {
	text := "wrote " + count(len(o.Write), "file")
	switch {
	case o.Dropped:
		return "no longer listed, removed " + count(len(o.Remove), "file")
	case len(o.Remove) > 0:
		text += fmt.Sprintf(", removed %d", len(o.Remove))
	case len(o.Write) == 0:
		text = "unchanged"
	}
	if o.Commit != "" {
		text += fmt.Sprintf(", at %.12s", o.Commit)
	}
	if o.Before != "" && o.Before != o.Commit {
		text += fmt.Sprintf(" (was %.12s)", o.Before)
	}
	return text
}
