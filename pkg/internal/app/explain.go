package app

import (
	"context"
	"fmt"
	"slices"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/report/explain"
	"github.com/keelson-fn/keelson/pkg/internal/source"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// Explain is keelson explain.
type Explain struct {
	explain.Question
	// Config may be "" where only one config fits the question.
	Config string
	// Object is the object to trace, as KIND/[NAMESPACE/]NAME, or nil to explain the environment.
	Object *string
	// Target is asked only for locks that are kept in the output.
	Target    Target
	AllowExec bool
}

// Run returns the explanation, which may be of use after an error too.
func (e Explain) Run(ctx context.Context, w *source.Workspace) (string, api.Findings, error) {
	tree, err := readWithLocks(ctx, w, e.Target, "")
	if err != nil {
		return "", nil, err
	}
	checkTree(tree) // only the findings of the configs that are asked about count here
	units, err := e.narrow(tree.Selected())
	if findings := tree.Report(units); findings.Has(api.Error) {
		return "", findings, nil
	}
	if err != nil {
		return "", nil, err
	}
	e.Display = w.Display
	if e.Object != nil {
		return e.explainObject(ctx, w, tree, units)
	}
	if e.Environment, err = e.chooseEnvironment(units); err != nil {
		return "", nil, err
	}
	return explain.Environment(units[0], e.Question), tree.Report(units), nil
}

func (e Explain) explainObject(ctx context.Context, w *source.Workspace, tree *source.Tree, asked []*krm.Unit) (string, api.Findings, error) {
	id, err := explain.ParseObject(*e.Object)
	if err != nil {
		return "", nil, err
	}
	work, err := RenderOptions{AllowExec: e.AllowExec}.render(w.Folder).Chain(tree).Emit(ctx, tree)
	if err != nil || work.Findings.Has(api.Error) {
		return "", work.Findings, err
	}
	emitted := slices.DeleteFunc(slices.Clone(work.Tree.Units()), func(u *krm.Unit) bool {
		return !slices.ContainsFunc(asked, func(other *krm.Unit) bool { return other.Config.Name == u.Config.Name })
	})
	// Errors in these units do not stop the explanation: an object that fails validation is one that people ask about.
	text, err := explain.Object(emitted, id, e.Question)
	return text, tree.Report(emitted), err
}

// narrow returns the units that have the config, the environment and the account that were named.
func (e Explain) narrow(units []*krm.Unit) ([]*krm.Unit, error) {
	for _, filter := range []struct {
		noun, name string
		namesIn    func(*api.DeliveryConfig) []string
	}{
		{"config", e.Config, ConfigName},
		{"environment", e.Environment, (*api.DeliveryConfig).EnvironmentNames},
		{"account", e.Account, e.accounts},
	} {
		var fitting []*krm.Unit
		var choices []string
		for _, u := range units {
			inConfig := filter.namesIn(u.Config)
			choices = append(choices, inConfig...)
			if filter.name == "" || slices.Contains(inConfig, filter.name) {
				fitting = append(fitting, u)
			}
		}
		if len(fitting) == 0 {
			return units, fmt.Errorf("there is no %s %q; %s", filter.noun, filter.name, names.Suggest(filter.name, names.SortedUnique(choices)))
		}
		units = fitting
	}
	return units, nil
}

// accounts returns those of the environment that was named, or else of the whole config.
func (e Explain) accounts(c *api.DeliveryConfig) []string {
	if environment := c.Environment(e.Environment); environment != nil {
		return environment.Accounts
	}
	return AccountNames(c)
}

// chooseEnvironment refuses unless the question means one environment of one config.
func (e Explain) chooseEnvironment(units []*krm.Unit) (string, error) {
	var choices []string
	if len(units) > 1 {
		for _, u := range units {
			choices = append(choices, u.Config.Name)
		}
		return "", fmt.Errorf("say which config with --config; %s", names.Suggest("", choices))
	}
	if e.Environment != "" {
		return e.Environment, nil
	}
	for _, environment := range units[0].Config.Environments {
		if e.Account == "" || slices.Contains(environment.Accounts, e.Account) {
			choices = append(choices, environment.Name)
		}
	}
	if len(choices) != 1 {
		return "", fmt.Errorf("say which environment with --env; %s", names.Suggest("", choices))
	}
	return choices[0], nil
}

// ConfigName returns a config's name as a list, like the other names that a user can choose in it.
func ConfigName(c *api.DeliveryConfig) []string { return []string{c.Name} }

// AccountNames returns the accounts of all of a config's environments. Some may be repeated.
func AccountNames(c *api.DeliveryConfig) []string {
	var accounts []string
	for _, e := range c.Environments {
		accounts = append(accounts, e.Accounts...)
	}
	return accounts
}
