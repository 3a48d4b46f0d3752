package health

import (
	"testing"

	"github.com/keelson-fn/keelson/internal/testbed/schematest"
	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
)

func TestEveryParsedTypeOfCheckHasAJudge(t *testing.T) {
	for _, name := range schematest.ParsedTypes(t, "Job") {
		if checkTypes[name] == nil {
			t.Errorf("checkTypes lacks %s", name)
		}
	}
}

func TestACheckWithoutAJudgeNeverPasses(t *testing.T) {
	if status := new(ClusterState).judgeChecks(&object{}, &Stage{CheckTypes: []string{kube.CheckJob, "new@v1"}}); status.Result != api.Blocked {
		t.Errorf("got %+v, want blocked", status)
	}
}
