package health

import (
	"cmp"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/promotion"
	"github.com/keelson-fn/keelson/pkg/krm"
)

type accountStatus = promotion.AccountStatus

// maxReason bounds a reason, in characters, because the lock stores it and Flux's message can list every object.
const maxReason = 400

// statusf returns a status whose reason is on one line, and cut to maxReason.
func statusf(result api.Result, format string, args ...any) accountStatus {
	reason := []rune(strings.Join(strings.Fields(fmt.Sprintf(format, args...)), " "))
	if len(reason) > maxReason {
		reason = append(reason[:maxReason], '…')
	}
	return accountStatus{Result: result, Reason: string(reason)}
}

// behind returns the status of an account in which Flux has not been given the lock's versions.
func behind(reason string) accountStatus {
	return accountStatus{Behind: true, Reason: reason, Cause: reason}
}

// Assess returns the status of one environment in the cluster. The first stage that
// is not healthy decides, since the later ones wait for it.
func (s *ClusterState) Assess(want *Expectation) promotion.AccountStatus {
	var stages []*Stage
	for _, name := range []krm.Stage{krm.Prepare, krm.Deploy, krm.Verify} {
		if stage := want.Stages[name]; stage != nil && stage.Kustomization != (Key{}) {
			stages = append(stages, stage)
			if ks := s.kustomizations[stage.Kustomization]; ks != nil && ks.Spec.Suspend {
				return suspended("Kustomization", ks)
			}
		}
	}
	deployed := false
	for _, stage := range stages {
		status := s.assessStage(want.Tree, stage)
		if status.Result != api.Healthy {
			status.Deployed = deployed
			return status
		}
		deployed = deployed || stage.Record.Place.Stage == krm.Deploy
	}
	return accountStatus{Result: api.Healthy, Deployed: deployed}
}

func (s *ClusterState) assessStage(tree string, want *Stage) accountStatus {
	name := want.Kustomization.Name
	ks := s.kustomizations[want.Kustomization]
	if ks == nil {
		return behind("the Kustomization " + name + " is not in the cluster")
	}
	// A source that cannot be fetched leaves everything Ready at its last revision.
	source := s.repositories[Key{cmp.Or(ks.Spec.SourceRef.Namespace, ks.Metadata.Namespace), ks.Spec.SourceRef.Name}]
	if status, isBlocked := checkBlocked("GitRepository", source); isBlocked {
		return status
	}
	got, _ := ks.record()
	sameVersions := maps.EqualFunc(got.Versions, want.Record.Versions, func(a, b *api.Release) bool { return a.Version == b.Version })
	if !sameVersions || got.Place != want.Record.Place || ks.Metadata.Annotations[kube.AnnotationGeneratedBy] != tree {
		if status, isBlocked := checkBlocked("Kustomization", s.parent(ks)); isBlocked {
			return status
		}
		return behind("the Kustomization " + name + " is for other versions than the lock's")
	}
	if want.Record.Place.Stage == krm.Deploy {
		return s.assessWorkloads(ks, source)
	}
	status := s.judgeChecks(ks, want)
	if status.Result == api.Failed && want.Record.Place.Stage == krm.Prepare {
		status.Reason = "preDeploy: " + status.Reason
	}
	return status
}

// parent returns the Kustomization that has applied ks, if both read the same source, and otherwise nil.
func (s *ClusterState) parent(ks *object) *object {
	parent := s.kustomizations[ks.owner()]
	if parent == nil || parent == ks || parent.Spec.SourceRef.Name != ks.Spec.SourceRef.Name {
		return nil
	}
	return parent
}

// assessWorkloads returns the status of the deploy stage, given its Kustomization and GitRepository, which may be nil.
func (s *ClusterState) assessWorkloads(ks, source *object) accountStatus {
	if status, isBlocked := checkBlocked("Kustomization", ks); isBlocked {
		return status
	}
	// The annotation that lists the versions was applied by the parent, so it is true only
	// while both Kustomizations are at the same revision.
	if parent := s.parent(ks); parent != nil {
		if status, isBlocked := checkBlocked("Kustomization", parent); isBlocked && parent.Status.LastAppliedRevision != ks.Status.LastAttemptedRevision {
			return status
		}
		if parent.Status.LastAttemptedRevision != ks.Status.LastAttemptedRevision {
			return accountStatus{}
		}
	}
	if status, isBlocked := s.checkNestedBlocked(ks); isBlocked {
		return status
	}
	switch ready := ks.ready(); {
	case ready.Status == "True":
		isApplied := func(revision string) bool { return revision == "" || revision == ks.Status.LastAppliedRevision }
		if isApplied(ks.Status.LastAttemptedRevision) && (source == nil || isApplied(source.Status.Artifact.Revision)) {
			return accountStatus{Result: api.Healthy}
		}
	case ready.Reason == healthCheckFailed:
		return healthCheckFailure(ready.Message)
	case failedLastReconciliation(ks):
		return healthCheckFailure(ks.condition("Ready").Message)
	}
	return accountStatus{}
}

// healthCheckFailure reads Flux's list of the objects that are not ready. If one of them only
// fetches something, the version is not to blame, and the account is blocked rather than failed.
func healthCheckFailure(message string) accountStatus {
	for _, kind := range []string{"GitRepository", "OCIRepository", "HelmRepository", "HelmChart", "Bucket", "ExternalSecret"} {
		if strings.Contains(message, "["+kind+"/") || strings.Contains(message, ", "+kind+"/") {
			return statusf(api.Blocked, "a %s could not be fetched: %s", kind, message)
		}
	}
	if !strings.Contains(message, "[") {
		message = "a workload was not ready within the timeout"
	}
	return statusf(api.Failed, "%s", message)
}

// failedLastReconciliation finds a failed health check in the history while Flux is trying again.
// Where commits come faster than the timeout, the Ready condition may never show the failure.
func failedLastReconciliation(ks *object) bool {
	if len(ks.Status.History) == 0 || ks.Status.History[0].LastReconciledStatus != healthCheckFailed || ks.ready().Reason == "DependencyNotReady" {
		return false
	}
	last := ks.Status.History[0]
	took, err := time.ParseDuration(last.LastReconciledDuration)
	// Both times are rounded down to the second, so allow one second more.
	specChangedAt := ks.specChangedAt()
	startedUnderThisSpec := err == nil && !specChangedAt.IsZero() && last.LastReconciled.Add(-took).After(specChangedAt.Add(time.Second))
	// If another Kustomization applies this one, the same revision means the same spec.
	retriesSameRevision := last.Metadata["revision"] == ks.Status.LastAttemptedRevision && ks.owner() != Key{} && ks.ready().Reason == progressing
	return startedUnderThisSpec || retriesSameRevision
}
