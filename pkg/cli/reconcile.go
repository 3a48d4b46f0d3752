package cli

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/app"
)

func (c *console) reconcileCommand() *cobra.Command {
	var reconcile app.Reconcile
	var shard, every string
	cmd := &cobra.Command{
		Use:   "reconcile [PATH] --source URL",
		Short: "Run the whole cycle: observe, update, push the locks, publish",
		Long: `Reconcile needs no checkout: PATH is a path in the source repository. A config that
does not render keeps its lock and its output, and sets the exit code, while the
others proceed. The next run completes whatever a crash left undone.`,
		Example: `  keelson reconcile --source git@github.com:acme/apps --repo git@github.com:acme/fleet
  keelson reconcile --source https://github.com/acme/apps --shard 0/4 --every 2m`,
		Args: cobra.MaximumNArgs(1),
	}
	reconcile.Now = nowFlag(cmd).now
	sourceFlags(cmd, &reconcile.Source, "the source repository's `URL`")
	targetFlags(cmd, &reconcile.Target)
	allowRemovalFlag(cmd, &reconcile.RenderOptions)
	kubeconfigFlag(cmd, &reconcile.Kubeconfig)
	forceFlag(cmd, &reconcile.Force)
	cmd.Flags().StringVar(&shard, "shard", "", "take only shard `I/N` of the configs; I counts from 0")
	cmd.Flags().StringVar(&every, "every", "", "go on until stopped, waiting `DURATION` between cycles")
	cmd.Flags().BoolVar(&reconcile.NoObserve, "no-observe", false, "read no cluster; verdicts then come from keelson record")
	format := choiceFlag(cmd, "log-format", "how to write the log", "json", "text")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if cmd.Flags().Changed("every") {
			if reconcile.Every, err = parsePause(every); err != nil {
				return err
			}
		}
		if err := refuseEmptyFlags(cmd); err != nil {
			return err
		}
		if reconcile.Shard, err = parseShard(shard); err != nil {
			return err
		}
		reconcile.Path, reconcile.AllowExec = pathIn(args), c.allowExec

		log := newCycleLog(c.stderr, format.value, shard)
		last, err := reconcile.Run(cmd.Context(), log.write)
		if err != nil {
			return err
		}
		if reconcile.Every == 0 {
			return exitCode(last.ExitCode())
		}
		// A signal is how such a runner is meant to end.
		if !last.Interrupted {
			log.Info("stopped")
		}
		return nil
	}
	return cmd
}

// parsePause takes a duration as a config has it, or in Go's finer units.
func parsePause(text string) (time.Duration, error) {
	var asInConfig api.Duration
	if asInConfig.UnmarshalText([]byte(text)) == nil && asInConfig > 0 {
		return time.Duration(asInConfig), nil
	}
	if pause, err := time.ParseDuration(text); err == nil && pause > 0 {
		return pause, nil
	}
	return 0, errors.New("--every takes a duration above zero, such as 2m")
}

func parseShard(text string) (shard app.Shard, err error) {
	if text == "" {
		return shard, nil
	}
	_, err = fmt.Sscanf(text, "%d/%d", &shard.Index, &shard.Total)
	if err != nil || shard.Index >= shard.Total || text != fmt.Sprint(shard.Index, "/", shard.Total) {
		return shard, fmt.Errorf("--shard takes I/N with I from 0 to N-1, such as 0/4, not %q", text)
	}
	return shard, nil
}
