package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/escape"
	"github.com/keelson-fn/keelson/pkg/internal/base/exit"
	"github.com/keelson-fn/keelson/pkg/internal/engine"
	"github.com/keelson-fn/keelson/pkg/internal/output"
	"github.com/keelson-fn/keelson/pkg/internal/report/review"
	"github.com/keelson-fn/keelson/pkg/internal/source"
)

type checkFlags struct {
	renderFlags
	target          targetFlags
	out             string
	preview, strict bool
}

func (c *console) checkCommand() *cobra.Command {
	var flags checkFlags
	cmd := &cobra.Command{
		Use:   "check [PATH]",
		Short: "Validate configs, and compare them with an output",
		Long: `Check renders without writing. Given an output, it prints how that differs from
a fresh render, and exits with 1 if it does. The output is --out or --repo; with
--branch or --preview alone, it is the Platform's repository.`,
		Example: `  keelson check --strict
  keelson check --out ../fleet
  keelson check --repo git@github.com:acme/fleet --preview --format markdown`,
	}
	flags.register(cmd)
	flags.target.register(cmd)
	cmd.Flags().StringVar(&flags.out, "out", "", "compare with the tree in `DIR`")
	cmd.Flags().BoolVar(&flags.preview, "preview", false, "show the difference, but do not fail on it")
	cmd.Flags().BoolVar(&flags.strict, "strict", false, "fail on warnings")
	format := choiceFlag(cmd, "format", "a diff; GitHub Actions annotations; or a summary for a pull request", "text", "github", "markdown")
	return onPath(cmd, func(cmd *cobra.Command, w *source.Workspace) error {
		plan, against, err := flags.check(cmd.Context(), w, flags.options(c.chain(w.Folder)))
		if err != nil {
			return err
		}
		refused := c.report(w, plan.Findings)
		if against == "" || refused != nil {
			plan.Changes, plan.Moves = nil, nil
		}
		r := review.Review{Plan: plan, Compared: against != "", Preview: flags.preview, Path: func(file string) string { return inRepository(w, file) }}
		switch format.value {
		case "github":
			fmt.Fprint(c.stdout, r.GitHub())
		case "markdown":
			fmt.Fprint(c.stdout, r.Markdown())
		default:
			fmt.Fprint(c.stdout, escape.Lines(output.Diff(plan.Changes)))
		}
		switch {
		case refused != nil:
			return refused
		case against == "":
			c.sayf("valid: %s", count(len(plan.Objects()), "object"))
		default:
			c.sayf("%s: %s", against, summarise(plan.Changes))
		}
		switch {
		case flags.strict && plan.Findings.Has(api.Warning):
			return errors.New("--strict fails on the warnings above")
		case len(plan.Changes) > 0 && !flags.preview:
			return exitCode(exit.Difference)
		}
		return nil
	})
}

// check renders, and names the output that it compared with, if any.
func (f *checkFlags) check(ctx context.Context, w *source.Workspace, options engine.Render) (plan *output.Plan, against string, err error) {
	if f.out != "" && f.target.Repo+f.target.Branch != "" {
		return nil, "", errors.New("compare with either --out or --repo and --branch")
	}
	if options.Previous, err = readOutput(f.out); err != nil {
		return nil, "", err
	}
	named, byPlatform := f.target.Repo+f.target.Branch != "", f.preview && f.out == ""
	if options.Tree, err = f.target.readTree(ctx, w, f.out, options.Early(ctx, !named && !byPlatform)); err != nil {
		return nil, "", err
	}
	against = f.out
	if platform := options.Tree.Shared.Platform; (named || byPlatform && platform.Output.Repo != "") && !options.Tree.Findings.Has(api.Error) {
		fetched, err := f.target.Fetch(ctx, platform, w)
		if err == nil {
			options.Previous, err = fetched.Previous()
		}
		if err != nil {
			return nil, "", err
		}
		against = fetched.Branch
	}
	if _, err = options.UpdateLocks(ctx); err == nil {
		plan, err = options.Check(ctx)
	}
	return plan, against, err
}

// inRepository returns a file of the tree as a git host names it.
func inRepository(w *source.Workspace, file string) string {
	if top, ok := source.GitRoot(w.Folder); ok {
		if within, err := filepath.Rel(top, filepath.Join(w.Folder, file)); err == nil {
			return filepath.ToSlash(within)
		}
	}
	return filepath.ToSlash(w.Display(file))
}
