package health

import (
	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
)

// checkTypes says how each type of check is judged. Package api, which is public
// and only parses, lists the same types with their fields; a test holds the two together.
var checkTypes = map[string]checkJudge{
	kube.CheckJob: judgeJobs,
}

// checkJudge says how the checks of one type are doing in one stage, whose Kustomization the cluster has.
type checkJudge func(s *Snapshot, kustomization *object, want *Stage) sighting

// judgeChecks returns the first result that is not healthy. A check that nothing can judge never passes.
func (s *Snapshot) judgeChecks(kustomization *object, want *Stage) sighting {
	for _, name := range want.CheckTypes {
		judge, known := checkTypes[name]
		if !known {
			return obstacle("this keelson cannot judge a check of the type "+name, "")
		}
		if seen := judge(s, kustomization, want); seen.Result != api.Healthy {
			return seen
		}
	}
	return sighting{Result: api.Healthy}
}
