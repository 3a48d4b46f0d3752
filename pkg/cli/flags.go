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
		return inWorkspace(args, func(w *source.Workspace) error { return run(cmd, w) })
	}
	return cmd
}

// inWorkspace opens the workspace of the first argument, or of "." if there is none.
func inWorkspace(args []string, run func(*source.Workspace) error) error {
	w, err := source.OpenWorkspace(pathIn(args))
	if err != nil {
		return err
	}
	defer w.Close()
	return run(w)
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
		flag := cmd.Flag(name)
		if flag == nil || !flag.Changed {
			continue
		}
		list, isList := flag.Value.(*nameList)
		if flag.Value.String() == "" || isList && slices.Contains(*list, "") {
			return fmt.Errorf("--%s is empty; give it a value, or leave it out", name)
		}
	}
	return nil
}

// pathIn returns the PATH among the arguments.
func pathIn(args []string) string {
	if len(args) == 0 {
		return "."
	}
	return args[0]
}

// clock is the value of --now.
type clock struct{ fixed time.Time }

func nowFlag(cmd *cobra.Command) *clock {
	c := &clock{}
	cmd.Flags().Var(c, "now", "decide as of this time, in RFC 3339")
	return c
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

// oneValue is the value of a flag that names what a command acts on. An ordinary
// flag would silently take the last of two, and the command would skip the first.
type oneValue struct {
	value *string
	given bool
}

func oneValueFlag(cmd *cobra.Command, value *string, name, usage string) {
	cmd.Flags().Var(&oneValue{value: value}, name, usage)
}

func (v *oneValue) String() string { return *v.value }
func (v *oneValue) Type() string   { return "string" }

func (v *oneValue) Set(text string) error {
	if v.given && text != *v.value {
		return fmt.Errorf("it is already %q, and this command takes only one; run it once for each", *v.value)
	}
	*v.value, v.given = text, true
	return nil
}

// nameList is the value of a flag that may be repeated, or list names with commas.
// Unlike pflag's own lists it keeps an empty name, which refuseEmptyFlags must see.
type nameList []string

func (l *nameList) String() string { return strings.Join(*l, ",") }
func (l *nameList) Type() string   { return "strings" }

func (l *nameList) Set(text string) error {
	*l = append(*l, strings.Split(text, ",")...)
	return nil
}

// namesIn returns some names that a config has, such as those of its environments.
type namesIn func(*api.DeliveryConfig) []string

// nameFlag adds a flag that takes one of the names in the configs.
func nameFlag(cmd *cobra.Command, value *string, name, usage string, choices namesIn) {
	oneValueFlag(cmd, value, name, usage)
	completeWith(cmd, name, choices)
}

// namesFlag adds a flag that takes any number of the names in the configs.
func namesFlag(cmd *cobra.Command, values *[]string, name, usage string, choices namesIn) {
	cmd.Flags().Var((*nameList)(values), name, usage)
	completeWith(cmd, name, choices)
}

// completeWith has the shell complete a flag with names from the configs in PATH.
func completeWith(cmd *cobra.Command, flag string, choices namesIn) {
	_ = cmd.RegisterFlagCompletionFunc(flag, func(cmd *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		if cmd.Name() == "seal" && len(args) > 0 {
			args = args[1:] // its first argument is the credential's name
		}
		var all []string
		_ = inWorkspace(args, func(w *source.Workspace) error { // a wrong PATH has no names
			for _, u := range w.Read("").Selected() {
				all = append(all, choices(u.Config)...)
			}
			return nil
		})
		return names.SortedUnique(all), cobra.ShellCompDirectiveNoFileComp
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
