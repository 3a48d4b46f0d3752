// Package flux says what the output asks of Flux, so that health can compare that with a cluster.
package flux

import (
	"strings"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/model/record"
	"github.com/keelson-fn/keelson/pkg/internal/output/layout"
	"github.com/keelson-fn/keelson/pkg/internal/promotion/health"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// Expect returns, by environment and account, what an emitted unit gives the
// clusters. It leaves out the environments that are retired, or still wait for
// a first version.
func Expect(u *krm.Unit) map[string]map[string]*health.Expectation {
	all := map[string]map[string]*health.Expectation{}
	for _, environment := range u.Config.Environments {
		complete := !environment.Retired
		for _, a := range environment.Required {
			complete = complete && u.Lock.Current(environment.Name, a.Reference) != nil
		}
		if complete {
			all[environment.Name] = map[string]*health.Expectation{}
		}
	}
	stageOf := func(p krm.Place) *health.Stage {
		accounts := all[p.Environment]
		if accounts[p.Account] == nil {
			accounts[p.Account] = &health.Expectation{Tree: u.Shared.Platform.Name, Stages: map[krm.Stage]*health.Stage{}}
		}
		if accounts[p.Account].Stages[p.Stage] == nil {
			accounts[p.Account].Stages[p.Stage] = &health.Stage{CheckTypes: checkTypes(u.Config.Environment(p.Environment), p.Stage)}
		}
		return accounts[p.Account].Stages[p.Stage]
	}
	for _, o := range u.Objects {
		id := kube.Identify(o.Node)
		switch r, _ := record.Read(o.Node); {
		case all[o.Place.Environment] == nil:
		case strings.HasPrefix(o.Path, layout.Clusters+"/"):
			if !r.Retired {
				s := stageOf(o.Place)
				s.Kustomization, s.Record = health.Key{Namespace: id.Namespace, Name: id.Name}, r
			}
		// A verify Job that is not due yet must still pass; a rollback's migration need not.
		case id.Is("batch", "Job") && (o.Place.Stage == krm.Verify || o.Place.Stage == krm.Prepare && o.Withheld == ""):
			s := stageOf(o.Place)
			s.Jobs = append(s.Jobs, health.Key{Namespace: id.Namespace, Name: id.Name})
		}
	}
	return all
}

// checkTypes returns the types of the checks in a stage. Jobs are always among them,
// since a step of the Kptfile may have added some.
func checkTypes(environment *api.Environment, stage krm.Stage) []string {
	checks := environment.VerifyWith
	if stage == krm.Prepare {
		checks = environment.PreDeploy
	}
	types := []string{kube.CheckJob}
	for _, check := range checks {
		types = append(types, check.Type)
	}
	return names.SortedUnique(types)
}
