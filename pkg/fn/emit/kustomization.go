package emit

import (
	"path"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/fluxapi"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/model/record"
	"github.com/keelson-fn/keelson/pkg/internal/output/layout"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// fluxKustomization returns the Flux Kustomization that applies the objects of a place.
func fluxKustomization(u *krm.Unit, environment *api.Environment, place krm.Place, objects []*krm.Object) *yaml.Node {
	platform := u.Shared.Platform
	flux := platform.Account(place.Account).Flux
	spec := node.Map(
		"sourceRef", node.Map("kind", "GitRepository", "name", flux.Source),
		"path", "./"+path.Join(platform.Output.Path, layout.Folder(place)),
		"interval", flux.Interval,
		"timeout", environment.Timeout.String(),
		"prune", true,
		"wait", true,
		// With Orphan, renaming a config or an environment deletes no workload.
		"deletionPolicy", "Orphan")
	if environment.PreviewOf != nil {
		node.Set(spec, node.String("Delete"), "deletionPolicy") // A preview's workloads go when its branch does.
	}
	if before, ok := stageBefore(environment, place); ok {
		node.Set(spec, node.Seq(node.Map("name", layout.KustomizationName(before))), "dependsOn")
	}
	if checks := nestedHealthChecks(objects); len(checks.Content) > 0 {
		node.Set(spec, checks, "healthCheckExprs")
	}
	if place.Stage == krm.Prepare {
		// The prepare stage runs for each new revision, ahead of deploy. If it also ran on a timer, it would
		// take back ownership of the objects that both stages have, and deploy could then not prune them.
		node.Set(spec, node.String("8760h"), "interval")
		node.Set(spec, node.String(flux.Interval), "retryInterval")
	}
	if slices.ContainsFunc(objects, func(o *krm.Object) bool { return kube.Encrypted(o.Node) }) {
		node.Set(spec, node.Map("provider", "sops", "secretRef", node.Map("name", flux.DecryptionSecret)), "decryption")
	}
	kustomization := node.Map(
		"apiVersion", fluxapi.KustomizeVersion,
		"kind", "Kustomization",
		"metadata", node.Map("name", layout.KustomizationName(place), "namespace", flux.Namespace),
		"spec", spec)
	recordOf(u, environment, place).Write(kustomization)
	return kustomization
}

// stageBefore returns the stage in the same account that a place waits for.
func stageBefore(environment *api.Environment, place krm.Place) (krm.Place, bool) {
	before := place
	switch place.Stage {
	case krm.Verify:
		before.Stage = krm.Deploy
		return before, slices.Contains(environment.Accounts, place.Account)
	case krm.Deploy:
		before.Stage = krm.Prepare
		return before, slices.ContainsFunc(environment.PreDeploy, func(j *api.Job) bool { return slices.Contains(j.Accounts, place.Account) })
	}
	return before, false
}

// recordOf returns what a place's Kustomization records about it, such as the versions that were rendered.
func recordOf(u *krm.Unit, environment *api.Environment, place krm.Place) record.Record {
	r := record.Record{Place: place, Retired: isRetired(environment, place.Account), Preview: environment.PreviewOf != nil, Versions: map[string]*api.Release{}}
	for _, a := range environment.Required {
		if current := u.Lock.Current(environment.Name, a.Reference); current != nil && !r.Retired {
			r.Versions[a.Reference] = current
		}
	}
	return r
}

// isRetired reports whether an environment is retired, or has resources in the account and all of them are.
func isRetired(environment *api.Environment, account string) bool {
	hasResources, allRetired := false, true
	for _, r := range environment.Resources {
		if slices.Contains(r.Spec.Locations.Accounts, account) {
			hasResources = true
			allRetired = allRetired && r.Retired
		}
	}
	return environment.Retired || hasResources && allRetired
}
