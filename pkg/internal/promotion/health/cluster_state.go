// Package health reads from a cluster how the versions in a lock are doing.
//
// [Read] fetches a [ClusterState] with a few list calls, and [ClusterState.Assess]
// compares it with an [Expectation], which comes from a render. [Observer] does both
// for every account of a config, and records the results in a round of promotion.
package health

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/keelson-fn/keelson/pkg/internal/base/fluxapi"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/remote/cluster"
)

// Lister lists one resource across all namespaces.
type Lister interface {
	List(ctx context.Context, apiVersion, resource, labelSelector string) ([]json.RawMessage, error)
}

// ClusterState holds the Flux objects and the Jobs of checks that one cluster had when it was read.
type ClusterState struct {
	kustomizations, jobs map[Key]*object
	// repositories and helmReleases are nil if the cluster lacks the resource, or forbids listing it.
	repositories, helmReleases map[Key]*object
	// owned has the nested Flux objects, by the Kustomization that applied them.
	owned map[Key][]ownedObject
}

type ownedObject struct {
	kind string
	*object
}

// Read lists the Flux objects, and the Jobs of checks.
func Read(ctx context.Context, from Lister) (*ClusterState, error) {
	s := &ClusterState{owned: map[Key][]ownedObject{}}
	for _, list := range []struct {
		into                                 *map[Key]*object
		apiVersion, resource, kind, selector string
		optional                             bool
	}{
		// Jobs are listed first, so that the Kustomizations that a verdict rests on are at least as recent.
		{&s.jobs, "batch/v1", "jobs", "", kube.LabelVerifyEnvironment, false},
		{&s.kustomizations, fluxapi.KustomizeVersion, "kustomizations", "Kustomization", "", false},
		{&s.repositories, fluxapi.SourceVersion, "gitrepositories", "GitRepository", "", true},
		{&s.helmReleases, fluxapi.HelmVersion, "helmreleases", "HelmRelease", kube.LabelOwnerName, true},
	} {
		items, err := from.List(ctx, list.apiVersion, list.resource, list.selector)
		if list.optional && (errors.Is(err, cluster.ErrForbidden) || errors.Is(err, cluster.ErrNotServed)) {
			continue
		}
		if err != nil {
			return nil, err
		}
		if *list.into, err = decodeByKey(items); err != nil {
			return nil, fmt.Errorf("reading the %s: %w", list.resource, err)
		}
		for _, o := range *list.into {
			if list.kind != "" && o.owner() != o.key() {
				s.owned[o.owner()] = append(s.owned[o.owner()], ownedObject{list.kind, o})
			}
		}
	}
	return s, nil
}

// owner returns the Kustomization that applied the object, or the zero Key.
func (o *object) owner() Key {
	return Key{o.Metadata.Labels[kube.LabelOwnerNamespace], o.Metadata.Labels[kube.LabelOwnerName]}
}

// Serves reports whether any of Keelson's Kustomizations in the cluster is for the account.
func (s *ClusterState) Serves(account string) bool {
	for _, ks := range s.kustomizations {
		if r, ok := ks.record(); ok && r.Place.Account == account {
			return true
		}
	}
	return false
}
