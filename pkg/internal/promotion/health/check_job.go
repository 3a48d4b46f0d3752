package health

import (
	"cmp"
	"strings"

	"github.com/keelson-fn/keelson/pkg/api"
)

// judgeJobs judges Jobs by their names, which stand for what they test.
func judgeJobs(s *Snapshot, k *object, want *Stage) sighting {
	complete := 0
	for _, name := range want.Jobs {
		job := s.jobs[name]
		switch ready := k.condition("Ready"); {
		case job == nil:
		case job.condition("Complete").Status == "True":
			complete++
		case job.condition("Failed").Status == "True":
			failure := job.condition("Failed")
			return verdict(api.Failed, "%s", strings.TrimRight("the Job "+name.Name+" failed: "+cmp.Or(failure.Message, failure.Reason), ": "))
		case ready.Reason == healthCheckFailed && strings.Contains(ready.Message, "timeout waiting") && strings.Contains(ready.Message, "/"+name.Name+" "):
			return verdict(api.Failed, "the Job %s did not finish within the timeout", name.Name)
		}
	}
	if seen, is := blocked("Kustomization", k); is {
		return seen
	}
	if complete == len(want.Jobs) {
		return sighting{Result: api.Healthy}
	}
	return sighting{}
}
