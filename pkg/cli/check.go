package cli

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/app"
	"github.com/keelson-fn/keelson/pkg/internal/base/escape"
	"github.com/keelson-fn/keelson/pkg/internal/base/exit"
	"github.com/keelson-fn/keelson/pkg/internal/output"
	"github.com/keelson-fn/keelson/pkg/internal/report/review"
	"github.com/keelson-fn/keelson/pkg/internal/source"
)

func (c *console) checkCommand() *cobra.Command {
	var check app.Check
	var preview, strict bool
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
	selectionFlags(cmd, &check.RenderOptions)
	targetFlags(cmd, &check.Target)
	cmd.Flags().StringVar(&check.Folder, "out", "", "compare with the tree in `DIR`")
	cmd.Flags().BoolVar(&preview, "preview", false, "show the difference, but do not fail on it")
	cmd.Flags().BoolVar(&strict, "strict", false, "fail on warnings")
	format := choiceFlag(cmd, "format", "a diff; GitHub Actions annotations; or a summary for a pull request", "text", "github", "markdown")
	return onPath(cmd, func(cmd *cobra.Command, w *source.Workspace) error {
		check.AllowExec, check.UsePlatformOutput = c.allowExec, preview
		checked, err := check.Run(cmd.Context(), w)
		if err != nil {
			return err
		}
		plan, against := checked.Plan, checked.ComparedWith
		refused := c.report(w, plan.Findings, nil)
		r := review.Review{Plan: plan, Compared: against != "", DifferenceExpected: preview, Path: func(file string) string { return inRepository(w, file) }}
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
		case strict && plan.Findings.Has(api.Warning):
			return errors.New("--strict fails on the warnings above")
		case len(plan.Changes) > 0 && !preview:
			return exitCode(exit.Difference)
		}
		return nil
	})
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
