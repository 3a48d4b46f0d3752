// Package resolve looks up each artifact's best version, and the signatures that
// constraints ask for, and adds them to the lock. It also starts, updates and ends the
// previews of branches. It moves no other environment; promote does that.
package resolve

import (
	"context"
	"errors"
	"fmt"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/concurrency"
	"github.com/keelson-fn/keelson/pkg/internal/model/versions"
	"github.com/keelson-fn/keelson/pkg/internal/promotion/discover"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// New returns the function for one run over one source tree, in which each
// repository is asked once. It uses the credentials of the process: Docker's
// config, SSH keys, .netrc and tokens in the environment.
//
// A config's lock changes only if all of its artifacts could be resolved.
func New() krm.Func {
	var finder discover.Finder
	return func(ctx context.Context, u *krm.Unit) error {
		if u.Config.Retired {
			return nil // its repositories may be gone already
		}
		type result struct {
			listing *discover.Listing
			err     error
		}
		results := concurrency.MapN(concurrency.NetworkWorkers, u.Config.Artifacts, func(a *api.Artifact) result {
			if a.Type == api.ConfigArtifact {
				listing, err := discover.ConfigListing(u.Config)
				return result{listing, err}
			}
			listing, err := finder.Best(ctx, u.Shared.Platform, a)
			return result{listing, err}
		})
		var failure error
		for i, r := range results {
			a := u.Config.Artifacts[i]
			switch {
			case r.err != nil:
				failure = errors.Join(failure, fmt.Errorf("artifact %s: %w", a.Reference, r.err))
			case r.listing.Missing == nil:
			case u.Lock != nil && u.Lock.Artifacts[a.Reference] != nil:
				u.Warnf(a.Origin, "%s keeps the versions that it has: %v", a.Reference, r.listing.Missing)
			default:
				u.Errorf(a.Origin, "%s has no version: %v", a.Reference, r.listing.Missing)
			}
		}
		if failure != nil || u.Has(api.Error) {
			return failure
		}
		previews, err := findPreviews(ctx, &finder, u)
		if err != nil || u.Has(api.Error) {
			return err
		}
		lock := versions.CloneLock(u.Lock)
		lock.Name = u.Config.Name
		lock.Previews = previews
		for i, r := range results {
			r.listing.Record(lock, u.Config.Artifacts[i].Reference)
		}
		if err := finder.RecordSignatures(ctx, u.Shared.Platform, u.Config, lock); err != nil {
			return err
		}
		u.Lock = lock
		return nil
	}
}
