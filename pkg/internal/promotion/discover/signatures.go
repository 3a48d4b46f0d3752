package discover

import (
	"context"
	"fmt"
	"slices"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/concurrency"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/base/signkey"
	"github.com/keelson-fn/keelson/pkg/internal/model/versions"
	"github.com/keelson-fn/keelson/pkg/internal/remote/oci/cosign"
)

// signatureQuery asks whether the key of a signed constraint has signed a release.
type signatureQuery struct {
	reference  string
	release    *api.Release
	constraint *api.Constraint
}

// RecordSignatures records in the lock which keys of the config's signed constraints
// have signed the versions that an environment may run, and the extra versions. A signature
// that is on record is not looked for again. After an error the lock is unchanged.
func (f *Finder) RecordSignatures(ctx context.Context, platform *api.Platform, config *api.DeliveryConfig, lock *api.DeliveryLock, extra ...api.Version) error {
	if !slices.ContainsFunc(config.Environments, func(e *api.Environment) bool { return len(e.Gates(api.Signed)) > 0 }) {
		return nil
	}
	registry := f.connect(platform).registry
	type answer struct {
		signed bool
		err    error
	}
	queries := signatureQueries(config.At(lock, new(api.Findings)), lock, extra)
	answers := concurrency.MapN(concurrency.NetworkWorkers, queries, func(q signatureQuery) answer {
		key, err := signkey.Parse(q.constraint.PublicKey)
		if err != nil {
			return answer{err: err}
		}
		signed, err := cosign.Signed(ctx, registry, q.release.Address(), q.release.Version.Digest, key)
		return answer{signed, err}
	})
	for i, q := range queries {
		if err := answers[i].err; err != nil {
			return fmt.Errorf("artifact %s: look for a signature of %s: %w", q.reference, q.release.Version.Tag, err)
		}
	}
	for i, q := range queries {
		if answers[i].signed {
			// This makes a new list, since copies of a lock share the old one.
			q.release.SignedBy = names.SortedUnique(q.release.SignedBy, []string{q.constraint.Fingerprint})
		}
	}
	return nil
}

// signatureQueries returns one query for each pair of a release and a key that has no signature on record.
func signatureQueries(config *api.DeliveryConfig, lock *api.DeliveryLock, extra []api.Version) []signatureQuery {
	var queries []signatureQuery
	for _, e := range config.Environments {
		for _, c := range e.Gates(api.Signed) {
			for _, a := range e.Artifacts {
				if e.Retired || !c.Covers(a) || !a.Signable() {
					continue
				}
				for _, r := range relevantReleases(lock, e, a, extra) {
					isSame := func(q signatureQuery) bool { return q.release == r && q.constraint.Fingerprint == c.Fingerprint }
					if !slices.ContainsFunc(queries, isSame) && !slices.Contains(r.SignedBy, c.Fingerprint) {
						queries = append(queries, signatureQuery{a.Reference, r, c})
					}
				}
			}
		}
	}
	return queries
}

// relevantReleases returns the releases that an environment runs, may take or may return to, and those of the extra versions.
func relevantReleases(lock *api.DeliveryLock, e *api.Environment, a *api.Artifact, extra []api.Version) []*api.Release {
	known := lock.Artifacts[a.Reference]
	if known == nil {
		return nil
	}
	order := versions.OrderOf(a)
	track := lock.Track(e.Name, a.Reference)
	current := lock.Current(e.Name, a.Reference)
	return slices.DeleteFunc(slices.Clone(known.Versions), func(r *api.Release) bool {
		isBetter := !r.Deleted && order.Matches(r) && (current == nil || order.Compare(r, current) > 0)
		hasRun := r == current || !r.Deleted && track.Run(r.Version) != nil
		// A repository that the artifact has left may be gone, and must not fail every update.
		return r.Repository != known.Repository || !isBetter && !hasRun && !slices.Contains(extra, r.Version)
	})
}
