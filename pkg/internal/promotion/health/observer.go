package health

import (
	"cmp"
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

	byContext  concurrency.Memo[string, *ClusterState]
	ownCluster concurrency.Memo[struct{}, *ClusterState] // the cluster of the pod that this process runs in
}

// Observe records in the round what the clusters show of an emitted unit, and returns an
// event for each result that has changed. expected is by environment, then by account.
// A cluster that cannot be read is recorded as blocked, and is an error among the
// unit's findings. Observe itself returns an error only if ctx has ended.
func (o *Observer) Observe(ctx context.Context, emitted *krm.Unit, expected map[string]map[string]*Expectation, round *promotion.Round) ([]event.Event, error) {
	type result struct {
		state *ClusterState
		err   error
	}
	var events []event.Event
	for _, environment := range emitted.Config.Environments {
		accounts := slices.Sorted(maps.Keys(expected[environment.Name]))
		results := concurrency.MapN(concurrency.NetworkWorkers, accounts, func(account string) result {
			state, err := o.readAccount(ctx, emitted.Shared.Platform, account)
			return result{state, err}
		})
		statuses := map[string]promotion.AccountStatus{}
		for i, r := range results {
			switch account := accounts[i]; {
			case ctx.Err() != nil:
				return nil, ctx.Err() // being stopped says nothing about a cluster
			case r.err != nil:
				statuses[account] = Unreachable(r.err)
				emitted.Errorf(api.Origin{}, "account %s: %v", account, r.err)
			case r.state == nil:
				statuses[account] = promotion.AccountStatus{}
				emitted.Warnf(api.Origin{}, "account %s is not observed: the kubeconfig has no context for it, and this pod's cluster has none of its Kustomizations", account)
			default:
				statuses[account] = r.state.Assess(expected[environment.Name][account])
			}
		}
		if len(statuses) > 0 {
			events = append(events, round.Observe(environment.Name, statuses)...)
		}
	}
	return events, nil
}

// readAccount returns the state of an account's cluster. It returns nil and no error if this
// process runs in a pod of another cluster, and so leaves the account to a runner in its own.
func (o *Observer) readAccount(ctx context.Context, platform *api.Platform, account string) (*ClusterState, error) {
	kubeContext := cmp.Or(platform.Accounts[account].Context, account)
	return o.byContext.Do(ctx, kubeContext, func() (*ClusterState, error) {
		client, err := cluster.Connect(o.Kubeconfig, kubeContext)
		if err != nil {
			return nil, err
		}
		if !client.InCluster {
			return Read(ctx, client)
		}
		state, err := o.ownCluster.Do(ctx, struct{}{}, func() (*ClusterState, error) { return Read(ctx, client) })
		if err != nil || !state.Serves(account) {
			return nil, err
		}
		return state, nil
	})
}
