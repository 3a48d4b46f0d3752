package cli

import (
	"github.com/spf13/cobra"

	"github.com/keelson-fn/keelson/pkg/fn/resolve"
	"github.com/keelson-fn/keelson/pkg/internal/app"
	"github.com/keelson-fn/keelson/pkg/internal/source"
	"github.com/keelson-fn/keelson/pkg/krm"
)

func (c *console) updateCommand() *cobra.Command {
	flags := lockFlags{isolate: true}
	var offline bool
	cmd := &cobra.Command{
		Use:   "update [PATH]",
		Short: "Look for new versions, and promote those that pass their gates",
		Long: `Update asks registries and git remotes for each artifact's best version, promotes
what has passed its gates, and writes the lock beside each config. A config that
has an error, or whose repository fails, keeps its lock as it was.`,
		Example: `  keelson update
  keelson update apps/shop --dry-run`,
	}
	flags.register(cmd)
	cmd.Flags().BoolVar(&offline, "offline", false, "only promote the versions that the locks know")
	return onPath(cmd, func(cmd *cobra.Command, w *source.Workspace) error {
		update := app.Update{Now: flags.now}
		if !offline {
			update.Resolver = func(units int) (krm.Func, func()) { return c.withProgress(resolve.New(), "resolving", units) }
		}
		return c.changeLocks(cmd.Context(), w, &flags, update.Change)
	})
}

func (c *console) observeCommand() *cobra.Command {
	flags := lockFlags{isolate: true}
	observe := app.Observe{Now: flags.now}
	cmd := &cobra.Command{
		Use:   "observe [PATH]",
		Short: "Read health from the clusters into the locks",
		Long: `Observe lists Flux's Kustomizations and the Jobs of checks in each account, and
records a verdict where one has changed. The next update acts on it.

An account is read through the kubeconfig's context of its name, or the one that
the Platform gives it. In a pod, the pod's own cluster needs no kubeconfig.`,
		Example: `  keelson observe && keelson update`,
	}
	flags.register(cmd)
	kubeconfigFlag(cmd, &observe.Kubeconfig)
	return onPath(cmd, func(cmd *cobra.Command, w *source.Workspace) error {
		observe.Chain = c.chain(w.Folder)
		return c.changeLocks(cmd.Context(), w, &flags, observe.Change)
	})
}

func kubeconfigFlag(cmd *cobra.Command, file *string) {
	cmd.Flags().StringVar(file, "kubeconfig", "", "read the clusters through `FILE` (default: $KUBECONFIG, or ~/.kube/config)")
}
