package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/plugin/pluginit"
	"github.com/keelson-fn/keelson/pkg/internal/source"
)

func (c *console) pluginInitCommand() *cobra.Command {
	var clock clock
	var target targetFlags
	var run pluginit.Init
	cmd := &cobra.Command{
		Use:   "init [PATH]",
		Short: "Fetch the plugins' sources, and make and seal their keys",
		Long: `Init prepares the plugins that the configs in PATH enable. It fetches text sources
from their URLs and records their checksums, writes each keypair's certificate to
credentials/, and seals each Secret that holds a private key. Commit what it writes.

Private keys are kept only in sealed form. So when such a Secret or its recipients
change, --renew makes new keys and certificates. A second run changes nothing.`,
		Example: `  keelson plugin init
  keelson plugin init --renew --recipient age1…`,
	}
	clock.register(cmd)
	target.register(cmd)
	cmd.Flags().StringSliceVar(&run.Recipients, "recipient", nil, "encrypt to the public `AGE_KEY`; may be repeated (default: those of the accounts)")
	cmd.Flags().BoolVar(&run.Renew, "renew", false, "replace the keys and certificates that init has made")
	return onPath(cmd, func(cmd *cobra.Command, w *source.Workspace) error {
		tree, err := target.readTree(cmd.Context(), w, "", nil)
		if err != nil {
			return err
		}
		if len(tree.Selected()) == 0 {
			tree.ReportEmpty(&tree.Findings)
		}
		if findings := tree.Report(tree.Selected()); findings.Has(api.Error) {
			return c.report(w, findings)
		}
		run.FS, run.Now = w.FS(), clock.now()
		run.Units, run.Selection, run.Shared = tree.Units, tree.Selection, tree.Shared
		plan, err := run.Plan(cmd.Context())
		if refused := c.report(w, plan.Findings); err != nil || refused != nil {
			return cmp.Or(err, refused)
		}
		if err := plan.Apply(w); err != nil {
			return err
		}
		for _, step := range plan.Steps {
			c.sayf("%s %s", step.Action, w.Display(step.File))
		}
		if len(plan.Steps) == 0 {
			c.sayf("nothing to do")
		}
		return nil
	})
}
