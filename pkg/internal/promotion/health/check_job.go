package health

import (
	"cmp"
	"strings"

	"github.com/keelson-fn/keelson/pkg/api"
)

// judgeJobs looks up the expected Jobs by name. A name has a hash of the versions
// under test, so the Job of an earlier version is never taken for the current one.
func judgeJobs(s *ClusterState, ks *object, want *Stage) accountStatus {
	ready := ks.condition("Ready")
	complete := 0
	for _, key := range want.Jobs {
		job := s.jobs[key]
		timedOut := ready.Reason == healthCheckFailed && strings.Contains(ready.Message, "timeout waiting") &&
			strings.Contains(ready.Message, "/"+key.Name+" ")
		switch {
		case job == nil:
		case job.condition("Complete").Status == "True":
			complete++
		case job.condition("Failed").Status == "True":
			failure := job.condition("Failed")
			return statusf(api.Failed, "%s", strings.TrimRight("the Job "+key.Name+" failed: "+cmp.Or(failure.Message, failure.Reason), ": "))
		case timedOut:
			return statusf(api.Failed, "the Job %s did not finish within the timeout", key.Name)
		}
	}
	if status, isBlocked := checkBlocked("Kustomization", ks); isBlocked {
		return status
	}
	if complete == len(want.Jobs) {
		return accountStatus{Result: api.Healthy}
	}
	return accountStatus{}
}
