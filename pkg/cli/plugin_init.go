package cli

import (
	"github.com/spf13/cobra"

	"github.com/keelson-fn/keelson/pkg/internal/app"
	"github.com/keelson-fn/keelson/pkg/internal/source"
)

func (c *console) pluginInitCommand() *cobra.Command {
	var run app.InitPlugins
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
	clock := nowFlag(cmd)
	targetFlags(cmd, &run.Target)
	cmd.Flags().StringSliceVar(&run.Recipients, "recipient", nil, "encrypt to the public `AGE_KEY`; may be repeated (default: those of the accounts)")
	cmd.Flags().BoolVar(&run.Renew, "renew", false, "replace the keys and certificates that init has made")
	return onPath(cmd, func(cmd *cobra.Command, w *source.Workspace) error {
		run.Now = clock.now()
		steps, findings, err := run.Run(cmd.Context(), w)
		if err := c.report(w, findings, err); err != nil {
			return err
		}
		for _, step := range steps {
			c.sayf("%s %s", step.Action, w.Display(step.File))
		}
		if len(steps) == 0 {
			c.sayf("nothing to do")
		}
		return nil
	})
}
