// Package krm holds the types that all of Keelson's functions share.
//
// A function is a [Func]. It is handed one [Unit] at a time, and adds, changes or replaces the unit's
// objects. An [Object] may also be a [Request]: a placeholder that a later function replaces with real
// objects. Package host runs a Func under kpt or kustomize.
package krm

import (
	"context"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
)

// Func is one step of rendering. It reports problems with the user's files as findings in the Unit,
// and returns an error only for a failure outside them, such as a registry that is down. It may be
// called for several units at the same time.
type Func func(context.Context, *Unit) error

// Unit is one config with its lock and the objects that have been made from it so far.
type Unit struct {
	Config  *api.DeliveryConfig // nil in the unit of standalone objects, which belong to no config
	Lock    *api.DeliveryLock   // nil until keelson update has written one
	Shared  *Shared
	Objects []*Object
	// Machines are output files for tools other than Flux. They are lost when functions run as separate processes.
	Machines []MachineFile
	api.Findings
}

// MachineFile is a file that configures an account's machines or its cloud, and that Flux does not apply.
type MachineFile struct {
	Place Place // its Stage is empty
	// Name is a slash-separated path within the place's folder.
	Name string
	Data []byte
	// Use tells the reader of the output which tool the file is meant for.
	Use string
}

// Shared is what all units of a source tree may read, and none may change.
type Shared struct {
	Platform    *api.Platform
	Credentials []*api.SealedCredential
	// CRDs are the CustomResourceDefinitions of the source tree, in the order of their files.
	CRDs []*yaml.Node
	// ReadFile reads a file by its path in the source tree. It is nil under a host that hands over only
	// objects, such as kpt.
	ReadFile func(file string) ([]byte, error)
	// Options are the settings from the functionConfig, when a host runs one function on its own.
	Options map[string]string
}

// Stage is the part of an environment that one Flux Kustomization applies.
type Stage string

// The stages, in the order in which Flux applies them.
const (
	Prepare Stage = "prepare"
	Deploy  Stage = "deploy"
	Verify  Stage = "verify"
)

// Place says where an object goes.
type Place struct {
	Config      string `json:"config"`
	Environment string `json:"environment"`
	Account     string `json:"account"`
	Stage       Stage  `json:"stage"`
}

// Object is a Kubernetes object on its way to the output, or a request for some.
type Object struct {
	Node  *yaml.Node `json:"-"` // nil in a request
	Place Place      `json:"place"`
	// Origin is where the object, or whatever it was generated from, is written.
	Origin api.Origin `json:"origin"`
	// Application is the value of the label app.kubernetes.io/name.
	Application string `json:"application,omitempty"`
	// Request is set if this is a placeholder for objects that a later function makes.
	Request *Request `json:"request,omitempty"`
	// Withheld is set on an object that is not written to the output. It stays in the unit so that the
	// guards against accidental removal know why it is missing.
	Withheld Withheld `json:"withheld,omitempty"`
	// Verbatim is set on an object that a person encrypted. No function may change it, since that would
	// break its decryption.
	Verbatim bool `json:"verbatim,omitempty"`
	// Exclusive is set on an object that several configs must not share, even if their copies are equal.
	// It holds the advice that the error gives when they do.
	Exclusive string `json:"exclusive,omitempty"`
	// Patches are the patches that the function overlay has applied to the object, in order.
	Patches []Patch `json:"patches,omitempty"`
	// Resource is the entry of the config that the object was made from, if any. It is lost when functions
	// run as separate processes.
	Resource *api.Resource `json:"-"`
	// Path is the object's file in the output. The function emit sets it.
	Path string `json:"-"`
}

// Patch is what one patch did to an object.
type Patch struct {
	Origin api.Origin `json:"origin"`
	// Changed has the paths of the outermost fields that the patch changed, such as .spec.containers[main].image.
	Changed []string `json:"changed,omitempty"`
}

// Withheld is the reason why an object is left out.
type Withheld string

// The reasons for leaving an object out.
const (
	// Waiting means that an artifact which the object needs has no version in its environment yet.
	Waiting Withheld = "waiting"
	// Retired means that the config has retired the object's resource.
	Retired Withheld = "retired"
	// NotDue is for a Job that must not run: a check that waits for the workloads in another
	// account, or a preDeploy Job after a rollback.
	NotDue Withheld = "not-due"
)

// Request asks a later function for objects. That function replaces it, using [Unit.Answer].
type Request struct {
	// Function is the name of the function that is asked.
	Function string `json:"function"`
	// Index is a position in the environment's Resources, or for a Job in its PreDeploy or VerifyWith,
	// depending on the stage.
	Index int `json:"index,omitempty"`
}

// With returns a copy of o that holds n and is not a request. The copy keeps the place, the origin and
// all other fields, so the answer to a withheld request is withheld too.
func (o *Object) With(n *yaml.Node) *Object {
	object := *o
	object.Node = n
	object.Request = nil
	return &object
}

// Answer replaces each request to the named function with the objects that answer returns for it. If
// that takes the config over its limit of objects, Answer adds an error and removes all objects.
func (u *Unit) Answer(function string, answer func(request *Object, environment *api.Environment) []*Object) {
	if u.Config == nil {
		return
	}
	var objects []*Object
	for _, o := range slices.Clone(u.Objects) {
		environment := u.Config.Environment(o.Place.Environment)
		if o.Request != nil && o.Request.Function == function && environment != nil {
			objects = append(objects, answer(o, environment)...)
		} else {
			objects = append(objects, o)
		}
		if !u.Config.Fits(len(objects), &u.Findings) {
			u.Objects = nil // so that later functions have nothing to do
			return
		}
	}
	u.Objects = objects
}

// AnswerResources is like [Unit.Answer] for requests that stand for a resource, and passes that
// resource to answer.
func (u *Unit) AnswerResources(function string, answer func(request *Object, r *api.Resource) []*Object) {
	u.Answer(function, func(request *Object, environment *api.Environment) []*Object {
		if request.Request.Index >= len(environment.Resources) {
			return []*Object{request}
		}
		return answer(request, environment.Resources[request.Request.Index])
	})
}

// Chain returns a function that runs the given functions in order. It stops at a returned error, but
// not at a finding, so that one render reports all findings.
func Chain(functions ...Func) Func {
	return func(ctx context.Context, u *Unit) error {
		for _, f := range functions {
			if err := f(ctx, u); err != nil {
				return err
			}
		}
		return nil
	}
}
