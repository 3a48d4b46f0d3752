package health

import (
	"context"
	"maps"
	"slices"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/concurrency"
	"github.com/keelson-fn/keelson/pkg/internal/model/event"
	"github.com/keelson-fn/keelson/pkg/internal/promotion"
	"github.com/keelson-fn/keelson/pkg/internal/remote/cluster"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// Observer reads each cluster once, so make a new one for each run. It is safe
// for concurrent use.
type Observer struct {
	// Kubeconfig is a file, or "" for the usual places.
	Kubeconfig string
	clusters   concurrency.Memo[string, reading]
	own        concurrency.Memo[struct{}, *Snapshot]
}

// reading has no snapshot for an account that is another runner's to observe.
type reading struct{ snapshot *Snapshot }

// Observe records what the clusters show of an emitted unit, and returns an event
// for each verdict that has changed. A cluster that fails is recorded too, and
// is an error among the unit's findings.
func (o *Observer) Observe(ctx context.Context, emitted *krm.Unit, expected map[string]map[string]*Expectation, decision *promotion.Round) (events []event.Event, stopped error) {
	for _, environment := range emitted.Config.Environments {
		accounts := slices.Sorted(maps.Keys(expected[environment.Name]))
		sightings := map[string]promotion.Sighting{}
		type result struct {
			reading
			err error
		}
		for i, r := range concurrency.MapN(concurrency.NetworkWorkers, accounts, func(account string) result {
			r, err := o.read(ctx, emitted.Shared.Platform, account)
			return result{r, err}
		}) {
			switch account := accounts[i]; {
			case ctx.Err() != nil:
				return nil, ctx.Err() // being stopped says nothing about a cluster
			case r.err != nil:
				sightings[account] = Unreachable(r.err)
				emitted.Errorf(api.Origin{}, "account %s: %v", account, r.err)
			case r.snapshot == nil:
				sightings[account] = promotion.Sighting{}
				emitted.Warnf(api.Origin{}, "account %s is not observed: the kubeconfig has no context for it, and this pod's cluster has none of its Kustomizations", account)
			default:
				sightings[account] = r.snapshot.Sight(expected[environment.Name][account])
			}
		}
		if len(sightings) > 0 {
			events = append(events, decision.Observe(environment.Name, sightings)...)
		}
	}
	return events, nil
}

func (o *Observer) read(ctx context.Context, platform *api.Platform, account string) (reading, error) {
	name := account
	if given := platform.Accounts[account].Context; given != "" {
		name = given
	}
	return o.clusters.Do(ctx, name, func() (reading, error) {
		client, err := cluster.Connect(o.Kubeconfig, name)
		if err != nil {
			return reading{}, err
		}
		if !client.InCluster {
			snapshot, err := Read(ctx, client)
			return reading{snapshot}, err
		}
		snapshot, err := o.own.Do(ctx, struct{}{}, func() (*Snapshot, error) { return Read(ctx, client) })
		if err != nil || !snapshot.Serves(account) {
			return reading{}, err
		}
		return reading{snapshot}, nil
	})
}
