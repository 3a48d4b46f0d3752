package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/base/urls"
	"github.com/keelson-fn/keelson/pkg/internal/report/explain"
	"github.com/keelson-fn/keelson/pkg/internal/source"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// explanation is one run of explain.
type explanation struct {
	explain.Question
	clock          clock
	target         targetFlags
	config, object string
}

func (c *console) explainCommand() *cobra.Command {
	var e explanation
	cmd := &cobra.Command{
		Use:   "explain [PATH]",
		Short: "Say why an environment runs what it does, or what made an object",
		Long: `Explain says what an environment runs, what waits, and the command that would
release each version. With --object it says which files, values and patches made
that object. It writes nothing. A flag may be left out where only one value makes sense.`,
		Example: `  keelson explain --env prod
  keelson explain apps/shop --env prod --object Deployment/web`,
	}
	e.clock.register(cmd)
	e.target.register(cmd)
	nameFlag(cmd, &e.config, "config", "the config `NAME`, where PATH has several", configName)
	nameFlag(cmd, &e.Environment, "env", "the environment `NAME`", (*api.DeliveryConfig).EnvironmentNames)
	nameFlag(cmd, &e.Account, "account", "the account `NAME`", accountNames)
	cmd.Flags().StringVar(&e.object, "object", "", "the object to trace, as `KIND/[NAMESPACE/]NAME`")
	return onPath(cmd, func(cmd *cobra.Command, w *source.Workspace) error {
		tree, err := e.target.readTree(cmd.Context(), w, "", nil)
		if err != nil {
			return err
		}
		if len(tree.Selected()) == 0 {
			tree.ReportEmpty(&tree.Findings)
		}
		units, unknown := e.narrow(tree.Selected())
		if findings := tree.Report(units); findings.Has(api.Error) {
			return c.report(w, findings)
		}
		if unknown != nil {
			return unknown
		}
		e.Now, e.Path, e.Flags, e.Display = e.clock.now(), pathIn(cmd.Flags().Args()), e.carried(), w.Display
		if cmd.Flag("object").Changed {
			return c.explainObject(cmd.Context(), w, tree, units, &e)
		}
		if err := e.settle(units); err != nil {
			return err
		}
		fmt.Fprint(c.stdout, explain.Environment(units[0], e.Question))
		return c.report(w, tree.Report(units))
	})
}

func (c *console) explainObject(ctx context.Context, w *source.Workspace, tree *source.Tree, units []*krm.Unit, e *explanation) error {
	id, err := explain.ParseObject(e.object)
	if err != nil {
		return err
	}
	work, err := c.chain(w.Folder)(tree).Emit(ctx, tree)
	if err != nil || work.Findings.Has(api.Error) {
		return cmp.Or(err, c.report(w, work.Findings))
	}
	units = slices.DeleteFunc(work.Units, func(u *krm.Unit) bool {
		return !slices.ContainsFunc(units, func(asked *krm.Unit) bool { return asked.Config.Name == u.Config.Name })
	})
	// An object that fails validation is one that people ask about.
	text, err := explain.Object(units, id, e.Question)
	fmt.Fprint(c.stdout, text)
	if refused := c.report(w, tree.Report(units)); err == nil {
		return refused
	}
	return err
}

// carried returns the flags without which a printed command would decide otherwise.
func (e *explanation) carried() (flags []string) {
	if repo := e.target.Repo; repo != "" {
		// An ordinary user name stays, since the printed command needs it.
		if urls.HasCredential(repo) || strings.Contains(repo, "?") {
			repo = urls.Redact(repo)
		}
		flags = append(flags, "--repo", repo)
	}
	if e.target.Branch != "" {
		flags = append(flags, "--branch", e.target.Branch)
	}
	if !e.clock.fixed.IsZero() {
		flags = append(flags, "--now", e.clock.fixed.Format(time.RFC3339))
	}
	return flags
}

// narrow returns the units that the flags may mean.
func (e *explanation) narrow(units []*krm.Unit) ([]*krm.Unit, error) {
	for _, flag := range []struct {
		noun, value string
		namesIn     func(*api.DeliveryConfig) []string
	}{
		{"config", e.config, configName},
		{"environment", e.Environment, (*api.DeliveryConfig).EnvironmentNames},
		{"account", e.Account, e.accounts},
	} {
		var fitting []*krm.Unit
		var choices []string
		for _, u := range units {
			own := flag.namesIn(u.Config)
			if choices = append(choices, own...); flag.value == "" || slices.Contains(own, flag.value) {
				fitting = append(fitting, u)
			}
		}
		if len(fitting) == 0 {
			return units, fmt.Errorf("there is no %s %q; %s", flag.noun, flag.value, names.Suggest(flag.value, names.SortedUnique(choices)))
		}
		units = fitting
	}
	return units, nil
}

func (e *explanation) accounts(c *api.DeliveryConfig) []string {
	if environment := c.Environment(e.Environment); environment != nil {
		return environment.Accounts
	}
	return accountNames(c)
}

// settle refuses unless the flags mean one environment of one config.
func (e *explanation) settle(units []*krm.Unit) error {
	var choices []string
	if len(units) > 1 {
		for _, u := range units {
			choices = append(choices, u.Config.Name)
		}
		return fmt.Errorf("say which config with --config; %s", names.Suggest("", choices))
	}
	if e.Environment != "" {
		return nil
	}
	for _, environment := range units[0].Config.Environments {
		if e.Account == "" || slices.Contains(environment.Accounts, e.Account) {
			choices = append(choices, environment.Name)
		}
	}
	if len(choices) != 1 {
		return fmt.Errorf("say which environment with --env; %s", names.Suggest("", choices))
	}
	e.Environment = choices[0]
	return nil
}
