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
		checks := environment.VerifyWith
		if request.Place.Stage == krm.Prepare {
			checks = environment.PreDeploy
		}
		if request.Request.Index >= len(checks) {
			return []*krm.Object{request}
		}
		check := checks[request.Request.Index]
		written, identity := node.Copy(check.Manifest), check.Manifest
		if check.Plugin != "" && !environment.Retired {
			written, identity = plugin.Job(u, check, request.Place)
		}
		if node.Get(written, "spec", "ttlSecondsAfterFinished") != nil {
			u.Warnf(check.Origin.At("manifest", "spec", "ttlSecondsAfterFinished"),
				"this is left out, or Flux would run the Job again each time that it is deleted; remove it")
		}
		manifest.CheckMetadata(&u.Findings, check.Origin.At("manifest"), written)
		images, waiting := versions.PinnedImages(u.Lock, environment.Name, environment.Required...)
		awaitsVersions := len(waiting) > 0 && !mustRunEarly(u, environment, check, request.Place.Stage)
		if environment.Retired || awaitsVersions || !node.IsMap(written) {
			return nil
		}
		o := request.With(buildJob(u, environment, check, written, identity, request.Place.Stage, images))
		if !isDue(u.Lock, environment, check, request.Place) {
			o.Withheld = krm.NotDue
		}
		return []*krm.Object{o}
	})
	return nil
}

// artifactsWithVersion returns the artifacts in use that have a version in the environment.
func artifactsWithVersion(u *krm.Unit, environment *api.Environment) []*api.Artifact {
	return slices.DeleteFunc(slices.Clone(environment.Required), func(a *api.Artifact) bool {
		return u.Lock.Current(environment.Name, a.Reference) == nil
	})
}

// mustRunEarly reports whether a preDeploy Job must run although some artifact has no version yet.
// The workloads of the other artifacts are deployed, and must not get ahead of their migration.
func mustRunEarly(u *krm.Unit, environment *api.Environment, check *api.Job, stage krm.Stage) bool {
	_, missing := versions.PinnedImages(u.Lock, environment.Name, check.Images...)
	return stage == krm.Prepare && check.Plugin == "" && len(missing) == 0 &&
		slices.ContainsFunc(artifactsWithVersion(u, environment), func(a *api.Artifact) bool { return a.Type != api.ConfigArtifact })
}

// isDue reports whether the Job should run in this rollout. A Job that is not due is withheld from the output.
func isDue(lock *api.DeliveryLock, environment *api.Environment, check *api.Job, place krm.Place) bool {
	rollout := lock.Environment(environment.Name).Rollout
	if place.Stage == krm.Verify {
		// Flux cannot make a Job wait for another cluster, so the lock does.
		workloads := environment.WorkloadAccounts()
		return len(workloads) == 0 || slices.Contains(workloads, place.Account) || rollout.Deployed
	}
	// An older version's migration must not run against a newer schema, neither at
	// the rollback nor when another artifact moves on afterwards.
	allWentBack := func(references []string) bool {
		return len(references) > 0 && !slices.ContainsFunc(references, func(reference string) bool {
			run := lock.Track(environment.Name, reference).Current
			return run == nil || !run.Back
		})
	}
	var jobImages []string
	for _, a := range check.Images {
		jobImages = append(jobImages, a.Reference)
	}
	return !allWentBack(rollout.Changed) && !allWentBack(jobImages)
}

// buildJob completes the Job that the config has written, and takes written apart to do so. The Job's name
// has a hash of identity, the versions and the attempt, so that Flux runs it again when one of them changes.
func buildJob(u *krm.Unit, environment *api.Environment, check *api.Job, written, identity *yaml.Node, stage krm.Stage, images map[string]string) *yaml.Node {
	node.Delete(written, "apiVersion")
	node.Delete(written, "kind")
	node.Delete(written, "spec", "ttlSecondsAfterFinished")
	node.Delete(written, "metadata", "name")
	namePrefix := node.Text(node.Delete(written, "metadata", "generateName"))
	job := node.Map("apiVersion", "batch/v1", "kind", "Job", "metadata", node.Map("name", ""))
	for key, value := range node.Fields(node.Delete(written, "metadata")) {
		node.Set(job, value, "metadata", key.Value)
	}
	job.Content = append(job.Content, written.Content...)
	node.SetDefault(job, "Never", "spec", "template", "spec", "restartPolicy") // a Job may not have a pod's default, Always
	kube.SetImages(job, images)
	addVariables(job, versionVariables(u, environment))

	nameParts := []string{check.JobNamePrefix, "verify", u.Config.Application, environment.Name}
	kube.SetLabel(job, kube.LabelVerifyEnvironment, environment.Name)
	versionsUnderTest := node.Map()
	for i, a := range artifactsWithVersion(u, environment) {
		version := u.Lock.Current(environment.Name, a.Reference).Version
		node.Set(versionsUnderTest, node.String(version.String()), a.Reference)
		if i == 0 {
			nameParts = append(nameParts, version.Tag)
			kube.SetLabel(job, kube.LabelVerifyArtifact, names.Truncate(names.Clean(version.Tag), names.MaxLabel))
		}
	}
	if namePrefix == "" {
		namePrefix = strings.Join(nameParts, "-") + "-"
	}
	attempt := u.Lock.Environment(environment.Name).Rollout.Attempt
	settings := node.Seq(check.Account, check.JobNamePrefix, environment.Name, string(stage), attempt)
	name := kube.JobName(namePrefix, identity, settings, versionsUnderTest)
	node.Set(job, node.String(name), "metadata", "name")
	return job
}

var illegalInVariableName = regexp.MustCompile(`[^A-Z0-9_]`)

// versionVariables returns the entries of env that tell a Job what it tests.
func versionVariables(u *krm.Unit, environment *api.Environment) []*yaml.Node {
	list := []*yaml.Node{node.Map("name", "KEELSON_ENVIRONMENT", "value", environment.Name)}
	referenceByName := map[string]string{}
	for _, a := range artifactsWithVersion(u, environment) {
		name := "KEELSON_VERSION_" + illegalInVariableName.ReplaceAllString(strings.ToUpper(a.Reference), "_")
		if other, clash := referenceByName[name]; clash {
			u.Errorf(a.Origin.At("reference"), "this reference and %q would both be %s in a Job; rename one", other, name)
		}
		referenceByName[name] = a.Reference
		list = append(list, node.Map("name", name, "value", u.Lock.Current(environment.Name, a.Reference).Version.Tag))
	}
	return list
}

// addVariables puts the variables first in each container's env, so that the user's
// variables can refer to them. It leaves out a variable that the container sets itself.
func addVariables(job *yaml.Node, variables []*yaml.Node) {
	for _, container := range kube.Containers(kube.PodSpec(job)) {
		written := node.Get(container, "env")
		if !node.IsMap(container) || !node.IsNull(written) && !node.IsSeq(written) {
			continue // Kubernetes will refuse this container anyway
		}
		env := node.Seq()
		for _, variable := range variables {
			hasSameName := func(n *yaml.Node) bool { return node.Text(n, "name") == node.Text(variable, "name") }
			if !slices.ContainsFunc(node.Items(written), hasSameName) {
				env.Content = append(env.Content, node.Copy(variable))
			}
		}
		env.Content = append(env.Content, node.Items(written)...)
		node.Set(container, env, "env")
	}
}
