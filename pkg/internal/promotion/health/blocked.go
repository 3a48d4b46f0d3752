package health

import (
	"cmp"
	"slices"
	"strings"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/promotion"
)

// blockedBy returns a blocked status. Only the detail may hold times and counts, since a new cause makes a commit.
func blockedBy(cause, detail string) accountStatus {
	status := statusf(api.Blocked, "%s", strings.TrimSuffix(cause+": "+detail, ": "))
	status.Cause = statusf(api.Blocked, "%s", cause).Reason
	return status
}

// Unreachable returns the status of a cluster that could not be read.
func Unreachable(err error) promotion.AccountStatus {
	return blockedBy("the cluster is unreachable", err.Error())
}

func suspended(kind string, o *object) accountStatus {
	return blockedBy("the "+kind+" "+o.Metadata.Name+" is suspended", "")
}

// checkBlocked reports whether something keeps a Flux object, which may be nil, from
// fetching, building or applying. The status says what.
func checkBlocked(kind string, o *object) (accountStatus, bool) {
	if o == nil {
		return accountStatus{}, false
	}
	if o.Spec.Suspend {
		return suspended(kind, o), true
	}
	nonBlockingReasons := []string{
		healthCheckFailed, "HealthCheckCanceled", "DependencyNotReady", progressing, "ProgressingWithRetry",
		// These mean that a chart was installed, and its workloads did not come up or pass its tests.
		"InstallFailed", "UpgradeFailed", "TestFailed", "RollbackSucceeded", "RollbackFailed", "UninstallSucceeded", "RetriesExceeded",
	}
	ready := o.ready()
	if ready.Status != "False" || slices.Contains(nonBlockingReasons, ready.Reason) {
		return accountStatus{}, false
	}
	status := blockedBy("the "+kind+" "+o.Metadata.Name+": "+ready.Reason, ready.Message)
	if awaitsSource(o) {
		status.Cause = "" // the source's own status has the real cause
	}
	return status, true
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

// checkNestedBlocked is checkBlocked for the Flux objects that a Kustomization has applied.
func (s *ClusterState) checkNestedBlocked(ks *object) (accountStatus, bool) {
	ready := ks.ready()
	atWork := ready.Status != "True" && ready.Reason != healthCheckFailed && !failedLastReconciliation(ks)
	var blocked, awaitingSource []accountStatus
	for _, o := range s.owned[ks.key()] {
		switch status, isBlocked := checkBlocked(o.kind, o.object); {
		case !isBlocked:
		case o.Spec.Suspend && ready.Status == "True": // the object's author has left it out of the health check
		case !awaitsSource(o.object):
			blocked = append(blocked, status)
		case !atWork: // a source may take until the timeout of the health check
			awaitingSource = append(awaitingSource, status)
		}
	}
	if len(blocked) == 0 {
		blocked = awaitingSource
	}
	if len(blocked) == 0 {
		return accountStatus{}, false
	}
	// In alphabetical order, a GitRepository comes before the HelmRelease or Kustomization that it blocks.
	return slices.MinFunc(blocked, func(a, b accountStatus) int { return cmp.Compare(a.Reason, b.Reason) }), true
}
