package health

import (
	"cmp"
	"slices"
	"strings"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/promotion"
)

// obstacle is a blocked sighting. The detail may hold times and counts; the cause does not.
func obstacle(cause, detail string) sighting {
	seen := verdict(api.Blocked, "%s", strings.TrimSuffix(cause+": "+detail, ": "))
	seen.Cause = verdict(api.Blocked, "%s", cause).Reason
	return seen
}

// Unreachable is the sighting of a cluster that could not be read.
func Unreachable(err error) promotion.Sighting {
	return obstacle("the cluster is unreachable", err.Error())
}

func suspended(kind string, o *object) sighting {
	return obstacle("the "+kind+" "+o.Metadata.Name+" is suspended", "")
}

// blocked says what keeps a Flux object from fetching, building or applying, if anything does.
func blocked(kind string, o *object) (sighting, bool) {
	if o == nil {
		return sighting{}, false
	}
	if o.Spec.Suspend {
		return suspended(kind, o), true
	}
	notErrors := []string{
		healthCheckFailed, "HealthCheckCanceled", "DependencyNotReady", progressing, "ProgressingWithRetry",
		// A chart was installed, and what it holds did not come up or pass its tests.
		"InstallFailed", "UpgradeFailed", "TestFailed", "RollbackSucceeded", "RollbackFailed", "UninstallSucceeded", "RetriesExceeded",
	}
	ready := o.ready()
	if ready.Status != "False" || slices.Contains(notErrors, ready.Reason) {
		return sighting{}, false
	}
	seen := obstacle("the "+kind+" "+o.Metadata.Name+": "+ready.Reason, ready.Message)
	if awaitsSource(o) {
		seen.Cause = "" // its source knows why
	}
	return seen, true
}

// awaitsSource reports whether a Flux object is not Ready only because its source
// has fetched nothing for it yet, as on a first deployment and on each new chart.
// Flux gives real errors the same reasons, so only the message tells.
func awaitsSource(o *object) bool {
	ready := o.ready()
	phrases := []string{"artifact not found", "does not have an artifact", "has not been reconciled"}
	return !o.Spec.Suspend && (ready.Reason == "ArtifactFailed" || ready.Reason == "SourceNotReady") &&
		slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(ready.Message, phrase) })
}

// blockedWithin looks for an obstacle among the Flux objects that k has applied.
func (s *Snapshot) blockedWithin(k *object) (sighting, bool) {
	ready := k.ready()
	atWork := ready.Status != "True" && ready.Reason != healthCheckFailed && !failedLastPass(k)
	var obstacles, waits []sighting
	for _, o := range s.owned[k.key()] {
		switch seen, is := blocked(o.kind, o.object); {
		case !is:
		case o.Spec.Suspend && ready.Status == "True": // its author has left it out of the health check
		case !awaitsSource(o.object):
			obstacles = append(obstacles, seen)
		case !atWork: // a source has until the timeout
			waits = append(waits, seen)
		}
	}
	if len(obstacles) == 0 {
		obstacles = waits
	}
	if len(obstacles) == 0 {
		return sighting{}, false
	}
	// By the alphabet, a GitRepository comes before what reads it.
	return slices.MinFunc(obstacles, func(a, b sighting) int { return cmp.Compare(a.Reason, b.Reason) }), true
}
