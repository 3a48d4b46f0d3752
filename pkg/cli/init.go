package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/keelson-fn/keelson/pkg/internal/app"
	"github.com/keelson-fn/keelson/pkg/internal/app/scaffold"
	"github.com/keelson-fn/keelson/pkg/internal/model/finding"
	"github.com/keelson-fn/keelson/pkg/internal/source"
)

func (c *console) initCommand() *cobra.Command {
	var options scaffold.Options
	cmd := &cobra.Command{
		Use:   "init [PATH]",
		Short: "Write a first config, from an image or from existing manifests",
		Long: `Init writes a config with dev and a gated prod into PATH, adds a Platform and a
Kptfile if the source tree has none, and prints the next commands. It overwrites
nothing, and asks no registry.

With --from it copies existing manifests, and turns their images into artifacts.
Those that --image names follow new releases; the others stay at their tags.`,
		Example: `  keelson init shop --image ghcr.io/acme/shop
  keelson init delivery --from k8s --image ghcr.io/acme/shop`,
		Args: onePath,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := refuseEmptyFlags(cmd); err != nil {
				return err
			}
			options.Path = pathIn(args)
			plan, err := app.Init{Options: options, AllowExec: c.allowExec}.Run(cmd.Context())
			if plan != nil {
				for _, f := range finding.Sorted(plan.Findings) {
					fmt.Fprintln(c.stderr, finding.Line(f))
				}
			}
			if err != nil {
				return err
			}
			for _, file := range plan.Files {
				c.sayf("wrote %s", source.Display(file.Path))
			}
			for _, step := range plan.Next() {
				fmt.Fprintf(c.stderr, "\n%s\n", step.Purpose)
				for _, command := range step.Commands {
					c.sayf("  %s", command)
				}
			}
			return nil
		},
	}
	cmd.Flags().StringArrayVar(&options.Images, "image", nil, "your image's `REPO`; a tag shows what its releases look like. With --from, it may be repeated")
	cmd.Flags().StringVar(&options.From, "from", "", "copy the manifests in `DIR`, or in one file")
	cmd.Flags().StringVar(&options.Name, "name", "", "the config's `NAME`; by default the image's, else the first workload's")
	cmd.Flags().StringVar(&options.Repo, "repo", "", "the `URL` of the repository that Flux reads, for a new Platform")
	return cmd
}
