package cli

import (
	"github.com/spf13/cobra"

	"github.com/keelson-fn/keelson/pkg/internal/app"
)

func (c *console) updateCommand() *cobra.Command {
	update := app.Update{Progress: c.showProgress}
	cmd := &cobra.Command{
		Use:   "update [PATH]",
		Short: "Look for new versions, and promote those that pass their gates",
		Long: `Update asks registries and git remotes for each artifact's best version, promotes
what has passed its gates, and writes the lock beside each config. A config that
has an error, or whose repository fails, keeps its lock as it was.`,
		Example: `  keelson update
  keelson update apps/shop --dry-run`,
	}
	lockFlags(cmd, &update.LockOptions)
	cmd.Flags().BoolVar(&update.Offline, "offline", false, "only promote the versions that the locks know")
	return c.jobCommand(cmd, &update.RenderOptions, &update)
}

func (c *console) observeCommand() *cobra.Command {
	var observe app.Observe
	cmd := &cobra.Command{
		Use:   "observe [PATH]",
		Short: "Read health from the clusters into the locks",
		Long: `Observe lists Flux's Kustomizations and the Jobs of checks in each account, and
records a verdict where one has changed. The next update acts on it.

An account is read through the kubeconfig's context of its name, or the one that
the Platform gives it. In a pod, the pod's own cluster needs no kubeconfig.`,
		Example: `  keelson observe && keelson update`,
	}
	lockFlags(cmd, &observe.LockOptions)
	kubeconfigFlag(cmd, &observe.Kubeconfig)
	return c.jobCommand(cmd, &observe.RenderOptions, &observe)
}
