// Package expand turns a delivery config and its lock into objects with pinned
// images. What needs another function it leaves as a request.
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

// Run replaces the unit's objects by those of its config.
func Run(_ context.Context, u *krm.Unit) error {
	u.Objects = nil
	covered := checkLock(u)
	for _, environment := range u.Config.Environments {
		e := expansion{Unit: u, environment: environment, quiet: !covered}
		for i, resource := range environment.Resources {
			e.resource(i, resource)
		}
		e.stages()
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

// checkLock reports whether the lock covers every artifact that is in use.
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
			// The config's address is not repeated: it may have been refused for holding a password.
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
	quiet       bool // the lock is at fault, so waiting needs no note
}

func (e expansion) add(o krm.Object, stage krm.Stage, accounts []string) {
	for _, account := range accounts {
		placed := o
		placed.Place = krm.Place{Config: e.Config.Name, Environment: e.environment.Name, Account: account, Stage: stage}
		e.Objects = append(e.Objects, &placed)
	}
}

func (e expansion) resource(index int, r *api.Resource) {
	if r.Owner() == "" || e.environment.Retired {
		return
	}
	base := krm.Object{Origin: r.Origin, Resource: r, Application: r.Spec.Metadata["application"], Request: &krm.Request{Function: r.Owner(), Index: index}}
	switch _, waiting := versions.Images(e.Lock, e.environment.Name, r.Needs...); {
	case r.Retired:
		base.Withheld = krm.Retired
	case len(waiting) > 0:
		base.Withheld = krm.Waiting
		if !e.quiet {
			e.Notef(r.Origin, "left out of %s, which waits for its first version of %s; keelson status says why",
				e.environment.Name, strings.Join(waiting, " and "))
		}
	}
	e.checkTypes(r)
	e.add(base, krm.Deploy, r.Spec.Locations.Accounts)
}

// objects answers a request for one of expand's own kinds.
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

// checkTypes catches a reference that was reused for another type of artifact.
func (e expansion) checkTypes(r *api.Resource) {
	for _, a := range r.Needs {
		current := e.Lock.Current(e.environment.Name, a.Reference)
		if current != nil && !artifact.TypeOf(a).Fits(current) {
			e.Errorf(a.Origin, "the lock's version of %q is not that of a %s artifact; give the artifact a new reference, and run keelson update", a.Reference, a.Type)
		}
	}
}

// stages asks for the environment's Jobs. It also leaves a request to overlay in
// each place, which shows emit that the place exists and that no step was skipped.
func (e expansion) stages() {
	place := krm.Object{Origin: e.environment.Origin, Request: &krm.Request{Function: "overlay"}}
	e.jobs(place, krm.Prepare, e.environment.PreDeploy)
	e.add(place, krm.Deploy, e.environment.Accounts)
	e.jobs(place, krm.Verify, e.environment.VerifyWith)
}

func (e expansion) jobs(place krm.Object, stage krm.Stage, jobs []*api.Job) {
	var accounts []string
	for i, job := range jobs {
		accounts = append(accounts, job.Accounts...)
		e.add(krm.Object{
			Origin: job.Origin, Application: e.Config.Application, Request: &krm.Request{Function: "verify", Index: i},
		}, stage, job.Accounts)
	}
	slices.Sort(accounts)
	e.add(place, stage, slices.Compact(accounts))
}
