package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/keelson-fn/keelson/pkg/internal/app"
	"github.com/keelson-fn/keelson/pkg/internal/base/escape"
	"github.com/keelson-fn/keelson/pkg/internal/source"
)

func (c *console) pluginCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "plugin",
		Short: "Add, list and initialise cluster add-ons",
		Long: `A plugin is a folder plugins/NAME/ with a plugin.yaml, or is built in. A
k8s/plugin@v1 resource enables it in an environment.`,
		Example: `  keelson plugin list
  keelson plugin add cert-manager`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(c.pluginAddCommand(), c.pluginListCommand(), c.pluginInitCommand())
	return cmd
}

func (c *console) pluginAddCommand() *cobra.Command {
	var force bool
	cmd := &cobra.Command{
		Use:   "add NAME|GIT_URL//DIR@REF [PATH]",
		Short: "Copy a plugin from git, or a built-in one, into plugins/",
		Long: `Add copies a plugin into plugins/NAME/ of the source tree, where it replaces any
built-in of that name. plugin.lock, in the folder, records the commit and the files.

Run it again to update the plugin. It refuses if that would discard an edit.`,
		Example: `  keelson plugin add cert-manager
  keelson plugin add https://git.example.com/acme/addons.git//plugins/kiam@v1.2.0`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) < 1 || len(args) > 2 {
				return errors.New("give one plugin, as NAME or GIT_URL//DIR@REF, and at most one PATH")
			}
			return inWorkspace(args[1:], func(w *source.Workspace) error {
				added, err := app.AddPlugin(cmd.Context(), w, args[0], force)
				if err := c.report(w, added.Findings, err); err != nil {
					return err
				}
				if added.Change == nil {
					c.sayf("%s: unchanged", w.Display(added.Folder))
				} else {
					c.sayf("%s: wrote %s from %s", w.Display(added.Folder), count(len(added.Change.Write), "file"), added.From)
				}
				return nil
			})
		},
	}
	cmd.Flags().BoolVar(&force, "force", false, "replace the plugin's folder even if it has been edited")
	return cmd
}

func (c *console) pluginListCommand() *cobra.Command {
	return onPath(&cobra.Command{
		Use:     "list [PATH]",
		Short:   "Show each plugin, where it is from, and what uses it",
		Example: "  keelson plugin list",
	}, func(_ *cobra.Command, w *source.Workspace) error {
		entries, findings := app.ListPlugins(w)
		table := tabwriter.NewWriter(c.stdout, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "NAME\tVERSION\tSOURCE\tUSED BY")
		for _, e := range entries {
			version, usedBy := cmp.Or(e.Version, "-"), cmp.Or(strings.Join(e.UsedBy, ", "), "-")
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", escape.OneLine(e.Name), escape.OneLine(version), escape.OneLine(e.Source), usedBy)
		}
		return c.report(w, findings, table.Flush())
	})
}
