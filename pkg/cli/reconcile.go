package cli

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/spf13/cobra"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/fn/resolve"
	"github.com/keelson-fn/keelson/pkg/internal/app"
	"github.com/keelson-fn/keelson/pkg/internal/base/escape"
	"github.com/keelson-fn/keelson/pkg/internal/base/exit"
	"github.com/keelson-fn/keelson/pkg/internal/base/urls"
	"github.com/keelson-fn/keelson/pkg/internal/engine"
	"github.com/keelson-fn/keelson/pkg/internal/remote/git"
	"github.com/keelson-fn/keelson/pkg/internal/report"
	"github.com/keelson-fn/keelson/pkg/internal/source"
	"github.com/keelson-fn/keelson/pkg/krm"
)

type reconcileFlags struct {
	clock
	source            sourceFlags
	target            targetFlags
	render            renderFlags
	shard, kubeconfig string
	every             string
	noObserve, force  bool
}

func (c *console) reconcileCommand() *cobra.Command {
	var flags reconcileFlags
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
	flags.register(cmd)
	flags.source.register(cmd, "the source repository's `URL`")
	flags.target.register(cmd)
	flags.render.registerRemovals(cmd)
	kubeconfigFlag(cmd, &flags.kubeconfig)
	forceFlag(cmd, &flags.force)
	cmd.Flags().StringVar(&flags.shard, "shard", "", "take only shard `I/N` of the configs; I counts from 0")
	cmd.Flags().StringVar(&flags.every, "every", "", "go on until stopped, waiting `DURATION` between cycles")
	cmd.Flags().BoolVar(&flags.noObserve, "no-observe", false, "read no cluster; verdicts then come from keelson record")
	format := choiceFlag(cmd, "log-format", "how to write the log", "json", "text")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		job, err := flags.job(cmd.Context(), pathIn(args), c.chain(""))
		var every api.Duration
		if cmd.Flags().Changed("every") && (every.UnmarshalText([]byte(flags.every)) != nil || every <= 0) {
			// Also Go's finer units, which a config has no use for.
			fine, errFine := time.ParseDuration(flags.every)
			if every = api.Duration(fine); errFine != nil || fine <= 0 {
				err = errors.New("--every takes a duration above zero, such as 2m")
			}
		}
		if err = cmp.Or(err, refuseEmptyFlags(cmd)); err != nil {
			return err
		}
		var handler slog.Handler = slog.NewJSONHandler(escape.RecordWriter(c.stderr), nil)
		if format.value == "text" {
			handler = slog.NewTextHandler(escape.RecordWriter(c.stderr), nil)
		}
		log := slog.New(handler)
		if flags.shard != "" {
			log = log.With("shard", flags.shard)
		}
		return loop(cmd.Context(), log, job, time.Duration(every))
	}
	return cmd
}

func (f *reconcileFlags) job(ctx context.Context, path string, chain func(*source.Tree) engine.Chain) (app.Job, error) {
	job := app.Job{
		Source: app.Source{URL: f.source.url, Branch: f.source.branch, Path: path},
		Target: f.target.Target, Render: f.render.options(chain), Isolate: true, Force: f.force, Author: author(ctx, ""),
		Change: app.Update{
			Resolver: func(int) (krm.Func, func()) { return resolve.New(), func() {} }, Now: f.now, DespiteFailure: true,
		}.Change,
	}
	if !f.noObserve {
		job.Change = app.Change(app.Observe{Chain: chain, Kubeconfig: f.kubeconfig, Now: f.now}.Change).Then(job.Change)
	}
	if f.source.url == "" {
		return job, errors.New("say with --source URL which repository holds the configs")
	}
	if f.shard != "" {
		var index, total uint64
		if _, err := fmt.Sscanf(f.shard, "%d/%d", &index, &total); err != nil || index >= total || f.shard != fmt.Sprint(index, "/", total) {
			return job, fmt.Errorf("--shard takes I/N with I from 0 to N-1, such as 0/4, not %q", f.shard)
		}
		// Runners of different versions must agree on this.
		job.Only = func(config string) bool {
			sum := sha256.Sum256([]byte(config))
			return binary.BigEndian.Uint64(sum[:])%total == index
		}
	}
	return job, git.CheckURLAndBranch(f.source.url, f.source.branch)
}

// loop runs the job once, or with every above zero until the context ends.
func loop(ctx context.Context, log *slog.Logger, job app.Job, every time.Duration) error {
	said := map[string]bool{}
	for {
		start := time.Now()
		result, err := job.Run(ctx)
		if ctx.Err() != nil && err != nil {
			log.Info("stopped in mid-cycle; the next run completes it")
			if every > 0 {
				return nil
			}
			return exitCode(exit.Outside)
		}
		said = logResult(ctx, log, result, said)
		code := exit.Done
		if err != nil {
			log.Error(urls.RedactText(err.Error()))
		}
		if err = errors.Join(err, result.Err); err != nil {
			code = exit.Code(err)
		} else if result.Findings.Has(api.Error) {
			code = exit.Refused
		}
		log.Info("cycle ended", "exitCode", code, "lockCommit", result.LockCommit, "outputCommit", result.Commit, "took", time.Since(start).Round(time.Millisecond).String())
		if every == 0 {
			return exitCode(code)
		}
		select {
		case <-time.After(every):
		case <-ctx.Done():
			log.Info("stopped")
			return nil
		}
	}
}

// logResult logs news and errors, and of the rest what the cycle before did not
// say. It returns what this one had to say.
func logResult(ctx context.Context, log *slog.Logger, result app.Result, before map[string]bool) map[string]bool {
	said := map[string]bool{}
	levels := map[api.Severity]slog.Level{api.Error: slog.LevelError, api.Warning: slog.LevelWarn, api.Note: slog.LevelInfo}
	for _, f := range report.Sorted(result.Findings) {
		line := report.Line(f)
		if said[line] = true; f.Severity == api.Error || !before[line] {
			log.Log(ctx, levels[f.Severity], line, "event", "finding", "file", f.Origin.File, "line", f.Origin.Line)
		}
	}
	for _, line := range result.News {
		log.Info(line, "event", "change")
	}
	if result.Commit != "" {
		for _, line := range result.Moves() {
			log.Info(line, "event", "published")
		}
	}
	for _, line := range result.Waits {
		if said[line] = true; !before[line] {
			log.Info(line, "event", "waiting")
		}
	}
	return said
}
