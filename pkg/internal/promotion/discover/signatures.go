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

// question is whether a key has signed a release.
type question struct {
	reference string
	release   *api.Release
	key       *api.Constraint
}

// Signatures records in the lock which keys of the config's signed constraints
// have signed the versions that matter to them, and the named ones. A signature
// that is on record is not looked for again. After an error the lock is unchanged.
func (f *Finder) Signatures(ctx context.Context, platform *api.Platform, config *api.DeliveryConfig, lock *api.DeliveryLock, named ...api.Version) error {
	if !slices.ContainsFunc(config.Environments, func(e *api.Environment) bool { return len(e.Gates(api.Signed)) > 0 }) {
		return nil
	}
	registry := f.connect(platform).registry
	type answer struct {
		signed bool
		err    error
	}
	open := questions(config.At(lock, new(api.Findings)), lock, named)
	answers := concurrency.MapN(concurrency.NetworkWorkers, open, func(q question) answer {
		key, err := signkey.Parse(q.key.PublicKey)
		if err != nil {
			return answer{err: err}
		}
		signed, err := cosign.Signed(ctx, registry, q.release.Address(), q.release.Version.Digest, key)
		return answer{signed, err}
	})
	for i, q := range open {
		if err := answers[i].err; err != nil {
			return fmt.Errorf("artifact %s: look for a signature of %s: %w", q.reference, q.release.Version.Tag, err)
		}
	}
	for i, q := range open {
		if answers[i].signed {
			// A new list, since copies of a lock share the old one.
			q.release.SignedBy = names.SortedUnique(q.release.SignedBy, []string{q.key.Fingerprint})
		}
	}
	return nil
}

func questions(config *api.DeliveryConfig, lock *api.DeliveryLock, named []api.Version) []question {
	var open []question
	for _, e := range config.Environments {
		for _, k := range e.Gates(api.Signed) {
			for _, a := range e.Artifacts {
				if e.Retired || !k.Covers(a) || !a.Signable() {
					continue
				}
				for _, r := range mayRun(lock, e, a, named) {
					asked := slices.ContainsFunc(open, func(q question) bool { return q.release == r && q.key.Fingerprint == k.Fingerprint })
					if !asked && !slices.Contains(r.SignedBy, k.Fingerprint) {
						open = append(open, question{a.Reference, r, k})
					}
				}
			}
		}
	}
	return open
}

// mayRun returns the versions that an environment runs, may take, or may return to.
func mayRun(lock *api.DeliveryLock, e *api.Environment, a *api.Artifact, named []api.Version) []*api.Release {
	known := lock.Artifacts[a.Reference]
	if known == nil {
		return nil
	}
	order, track, current := versions.OrderOf(a), lock.Track(e.Name, a.Reference), lock.Current(e.Name, a.Reference)
	return slices.DeleteFunc(slices.Clone(known.Versions), func(r *api.Release) bool {
		better := !r.Deleted && order.Matches(r) && (current == nil || order.Compare(r, current) > 0)
		ran := r == current || !r.Deleted && track.Run(r.Version) != nil
		// A repository that the artifact has left may be gone, and must not fail every update.
		return r.Repository != known.Repository || !better && !ran && !slices.Contains(named, r.Version)
	})
}
