package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/keelson-fn/keelson/pkg/internal/app"
	"github.com/keelson-fn/keelson/pkg/internal/base/escape"
	"github.com/keelson-fn/keelson/pkg/internal/output"
	"github.com/keelson-fn/keelson/pkg/internal/report"
	"github.com/keelson-fn/keelson/pkg/internal/source"
)

// jobUseCase is a use case that changes locks, or pushes the output.
type jobUseCase interface {
	Run(context.Context, *source.Workspace) (app.Result, error)
}

// jobCommand makes a command run a use case, and print what that has done.
// Pass pointers, since the flags are parsed into the use case later.
func (c *console) jobCommand(cmd *cobra.Command, options *app.RenderOptions, useCase jobUseCase) *cobra.Command {
	return onPath(cmd, func(cmd *cobra.Command, w *source.Workspace) error {
		options.AllowExec = c.allowExec
		result, err := useCase.Run(cmd.Context(), w)
		if err != nil {
			return c.report(w, result.Findings, err)
		}
		if result.DryRun && result.Plan != nil {
			fmt.Fprint(c.stdout, escape.Lines(output.Diff(result.Plan.Changes)))
		}
		err = c.report(w, result.Findings, result.Err)
		if result.LocksPartlyWritten {
			c.sayf("some locks were written before another command got in between; keelson status shows them")
		}
		// Lines that go into a commit message are printed as they stand there.
		style := report.Events{OmitConfig: result.SingleConfig && result.Branch == "", Attributed: result.LocksInOutput}
		for _, line := range style.Lines(result.Events, result.Published(), result.Waiting) {
			c.sayf("%s", line)
		}
		c.sayWhatWasStored(result)
		return err
	})
}

func (c *console) sayWhatWasStored(result app.Result) {
	switch {
	case result.DryRun && (result.Plan != nil || result.Branch == ""):
		c.sayf("this was a dry run, and nothing was written")
	case result.Commit != "":
		c.sayf("pushed %.12s to %s", result.Commit, result.Branch)
	case result.Plan != nil:
		c.sayf("%s is up to date", result.Branch)
	case len(result.LockFiles) == 0 && !result.Failed():
		c.sayf("nothing has changed")
	}
}
