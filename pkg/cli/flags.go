package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/source"
)

// onPath makes a command take an optional PATH, and hands it that workspace.
func onPath(cmd *cobra.Command, run func(*cobra.Command, *source.Workspace) error) *cobra.Command {
	cmd.Args = onePath
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := refuseEmptyFlags(cmd); err != nil {
			return err
		}
		w, err := source.OpenWorkspace(pathIn(args))
		if err != nil {
			return err
		}
		defer w.Close()
		return run(cmd, w)
	}
	return cmd
}

func onePath(cmd *cobra.Command, args []string) error {
	if len(args) > 1 {
		return fmt.Errorf("%s takes one PATH, not %d; give a folder that holds them all", cmd.CommandPath(), len(args))
	}
	return nil
}

// refuseEmptyFlags keeps an unset variable in a CI job from widening what a command means.
func refuseEmptyFlags(cmd *cobra.Command) error {
	for _, name := range []string{"config", "env", "account", "artifact", "version", "out", "repo", "branch", "base", "shard", "source-branch", "from"} {
		if flag := cmd.Flag(name); flag != nil && flag.Changed && flag.Value.String() == "" {
			return fmt.Errorf("--%s is empty; give it a value, or leave it out", name)
		}
	}
	return nil
}

func pathIn(args []string) string {
	if len(args) == 0 {
		return "."
	}
	return args[0]
}

// clock is the value of --now.
type clock struct{ fixed time.Time }

func (c *clock) register(cmd *cobra.Command) {
	cmd.Flags().Var(c, "now", "decide as of this time, in RFC 3339")
}

func (c *clock) now() time.Time {
	if c.fixed.IsZero() {
		return time.Now()
	}
	return c.fixed
}

func (c *clock) String() string { return "" }
func (c *clock) Type() string   { return "TIME" }

func (c *clock) Set(text string) error {
	if c.fixed.UnmarshalText([]byte(text)) != nil {
		return errors.New("write it like 2026-12-24T17:00:00Z")
	}
	return nil
}

// nameFlag adds a flag that the shell completes with names from the configs in PATH.
func nameFlag(cmd *cobra.Command, value *string, name, usage string, namesIn func(*api.DeliveryConfig) []string) {
	cmd.Flags().StringVar(value, name, "", usage)
	_ = cmd.RegisterFlagCompletionFunc(name, func(cmd *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		if cmd.Name() == "seal" && len(args) > 0 {
			args = args[1:]
		}
		var names []string
		if w, err := source.OpenWorkspace(pathIn(args)); err == nil {
			defer w.Close()
			for _, u := range w.Read("").Selected() {
				names = append(names, namesIn(u.Config)...)
			}
		}
		slices.Sort(names)
		return slices.Compact(names), cobra.ShellCompDirectiveNoFileComp
	}) // it fails only for a flag that does not exist
}

// choice is the value of a flag that takes one of a few words. The first is the default.
type choice struct {
	value string
	words []string
}

func choiceFlag(cmd *cobra.Command, name, usage string, words ...string) *choice {
	c := &choice{words[0], words}
	cmd.Flags().Var(c, name, usage)
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
	return c
}

func (c *choice) String() string { return c.value }
func (c *choice) Type() string   { return strings.Join(c.words, "|") }

func (c *choice) Set(text string) error {
	if !slices.Contains(c.words, text) {
		return errors.New(names.Suggest(text, c.words))
	}
	c.value = text
	return nil
}

func configName(c *api.DeliveryConfig) []string { return []string{c.Name} }

func accountNames(c *api.DeliveryConfig) []string {
	var names []string
	for _, e := range c.Environments {
		names = append(names, e.Accounts...)
	}
	return names
}
