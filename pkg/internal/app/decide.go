package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/exit"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/model/event"
	"github.com/keelson-fn/keelson/pkg/internal/promotion"
	"github.com/keelson-fn/keelson/pkg/internal/promotion/discover"
	"github.com/keelson-fn/keelson/pkg/internal/source"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// Decide is the commands in which a person decides on one config: approve, pin, rollback and the like.
// Each changes that config's lock, and then promotes.
type Decide struct {
	LockOptions
	// Apply makes the decision. It is a method of promotion.Round, such as Approve.
	Apply func(*promotion.Round, promotion.Command) (event.Decision, error)
	// LooksUp is set if the version may be one that the lock does not know yet, as for pin.
	LooksUp bool
	// Config may be "" where only one config fits the Command.
	Config string
	// Command needs no By: Run finds out who runs it.
	Command promotion.Command
}

// maxReason is a limit since the lock keeps a reason for as long as its decision.
const maxReason = 1000

// Run makes the decision in a workspace.
func (d Decide) Run(ctx context.Context, w *source.Workspace) (Result, error) {
	if len([]rune(d.Command.Reason)) > maxReason {
		return Result{}, fmt.Errorf("the reason is longer than %d characters; shorten it, or link to the details", maxReason)
	}
	d.Command.Reason = strings.ToValidUTF8(d.Command.Reason, "?")
	d.Command.By = actorName(ctx, w.Folder)
	return d.runChange(ctx, w, job{change: d.change})
}

func (d Decide) change(ctx context.Context, tree *source.Tree) Changes {
	units, err := d.chooseConfig(tree.Selected())
	if findings := tree.Report(units); findings.Has(api.Error) {
		return Changes{Findings: findings}
	}
	if err != nil {
		return Changes{Err: err}
	}
	u := units[0]
	// The rest of the job renders and stores only this config, so no other can stand in its way.
	tree.Only = func(config string) bool { return config == u.Config.Name }

	round := promotion.Begin(u.Config, u.Lock, d.Now())
	if d.LooksUp {
		if round, err = d.lookUp(ctx, u, round); err != nil {
			return Changes{Err: err}
		}
	}
	decision, err := d.Apply(round, d.Command)
	if err != nil {
		return Changes{Err: err}
	}
	changes := Changes{Events: []event.Event{decision}}
	changes.take(u, round.Finish())
	return changes
}

// chooseConfig returns the units that the user may mean, and an error unless that is exactly one.
func (d Decide) chooseConfig(units []*krm.Unit) ([]*krm.Unit, error) {
	if len(units) == 1 && d.Config == "" {
		return units, nil
	}
	var configs, environments []string
	for _, u := range units {
		configs = append(configs, u.Config.Name)
		environments = append(environments, u.Config.EnvironmentNames()...)
	}
	if d.Config != "" {
		if i := slices.Index(configs, d.Config); i >= 0 {
			return units[i : i+1], nil
		}
		return units, fmt.Errorf("there is no config %q; %s", d.Config, names.Suggest(d.Config, configs))
	}
	environment, reference := d.Command.Environment, d.Command.Artifact
	if environment != "" && !slices.Contains(environments, environment) {
		return units, fmt.Errorf("there is no environment %q; %s", environment, names.Suggest(environment, names.SortedUnique(environments)))
	}
	fitting := slices.DeleteFunc(slices.Clone(units), func(u *krm.Unit) bool {
		lacksEnvironment := environment != "" && u.Config.Environment(environment) == nil
		lacksArtifact := reference != "" && u.Config.Artifact(reference) == nil
		// A config with errors may be the one that is meant, whatever it seems to lack.
		return (lacksEnvironment || lacksArtifact) && !u.Has(api.Error)
	})
	if len(fitting) != 1 {
		return fitting, fmt.Errorf("say which config with --config; %s", names.Suggest("", configs))
	}
	return fitting, nil
}

// lookUp returns a round whose lock knows the command's version, for which it may ask the artifact's repository.
func (d Decide) lookUp(ctx context.Context, u *krm.Unit, round *promotion.Round) (*promotion.Round, error) {
	a, err := round.ArtifactToLookUp(d.Command)
	if a == nil {
		return round, err
	}
	var finder discover.Finder
	platform, lock := u.Shared.Platform, round.Lock()
	_, notInLock := d.Apply(round, d.Command) // this refusal lists the versions that the lock knows
	tag, _, _ := strings.Cut(d.Command.Version, "@")
	listing, err := finder.Tag(ctx, platform, a, tag)
	switch {
	case err != nil:
		return nil, exit.MarkExternal(err)
	case listing.Best == nil:
		return nil, errors.Join(listing.Missing, notInLock)
	case !promotion.MatchesVersion(d.Command.Version, listing.Best.Version):
		return nil, fmt.Errorf("the tag is now %s; pin that, or tag the digest that you mean", listing.Best.Version)
	}
	named := listing.Best.Version
	wasResolved := lock.Artifacts[a.Reference] != nil
	listing.Record(lock, a.Reference)
	if !wasResolved {
		// Otherwise the pinned version would be the best one known, and go everywhere.
		if listing, err = finder.Best(ctx, platform, a); err != nil {
			return nil, exit.MarkExternal(err)
		}
		listing.Record(lock, a.Reference)
	}
	if err := finder.RecordSignatures(ctx, platform, u.Config, lock, named); err != nil {
		return nil, exit.MarkExternal(err)
	}
	return promotion.Begin(u.Config, lock, d.Now()), nil
}
