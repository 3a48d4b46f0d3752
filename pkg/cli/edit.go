package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/app"
	"github.com/keelson-fn/keelson/pkg/internal/base/exit"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/model/event"
	"github.com/keelson-fn/keelson/pkg/internal/promotion"
	"github.com/keelson-fn/keelson/pkg/internal/promotion/discover"
	"github.com/keelson-fn/keelson/pkg/internal/source"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// edit is one run of a command that changes one lock.
type edit struct {
	apply func(*promotion.Round, promotion.Command) (event.Decision, error)
	// looksUp is set if the version may be one that the lock does not know.
	looksUp bool

	lockFlags
	config  string
	request promotion.Command
}

// The lock keeps a reason for as long as its decision.
const maxReason = 1000

func (c *console) editCommand(e *edit, cmd *cobra.Command) *cobra.Command {
	e.register(cmd)
	nameFlag(cmd, &e.config, "config", "the config `NAME`, where PATH has several", configName)
	nameFlag(cmd, &e.request.Environment, "env", "the environment `NAME`", (*api.DeliveryConfig).EnvironmentNames)
	nameFlag(cmd, &e.request.Artifact, "artifact", "the artifact's `REF`, where there are several", (*api.DeliveryConfig).References)
	cmd.Flags().StringVar(&e.request.Version, "version", "", "the version, as `TAG[@DIGEST]`")
	cmd.Flags().StringVar(&e.request.Reason, "reason", "", "why, as `TEXT` for the record")
	return onPath(cmd, func(cmd *cobra.Command, w *source.Workspace) error {
		if len([]rune(e.request.Reason)) > maxReason {
			return fmt.Errorf("the reason is longer than %d characters; shorten it, or link to the details", maxReason)
		}
		e.request.Reason = strings.ToValidUTF8(e.request.Reason, "?")
		e.request.By = app.Actor(cmd.Context(), w.Folder)
		return c.changeLocks(cmd.Context(), w, &e.lockFlags, e.change)
	})
}

func (e *edit) change(ctx context.Context, tree *source.Tree) (result app.Changed) {
	units, err := e.candidates(tree.Selected())
	if result.Findings = tree.Report(units); result.Findings.Has(api.Error) {
		return result
	}
	if err != nil {
		return app.Changed{Err: err}
	}
	u := units[0]
	tree.Only = func(config string) bool { return config == u.Config.Name }
	decision := promotion.Begin(u.Config, u.Lock, e.now())
	if e.looksUp {
		if decision, err = e.lookUp(ctx, u, decision); err != nil {
			return app.Changed{Err: err}
		}
	}
	decided, err := e.apply(decision, e.request)
	if err != nil {
		return app.Changed{Err: err}
	}
	said := decided.String()
	if tree.LocksInOutput() {
		// The line goes into a commit message, which nobody writes by hand.
		said += " (" + strings.TrimSpace(event.Attribution(e.request.By, e.request.Reason)) + ")"
	}
	result = app.Changed{News: []string{u.Config.Name + ": " + said}}
	result.Take(u, decision.Finish())
	return result
}

// candidates returns the units that the flags may mean, and an error unless that is one.
func (e *edit) candidates(units []*krm.Unit) ([]*krm.Unit, error) {
	if len(units) == 1 && e.config == "" {
		return units, nil
	}
	var configs, environments []string
	for _, u := range units {
		configs, environments = append(configs, u.Config.Name), append(environments, u.Config.EnvironmentNames()...)
	}
	if e.config != "" {
		if i := slices.Index(configs, e.config); i >= 0 {
			return units[i : i+1], nil
		}
		return units, fmt.Errorf("there is no config %q; %s", e.config, names.Suggest(e.config, configs))
	}
	r := e.request
	if r.Environment != "" && !slices.Contains(environments, r.Environment) {
		return units, fmt.Errorf("there is no environment %q; %s", r.Environment, names.Suggest(r.Environment, names.SortedUnique(environments)))
	}
	// A config with errors may be the one that is meant.
	fitting := slices.DeleteFunc(slices.Clone(units), func(u *krm.Unit) bool {
		return !u.Has(api.Error) && (r.Environment != "" && u.Config.Environment(r.Environment) == nil || r.Artifact != "" && u.Config.Artifact(r.Artifact) == nil)
	})
	if len(fitting) != 1 {
		return fitting, fmt.Errorf("say which config with --config; %s", names.Suggest("", configs))
	}
	return fitting, nil
}

// lookUp returns a decision whose lock knows the request's version.
func (e *edit) lookUp(ctx context.Context, u *krm.Unit, decision *promotion.Round) (*promotion.Round, error) {
	a, err := decision.Unknown(e.request)
	if a == nil {
		return decision, err
	}
	var finder discover.Finder
	lock := decision.Lock()
	_, inLock := e.apply(decision, e.request) // its refusal lists the versions that the lock knows
	tag, _, _ := strings.Cut(e.request.Version, "@")
	listing, err := finder.Tag(ctx, u.Shared.Platform, a, tag)
	switch {
	case err != nil:
		return nil, exit.MarkOutside(err)
	case listing.Best == nil:
		return nil, errors.Join(listing.Missing, inLock)
	case !promotion.Matches(e.request.Version, listing.Best.Version):
		return nil, fmt.Errorf("the tag is now %s; pin that, or tag the digest that you mean", listing.Best.Version)
	}
	named := listing.Best.Version
	covered := lock.Artifacts[a.Reference] != nil
	listing.Record(lock, a.Reference)
	if !covered {
		// Otherwise the pinned version would be the best one known, and go everywhere.
		if listing, err = finder.Best(ctx, u.Shared.Platform, a); err != nil {
			return nil, exit.MarkOutside(err)
		}
		listing.Record(lock, a.Reference)
	}
	if err := finder.Signatures(ctx, u.Shared.Platform, u.Config, lock, named); err != nil {
		return nil, exit.MarkOutside(err)
	}
	return promotion.Begin(u.Config, lock, e.now()), nil
}
