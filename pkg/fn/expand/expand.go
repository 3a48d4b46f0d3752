// Package expand is the first function of a render. It turns a config and its lock into objects with
// pinned images. For the Jobs, and the kinds of resource that other functions render, it leaves
// requests.
package expand

import (
	"context"
	"slices"
	"strings"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/model/artifact"
	"github.com/keelson-fn/keelson/pkg/internal/model/manifest"
	"github.com/keelson-fn/keelson/pkg/internal/model/versions"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// Run replaces the unit's objects with the objects and requests that its config describes.
func Run(_ context.Context, u *krm.Unit) error {
	u.Objects = nil
	lockComplete := checkLock(u)
	for _, environment := range u.Config.Environments {
		e := expansion{Unit: u, environment: environment, lockIncomplete: !lockComplete}
		for i, resource := range environment.Resources {
			e.requestResource(i, resource)
		}
		e.requestStages()
		for _, n := range environment.Notifications {
			if n.Type == api.Slack && u.Shared.Platform.Webhook.URLFromEnv == "" {
				u.Warnf(n.Origin, "nothing is sent to %s, as the Platform has no webhook; add spec.webhook.urlFromEnv there", n.Address)
			}
		}
	}
	u.AnswerResources("expand", func(request *krm.Object, r *api.Resource) []*krm.Object {
		return expansion{Unit: u, environment: u.Config.Environment(request.Place.Environment)}.objects(request, r)
	})
	return nil
}

// checkLock reports whether the lock has an entry for every artifact that is in use, and adds an error
// for each that it lacks.
func checkLock(u *krm.Unit) bool {
	covered := true
	for _, a := range u.Config.Artifacts {
		used := slices.ContainsFunc(u.Config.Environments, func(e *api.Environment) bool {
			return !e.Retired && slices.Contains(e.Artifacts, a)
		})
		if !used {
			continue
		}
		repository, err := u.Shared.Platform.Repository(a)
		switch {
		case err != nil:
			u.Errorf(a.Origin, "%v", err)
		case u.Lock == nil || u.Lock.Artifacts[a.Reference] == nil:
			covered = false
			u.Errorf(a.Origin, "no lock covers the artifact %q; run keelson update, and commit the lock", a.Reference)
		case u.Lock.Artifacts[a.Reference].Repository != repository:
			// The message leaves out the config's address, which may hold a password.
			u.Warnf(a.Origin, "the lock has %q from %s, and that is what is rendered; run keelson update to look at its new address",
				a.Reference, u.Lock.Artifacts[a.Reference].Repository)
		}
	}
	return covered
}

// expansion is the work on one environment.
type expansion struct {
	*krm.Unit
	environment *api.Environment
	// lockIncomplete is set if checkLock has reported a missing artifact. A note on each resource that
	// waits would only repeat that error.
	lockIncomplete bool
}

// add adds a copy of an object to the unit for each account.
func (e expansion) add(o krm.Object, stage krm.Stage, accounts []string) {
	for _, account := range accounts {
		placed := o
		placed.Place = krm.Place{Config: e.Config.Name, Environment: e.environment.Name, Account: account, Stage: stage}
		e.Objects = append(e.Objects, &placed)
	}
}

// requestResource adds a request for a resource in each of its accounts. Run answers those that are for expand itself.
func (e expansion) requestResource(index int, r *api.Resource) {
	if r.Owner() == "" || e.environment.Retired {
		return
	}
	request := krm.Object{
		Origin: r.Origin, Resource: r, Application: r.Spec.Metadata["application"],
		Request: &krm.Request{Function: r.Owner(), Index: index},
	}
	_, waiting := versions.PinnedImages(e.Lock, e.environment.Name, r.Needs...)
	switch {
	case r.Retired:
		request.Withheld = krm.Retired
	case len(waiting) > 0:
		request.Withheld = krm.Waiting
		if !e.lockIncomplete {
			e.Notef(r.Origin, "left out of %s, which waits for its first version of %s; keelson status says why",
				e.environment.Name, strings.Join(waiting, " and "))
		}
	}
	e.checkArtifactTypes(r)
	e.add(request, krm.Deploy, r.Spec.Locations.Accounts)
}

// objects answers a request for one of the kinds of resource that expand renders itself.
func (e expansion) objects(request *krm.Object, r *api.Resource) []*krm.Object {
	at := r.Origin.At("spec", "template")
	template := manifest.NewFiller(e.Unit, r, request.Place).Fill(at, r.Spec.Template)
	if template == nil {
		return nil
	}
	o := request.With(template)
	o.Origin = at
	if kind, ok := fluxKinds[r.Kind]; ok {
		return e.fluxObjects(kind, r, o)
	}
	return manifest.Objects(&e.Findings, o)
}

// checkArtifactTypes adds an error if the lock's version of an artifact is of another type than the
// config says. That happens when a reference is reused for a different artifact.
func (e expansion) checkArtifactTypes(r *api.Resource) {
	for _, a := range r.Needs {
		current := e.Lock.Current(e.environment.Name, a.Reference)
		if current != nil && !artifact.TypeOf(a).Fits(current) {
			e.Errorf(a.Origin, "the lock's version of %q is not that of a %s artifact; give the artifact a new reference, and run keelson update", a.Reference, a.Type)
		}
	}
}

// requestStages adds the requests for the environment's Jobs. It also adds a request to overlay in
// each place, which shows emit that the place exists and that no function was skipped.
func (e expansion) requestStages() {
	overlayRequest := krm.Object{Origin: e.environment.Origin, Request: &krm.Request{Function: "overlay"}}
	e.requestJobs(overlayRequest, krm.Prepare, e.environment.PreDeploy)
	e.add(overlayRequest, krm.Deploy, e.environment.Accounts)
	e.requestJobs(overlayRequest, krm.Verify, e.environment.VerifyWith)
}

// requestJobs adds a request for each Job of a stage, and overlayRequest in each account that has such a Job.
func (e expansion) requestJobs(overlayRequest krm.Object, stage krm.Stage, jobs []*api.Job) {
	var accounts []string
	for i, job := range jobs {
		accounts = append(accounts, job.Accounts...)
		e.add(krm.Object{
			Origin: job.Origin, Application: e.Config.Application, Request: &krm.Request{Function: "verify", Index: i},
		}, stage, job.Accounts)
	}
	slices.Sort(accounts)
	e.add(overlayRequest, stage, slices.Compact(accounts))
}
