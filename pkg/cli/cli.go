// Package cli is the keelson command: its flags, and its printing. The work is in pkg/internal/app.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/keelson-fn/keelson/pkg/internal/base/escape"
	"github.com/keelson-fn/keelson/pkg/internal/base/exit"
	"github.com/keelson-fn/keelson/pkg/internal/base/gc"
	"github.com/keelson-fn/keelson/pkg/internal/base/urls"
)

// Main runs the command with the arguments after the program's name, and
// returns its exit code.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	gc.Delay()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	// Most commands print without looking at the result, so one check at the end serves them all.
	data := &checkedWriter{Writer: stdout}
	c := &console{stdin: stdin, stdout: data, stderr: stderr}
	root := c.root()
	root.SetArgs(append([]string{}, args...)) // for nil, cobra would read the process's own
	root.SetIn(stdin)
	root.SetOut(data)
	root.SetErr(stderr)
	err := root.ExecuteContext(ctx)
	code := c.exitCodeOf(err)
	if data.err != nil && !errors.Is(err, data.err) {
		return max(code, c.exitCodeOf(fmt.Errorf("the result could not be printed: %w", data.err)))
	}
	return code
}

// exitCodeOf returns the exit code for the result of a command, and prints an error that has not been printed.
func (c *console) exitCodeOf(err error) int {
	if err == nil {
		return exit.Done
	}
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	if !errors.Is(err, exit.ErrReported) {
		fmt.Fprintln(c.stderr, "error:", escape.Lines(urls.RedactText(err.Error())))
	}
	return exit.Code(err)
}

// exitCode ends a command that has already said why.
type exitCode int

func (e exitCode) Error() string { return fmt.Sprintf("exit code %d", int(e)) }

func (c *console) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "keelson",
		Short: "Managed delivery for Kubernetes and Flux, without a control plane",
		Long: `Keelson turns a delivery config and its lock into manifests with pinned images,
for Flux to apply. PATH is a config or a folder of them; the default is ".".

Exit codes: 0 done; 1 check found a difference; 2 bad input or usage, or a guard
refused; 3 a registry, git remote or cluster failed.`,
		Example: `  keelson init --image ghcr.io/acme/shop
  keelson update
  keelson render --out ../fleet`,
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.PersistentFlags().BoolVar(&c.allowExec, "allow-exec", false, "run other people's exec functions in the Kptfile's pipeline")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	root.AddCommand(
		c.initCommand(), c.renderCommand(), c.checkCommand(), c.updateCommand(), c.statusCommand(), c.explainCommand(),
		c.publishCommand(), c.observeCommand(), c.reconcileCommand(),
		c.syncCommand(), c.pluginCommand(), c.importCommand(), c.sealCommand(), c.fnCommand(), c.schemaCommand(), c.versionCommand())
	root.AddCommand(c.decideCommands()...)
	return root
}
