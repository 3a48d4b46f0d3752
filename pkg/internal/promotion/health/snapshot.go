// Package health reads from a cluster how the versions in a lock are doing.
//
// [Read] takes a [Snapshot] with a few list calls. [Expect] says what a rendered
// unit should have there, and [Snapshot.Sight] compares the two.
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

// Snapshot is what one cluster showed.
type Snapshot struct {
	kustomizations, jobs map[Key]*object
	// These only explain a failure, and are nil where they may not be read.
	repositories, releases map[Key]*object
	// owned has the nested Flux objects, by the Kustomization that applied them.
	owned map[Key][]nested
}

type nested struct {
	kind string
	*object
}

// Read lists the Flux objects, and the Jobs of checks.
func Read(ctx context.Context, from Lister) (*Snapshot, error) {
	s := &Snapshot{owned: map[Key][]nested{}}
	for _, list := range []struct {
		into                                 *map[Key]*object
		apiVersion, resource, kind, selector string
		optional                             bool
	}{
		// Jobs first: a verdict must not rest on Kustomizations that are older than they.
		{&s.jobs, "batch/v1", "jobs", "", kube.LabelVerifyEnvironment, false},
		{&s.kustomizations, fluxapi.KustomizeVersion, "kustomizations", "Kustomization", "", false},
		{&s.repositories, fluxapi.SourceVersion, "gitrepositories", "GitRepository", "", true},
		{&s.releases, fluxapi.HelmVersion, "helmreleases", "HelmRelease", kube.LabelOwnerName, true},
	} {
		items, err := from.List(ctx, list.apiVersion, list.resource, list.selector)
		if list.optional && (errors.Is(err, cluster.ErrForbidden) || errors.Is(err, cluster.ErrNotServed)) {
			continue
		}
		if err != nil {
			return nil, err
		}
		if *list.into, err = index(items); err != nil {
			return nil, fmt.Errorf("reading the %s: %w", list.resource, err)
		}
		for _, o := range *list.into {
			if list.kind != "" && o.owner() != o.key() {
				s.owned[o.owner()] = append(s.owned[o.owner()], nested{list.kind, o})
			}
		}
	}
	return s, nil
}

func (o *object) owner() Key {
	return Key{o.Metadata.Labels[kube.LabelOwnerNamespace], o.Metadata.Labels[kube.LabelOwnerName]}
}

// Serves reports whether any of our Kustomizations in the cluster is for an account.
func (s *Snapshot) Serves(account string) bool {
	for _, k := range s.kustomizations {
		if r, ok := k.record(); ok && r.Place.Account == account {
			return true
		}
	}
	return false
}
