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

type sighting = promotion.Sighting

// The lock keeps a reason, and Flux's can list every object.
const maxReason = 400

func verdict(result api.Result, format string, args ...any) sighting {
	reason := []rune(strings.Join(strings.Fields(fmt.Sprintf(format, args...)), " "))
	if len(reason) > maxReason {
		reason = append(reason[:maxReason], '…')
	}
	return sighting{Result: result, Reason: string(reason)}
}

func behind(reason string) sighting { return sighting{Behind: true, Reason: reason, Cause: reason} }

// Sight judges one environment in the snapshot's cluster. The first stage that
// is not healthy decides, since the later ones wait for it.
func (s *Snapshot) Sight(want *Expectation) promotion.Sighting {
	var stages []*Stage
	for _, name := range []krm.Stage{krm.Prepare, krm.Deploy, krm.Verify} {
		if st := want.Stages[name]; st != nil && st.Kustomization != (Key{}) {
			stages = append(stages, st)
			if k := s.kustomizations[st.Kustomization]; k != nil && k.Spec.Suspend {
				return suspended("Kustomization", k)
			}
		}
	}
	deployed := false
	for _, st := range stages {
		seen := s.stage(want.Tree, st)
		if seen.Result != api.Healthy {
			seen.Deployed = deployed
			return seen
		}
		deployed = deployed || st.Record.Place.Stage == krm.Deploy
	}
	return sighting{Result: api.Healthy, Deployed: deployed}
}

func (s *Snapshot) stage(tree string, want *Stage) sighting {
	k, name := s.kustomizations[want.Kustomization], want.Kustomization.Name
	if k == nil {
		return behind("the Kustomization " + name + " is not in the cluster")
	}
	// A source that cannot be fetched leaves everything Ready at its last revision.
	source := s.repositories[Key{cmp.Or(k.Spec.SourceRef.Namespace, k.Metadata.Namespace), k.Spec.SourceRef.Name}]
	if seen, is := blocked("GitRepository", source); is {
		return seen
	}
	has, _ := k.record()
	sameVersions := maps.EqualFunc(has.Versions, want.Record.Versions, func(a, b *api.Release) bool { return a.Version == b.Version })
	if !sameVersions || has.Place != want.Record.Place || k.Metadata.Annotations[kube.AnnotationGeneratedBy] != tree {
		if seen, is := blocked("Kustomization", s.parent(k)); is {
			return seen
		}
		return behind("the Kustomization " + name + " is for other versions than the lock's")
	}
	if want.Record.Place.Stage == krm.Deploy {
		return s.workloads(k, source)
	}
	seen := s.judgeChecks(k, want)
	if seen.Result == api.Failed && want.Record.Place.Stage == krm.Prepare {
		seen.Reason = "preDeploy: " + seen.Reason
	}
	return seen
}

// parent returns the Kustomization that applies ours from the same source, or nil.
func (s *Snapshot) parent(k *object) *object {
	parent := s.kustomizations[k.owner()]
	if parent == nil || parent == k || parent.Spec.SourceRef.Name != k.Spec.SourceRef.Name {
		return nil
	}
	return parent
}

func (s *Snapshot) workloads(k, source *object) sighting {
	if seen, is := blocked("Kustomization", k); is {
		return seen
	}
	// The versions on it came with its parent's revision, and say nothing of another.
	if parent := s.parent(k); parent != nil {
		if seen, is := blocked("Kustomization", parent); is && parent.Status.LastAppliedRevision != k.Status.LastAttemptedRevision {
			return seen
		}
		if parent.Status.LastAttemptedRevision != k.Status.LastAttemptedRevision {
			return sighting{}
		}
	}
	if seen, is := s.blockedWithin(k); is {
		return seen
	}
	switch ready := k.ready(); {
	case ready.Status == "True":
		caughtUp := k.Status.LastAttemptedRevision == "" || k.Status.LastAttemptedRevision == k.Status.LastAppliedRevision
		if caughtUp && (source == nil || source.Status.Artifact.Revision == "" || source.Status.Artifact.Revision == k.Status.LastAppliedRevision) {
			return sighting{Result: api.Healthy}
		}
	case ready.Reason == healthCheckFailed:
		return unhealthy(ready.Message)
	case failedLastPass(k):
		return unhealthy(k.condition("Ready").Message)
	}
	return sighting{}
}

// unhealthy tells, from Flux's list of what is not ready, whether the version is to blame.
func unhealthy(message string) sighting {
	for _, kind := range []string{"GitRepository", "OCIRepository", "HelmRepository", "HelmChart", "Bucket", "ExternalSecret"} {
		if strings.Contains(message, "["+kind+"/") || strings.Contains(message, ", "+kind+"/") {
			return verdict(api.Blocked, "a %s could not be fetched: %s", kind, message)
		}
	}
	if !strings.Contains(message, "[") {
		message = "a workload was not ready within the timeout"
	}
	return verdict(api.Failed, "%s", message)
}

// failedLastPass sees a failure while Flux is at its next try, as it may be all
// the time where commits come faster than the timeout.
func failedLastPass(k *object) bool {
	if len(k.Status.History) == 0 || k.Status.History[0].LastReconciledStatus != healthCheckFailed || k.ready().Reason == "DependencyNotReady" {
		return false
	}
	last := k.Status.History[0]
	took, err := time.ParseDuration(last.LastReconciledDuration)
	// Both times are cut to the second.
	startedUnderThisSpec := err == nil && !k.specChanged().IsZero() && last.LastReconciled.Add(-took).After(k.specChanged().Add(time.Second))
	return startedUnderThisSpec || last.Metadata["revision"] == k.Status.LastAttemptedRevision && k.owner() != Key{} && k.ready().Reason == progressing
}
