package health

import (
	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
)

// checkTypes says how each type of check is judged. Package api, which is public
// and only parses, lists the same types with their fields; a test keeps the two lists in step.
var checkTypes = map[string]checkJudge{
	kube.CheckJob: judgeJobs,
}

// checkJudge says how the checks of one type are doing in one stage. It is called only
// once the stage's Kustomization is in the cluster, and is for the lock's versions.
type checkJudge func(s *ClusterState, kustomization *object, want *Stage) accountStatus

// judgeChecks returns the first result that is not healthy. A check that nothing can judge never passes.
func (s *ClusterState) judgeChecks(kustomization *object, want *Stage) accountStatus {
	for _, name := range want.CheckTypes {
		judge, known := checkTypes[name]
		if !known {
			return blockedBy("this keelson cannot judge a check of the type "+name, "")
		}
		if status := judge(s, kustomization, want); status.Result != api.Healthy {
			return status
		}
	}
	return accountStatus{Result: api.Healthy}
}
