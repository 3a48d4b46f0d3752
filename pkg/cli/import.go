package cli

import (
	"path"

	"github.com/spf13/cobra"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/app"
	"github.com/keelson-fn/keelson/pkg/internal/source"
)

func (c *console) importCommand() *cobra.Command {
	fiaas := app.ImportFIAAS{Account: "dev"}
	cmd := onPath(&cobra.Command{
		Use:   "import PATH",
		Short: "Rewrite Keel configs and plugins as KRM, or make a config of a fiaas.yml",
		Long: `Import wraps each bare Keel delivery config as a DeliveryConfig, in place and with
its comments, and adds a Kptfile if the source tree has none. It packs each plugin's
folder into its plugin.yaml, with copies of the other files that the plugin reads; run
it again when those change. Only kpt needs this: the other commands read Keel's files
and plugins as they are.

Given a fiaas.yml with --name and --image, it writes a delivery.yaml beside it.`,
		Example: `  keelson import .
  kpt fn render --allow-exec
  keelson import fiaas.yml --name shop --image ghcr.io/acme/shop`,
	}, func(_ *cobra.Command, w *source.Workspace) error {
		if !fiaas.IsMeant(w) {
			return c.importKeel(w)
		}
		written, err := fiaas.Run(w)
		if err == nil {
			c.sayf("wrote %s, which takes the place of %s; add your environments there, then run: keelson update", w.Display(written.To), w.Display(written.From))
		}
		return err
	})
	oneValueFlag(cmd, &fiaas.Name, "name", "the `NAME` of a fiaas.yml's application")
	oneValueFlag(cmd, &fiaas.Image, "image", "its image's `REPO`, without a tag")
	oneValueFlag(cmd, &fiaas.Account, "account", "the cluster of its first environment, by `NAME`")
	return cmd
}

func (c *console) importKeel(w *source.Workspace) error {
	imported, err := app.ImportKeel(w)
	err = c.report(w, imported.Findings, err)
	for _, change := range imported.Plugins {
		c.sayf("packed the plugin %s into %s, and moved %s there", change.Name, w.Display(api.PluginFile(change.Name)), count(len(change.Remove), "YAML file"))
	}
	for _, config := range imported.Configs {
		c.sayf("rewrote %s as a DeliveryConfig in %s", w.Display(config.From), path.Base(config.To))
	}
	if imported.AllWereKRM {
		c.sayf("every config is KRM already")
	}
	if imported.AddedKptfile {
		c.sayf("added %s; list any YAML that is not KRM in .krmignore, then run: kpt fn render --allow-exec", w.Display("Kptfile"))
	}
	return err
}
