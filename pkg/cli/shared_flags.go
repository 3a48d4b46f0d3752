package cli

import (
	"github.com/spf13/cobra"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/app"
)

// selectionFlags adds the flags that say what to render.
func selectionFlags(cmd *cobra.Command, options *app.RenderOptions) {
	namesFlag(cmd, &options.Environments, "env", "only the environment `NAME`; may be repeated", (*api.DeliveryConfig).EnvironmentNames)
	namesFlag(cmd, &options.Accounts, "account", "only the account `NAME`; may be repeated", app.AccountNames)
	allowRemovalFlag(cmd, options)
}

func allowRemovalFlag(cmd *cobra.Command, options *app.RenderOptions) {
	cmd.Flags().StringSliceVar(&options.AllowRemoval, "allow-removal", nil, "let `NAME` vanish from the output: CONFIG[/ENV[/ACCOUNT]] or KIND/[NAMESPACE/]NAME")
}

// targetFlags adds the flags that say where the output repository is.
func targetFlags(cmd *cobra.Command, target *app.Target) {
	cmd.Flags().StringVar(&target.Repo, "repo", "", "the output repository's `URL` (default: the Platform's)")
	cmd.Flags().StringVar(&target.Branch, "branch", "", "the `NAME` of its branch (default: the Platform's, or main)")
}

// sourceFlags adds the flags that say where the source repository is.
func sourceFlags(cmd *cobra.Command, remote *app.RemoteSource, usage string) {
	cmd.Flags().StringVar(&remote.URL, "source", "", usage)
	cmd.Flags().StringVar(&remote.Branch, "source-branch", "", "the `NAME` of its branch (default: its default branch)")
}

// lockFlags adds the flags of every command that changes the locks of a working tree.
func lockFlags(cmd *cobra.Command, options *app.LockOptions) {
	options.Now = nowFlag(cmd).now
	cmd.Flags().BoolVar(&options.DryRun, "dry-run", false, "print the manifest diff that would follow, and write nothing")
	targetFlags(cmd, &options.Target)
	sourceFlags(cmd, &options.Source, "with locks in the output, render from the repository at `URL` (default: the clone's origin)")
	allowRemovalFlag(cmd, &options.RenderOptions)
}

func forceFlag(cmd *cobra.Command, force *bool) {
	cmd.Flags().BoolVar(force, "force", false, "publish although a newer source commit has been published")
}

func kubeconfigFlag(cmd *cobra.Command, file *string) {
	cmd.Flags().StringVar(file, "kubeconfig", "", "read the clusters through `FILE` (default: $KUBECONFIG, or ~/.kube/config)")
}
