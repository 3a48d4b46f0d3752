package cli

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/escape"
	"github.com/keelson-fn/keelson/pkg/internal/kptpkg/vendoring"
	"github.com/keelson-fn/keelson/pkg/internal/plugin/pluginstore"
	"github.com/keelson-fn/keelson/pkg/internal/report"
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
			w, err := source.OpenWorkspace(pathIn(args[1:]))
			if err != nil {
				return err
			}
			defer w.Close()
			fetched, err := pluginstore.Fetch(cmd.Context(), args[0], vendoring.UserCache())
			if invalid, ok := errors.AsType[*pluginstore.InvalidError](err); ok {
				sorted := report.Sorted(invalid.Findings)
				first := slices.IndexFunc(sorted, func(f api.Finding) bool { return f.Severity == api.Error })
				return fmt.Errorf("%w: %s", err, report.Line(sorted[first]))
			}
			if err != nil {
				return err
			}
			return c.addPlugin(w, fetched, force)
		},
	}
	cmd.Flags().BoolVar(&force, "force", false, "replace the plugin's folder even if it has been edited")
	return cmd
}

func (c *console) addPlugin(w *source.Workspace, fetched *pluginstore.Fetched, force bool) error {
	var findings api.Findings
	change, folder := fetched.Add(w.FS(), force, &findings), w.Display(path.Dir(api.PluginFile(fetched.Name)))
	if err := c.report(w, findings); err != nil {
		return err
	}
	if change == nil {
		c.sayf("%s: unchanged", folder)
		return nil
	}
	if err := change.Apply(w); err != nil {
		return fmt.Errorf("%w; run it again with --force to finish", err)
	}
	c.sayf("%s: wrote %s from %s", folder, count(len(change.Write), "file"), fetched.From)
	return nil
}

func (c *console) pluginListCommand() *cobra.Command {
	return onPath(&cobra.Command{
		Use:     "list [PATH]",
		Short:   "Show each plugin, where it is from, and what uses it",
		Example: "  keelson plugin list",
	}, func(_ *cobra.Command, w *source.Workspace) error {
		tree := w.Read("")
		findings := tree.Report(tree.Selected())
		table := tabwriter.NewWriter(c.stdout, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "NAME\tVERSION\tSOURCE\tUSED BY")
		for _, e := range pluginstore.List(w.FS(), tree.Selected(), &findings) {
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", escape.OneLine(e.Name), escape.OneLine(cmp.Or(e.Version, "-")), escape.OneLine(e.Source), cmp.Or(strings.Join(e.UsedBy, ", "), "-"))
		}
		// The list comes in spite of an error, which may be a misspelt plugin.
		return cmp.Or(table.Flush(), c.report(w, findings))
	})
}
