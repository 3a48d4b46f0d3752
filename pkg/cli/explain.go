package cli

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/app"
	"github.com/keelson-fn/keelson/pkg/internal/base/urls"
	"github.com/keelson-fn/keelson/pkg/internal/source"
)

func (c *console) explainCommand() *cobra.Command {
	var explain app.Explain
	var object string
	cmd := &cobra.Command{
		Use:   "explain [PATH]",
		Short: "Say why an environment runs what it does, or what made an object",
		Long: `Explain says what an environment runs, what waits, and the command that would
release each version. With --object it says which files, values and patches made
that object. It writes nothing. A flag may be left out where only one value makes sense.`,
		Example: `  keelson explain --env prod
  keelson explain apps/shop --env prod --object Deployment/web`,
	}
	clock := nowFlag(cmd)
	targetFlags(cmd, &explain.Target)
	nameFlag(cmd, &explain.Config, "config", "the config `NAME`, where PATH has several", app.ConfigName)
	nameFlag(cmd, &explain.Environment, "env", "the environment `NAME`", (*api.DeliveryConfig).EnvironmentNames)
	nameFlag(cmd, &explain.Account, "account", "the account `NAME`", app.AccountNames)
	oneValueFlag(cmd, &object, "object", "the object to trace, as `KIND/[NAMESPACE/]NAME`")
	return onPath(cmd, func(cmd *cobra.Command, w *source.Workspace) error {
		explain.AllowExec, explain.Now = c.allowExec, clock.now()
		explain.Path, explain.Flags = pathIn(cmd.Flags().Args()), flagsToRepeat(explain.Target, clock)
		if cmd.Flag("object").Changed {
			explain.Object = &object
		}
		text, findings, err := explain.Run(cmd.Context(), w)
		if text != "" {
			fmt.Fprint(c.stdout, text)
		}
		return c.report(w, findings, err)
	})
}

// flagsToRepeat returns the flags without which a command that explain prints would decide otherwise.
func flagsToRepeat(target app.Target, clock *clock) (flags []string) {
	if repo := target.Repo; repo != "" {
		// An ordinary user name stays, since the printed command needs it.
		if urls.HasCredential(repo) || strings.Contains(repo, "?") {
			repo = urls.Redact(repo)
		}
		flags = append(flags, "--repo", repo)
	}
	if target.Branch != "" {
		flags = append(flags, "--branch", target.Branch)
	}
	if !clock.fixed.IsZero() {
		flags = append(flags, "--now", clock.fixed.Format(time.RFC3339))
	}
	return flags
}
