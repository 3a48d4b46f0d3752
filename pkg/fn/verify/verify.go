// Package verify turns an environment's verifyWith and preDeploy into Jobs.
package verify

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/model/manifest"
	"github.com/keelson-fn/keelson/pkg/internal/model/versions"
	"github.com/keelson-fn/keelson/pkg/internal/plugin"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// Run answers the requests for Jobs.
func Run(_ context.Context, u *krm.Unit) error {
	u.Answer("verify", func(request *krm.Object, environment *api.Environment) []*krm.Object {
		entries := environment.VerifyWith
		if request.Place.Stage == krm.Prepare {
			entries = environment.PreDeploy
		}
		if request.Request.Index >= len(entries) {
			return []*krm.Object{request}
		}
		entry := entries[request.Request.Index]
		written, identity := node.Copy(entry.Manifest), entry.Manifest
		if entry.Plugin != "" && !environment.Retired {
			written, identity = plugin.Job(u, entry, request.Place)
		}
		if node.Get(written, "spec", "ttlSecondsAfterFinished") != nil {
			u.Warnf(entry.Origin.At("manifest", "spec", "ttlSecondsAfterFinished"),
				"this is left out, or Flux would run the Job again each time that it is deleted; remove it")
		}
		manifest.CheckMetadata(&u.Findings, entry.Origin.At("manifest"), written)
		images, waiting := versions.Images(u.Lock, environment.Name, environment.Required...)
		if environment.Retired || len(waiting) > 0 && !cannotWait(u, environment, entry, request.Place.Stage) || !node.IsMap(written) {
			return nil
		}
		o := request.With(job(u, environment, entry, written, identity, request.Place.Stage, images))
		if !due(u.Lock, environment, entry, request.Place) {
			o.Withheld = krm.NotDue
		}
		return []*krm.Object{o}
	})
	return nil
}

// running returns the environment's artifacts that have a version.
func running(u *krm.Unit, environment *api.Environment) []*api.Artifact {
	return slices.DeleteFunc(slices.Clone(environment.Required), func(a *api.Artifact) bool { return u.Lock.Current(environment.Name, a.Reference) == nil })
}

// cannotWait reports whether a Job must run although some artifact has no version
// yet: the workloads of the others go out, and must not get ahead of their migration.
func cannotWait(u *krm.Unit, environment *api.Environment, entry *api.Job, stage krm.Stage) bool {
	_, lacks := versions.Images(u.Lock, environment.Name, entry.Images...)
	return stage == krm.Prepare && entry.Plugin == "" && len(lacks) == 0 &&
		slices.ContainsFunc(running(u, environment), func(a *api.Artifact) bool { return a.Type != api.ConfigArtifact })
}

func due(lock *api.DeliveryLock, environment *api.Environment, entry *api.Job, place krm.Place) bool {
	rollout := lock.Environment(environment.Name).Rollout
	if place.Stage == krm.Verify {
		// Flux cannot make a Job wait for another cluster, so the lock does.
		workloads := environment.WorkloadAccounts()
		return len(workloads) == 0 || slices.Contains(workloads, place.Account) || rollout.Deployed
	}
	// An older version's migration must not run against a newer schema: not at
	// the rollback, nor when another artifact moves on afterwards.
	allWentBack := func(references []string) bool {
		return len(references) > 0 && !slices.ContainsFunc(references, func(reference string) bool {
			run := lock.Track(environment.Name, reference).Current
			return run == nil || !run.Back
		})
	}
	var own []string
	for _, a := range entry.Images {
		own = append(own, a.Reference)
	}
	return !allWentBack(rollout.Changed) && !allWentBack(own)
}

// job returns the Job as written, made ready. Its name changes with identity.
func job(u *krm.Unit, environment *api.Environment, entry *api.Job, written, identity *yaml.Node, stage krm.Stage, images map[string]string) *yaml.Node {
	node.Delete(written, "apiVersion")
	node.Delete(written, "kind")
	node.Delete(written, "spec", "ttlSecondsAfterFinished")
	node.Delete(written, "metadata", "name")
	base := node.Text(node.Delete(written, "metadata", "generateName"))
	job := node.Map("apiVersion", "batch/v1", "kind", "Job", "metadata", node.Map("name", ""))
	for key, value := range node.Fields(node.Delete(written, "metadata")) {
		node.Set(job, value, "metadata", key.Value)
	}
	job.Content = append(job.Content, written.Content...)
	node.SetDefault(job, "Never", "spec", "template", "spec", "restartPolicy") // Kubernetes refuses a Job with its own default
	kube.SetImages(job, images)
	addVariables(job, variables(u, environment))

	words := []string{entry.JobNamePrefix, "verify", u.Config.Application, environment.Name}
	kube.SetLabel(job, kube.LabelVerifyEnvironment, environment.Name)
	tested := node.Map()
	for i, a := range running(u, environment) {
		version := u.Lock.Current(environment.Name, a.Reference).Version
		node.Set(tested, node.String(version.String()), a.Reference)
		if i == 0 {
			words = append(words, version.Tag)
			kube.SetLabel(job, kube.LabelVerifyArtifact, names.Truncate(names.Clean(version.Tag), names.MaxLabel))
		}
	}
	if base == "" {
		base = strings.Join(words, "-") + "-"
	}
	attempt := u.Lock.Environment(environment.Name).Rollout.Attempt
	name := kube.JobName(base, identity, node.Seq(entry.Account, entry.JobNamePrefix, environment.Name, string(stage), attempt), tested)
	node.Set(job, node.String(name), "metadata", "name")
	return job
}

var notInVariable = regexp.MustCompile(`[^A-Z0-9_]`)

// variables returns the entries of env that tell a Job what it tests.
func variables(u *krm.Unit, environment *api.Environment) []*yaml.Node {
	list := []*yaml.Node{node.Map("name", "KEELSON_ENVIRONMENT", "value", environment.Name)}
	taken := map[string]string{}
	for _, a := range running(u, environment) {
		name := "KEELSON_VERSION_" + notInVariable.ReplaceAllString(strings.ToUpper(a.Reference), "_")
		if other, clash := taken[name]; clash {
			u.Errorf(a.Origin.At("reference"), "this reference and %q would both be %s in a Job; rename one", other, name)
		}
		taken[name] = a.Reference
		list = append(list, node.Map("name", name, "value", u.Lock.Current(environment.Name, a.Reference).Version.Tag))
	}
	return list
}

// addVariables puts them first, so that the user's own can refer to them, and
// leaves out those that a container sets itself.
func addVariables(job *yaml.Node, variables []*yaml.Node) {
	for _, container := range kube.Containers(kube.PodSpec(job)) {
		own := node.Get(container, "env")
		if !node.IsMap(container) || !node.IsNull(own) && !node.IsSeq(own) {
			continue // Kubernetes refuses it as it is
		}
		env := node.Seq()
		for _, variable := range variables {
			same := func(n *yaml.Node) bool { return node.Text(n, "name") == node.Text(variable, "name") }
			if !slices.ContainsFunc(node.Items(own), same) {
				env.Content = append(env.Content, node.Copy(variable))
			}
		}
		env.Content = append(env.Content, node.Items(own)...)
		node.Set(container, env, "env")
	}
}
