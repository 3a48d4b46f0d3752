// Package application turns k8s/application@v1 resources and FIAAS Applications
// into a Deployment, with its Service, Ingresses and other supporting objects.
package application

import (
	"cmp"
	"context"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/fn/application/internal/fiaas"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/model/manifest"
	"github.com/keelson-fn/keelson/pkg/internal/model/versions"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// standInImage is the image of an application that waits for its first version.
// Its objects are not written, but building them reports mistakes early.
const standInImage = "waiting:0.0.0"

// Run answers the requests for applications, and replaces each Application by its objects.
func Run(_ context.Context, u *krm.Unit) error {
	e := &expander{Unit: u, optionsByAccount: map[string]*fiaas.Options{}, inputObjects: slices.Clone(u.Objects)}
	if u.Config != nil {
		u.AnswerResources("application", e.answer)
	}
	var objects []*krm.Object
	for _, o := range u.Objects {
		if o.Node == nil || !kube.IsApplication(o.Node) {
			objects = append(objects, o)
		} else if options := e.options(o.Place.Account); options != nil {
			nodes := fiaas.FromApplication(&u.Findings, o.Origin, o.Node, e.defaultNamespace(o.Place), options)
			objects = append(objects, e.wrap(o, nodes)...)
		}
	}
	u.Objects = objects
	return nil
}

type expander struct {
	*krm.Unit
	optionsByAccount map[string]*fiaas.Options
	inputObjects     []*krm.Object // the unit's objects before this function
}

func (e *expander) answer(request *krm.Object, r *api.Resource) []*krm.Object {
	at := r.Origin.At("spec")
	spec := node.Map("name", cmp.Or(r.Spec.Name, r.Spec.Metadata["application"]), "namespace", r.Spec.Namespace)
	if r.Spec.Config != nil {
		node.Set(spec, r.Spec.Config, "config")
	}
	spec = manifest.NewFiller(e.Unit, r, request.Place).Render(at, spec)
	options := e.options(request.Place.Account)
	if spec == nil || options == nil || len(r.Images) == 0 {
		return nil // an error has been reported in each of these cases
	}
	image := standInImage
	if images, waiting := versions.PinnedImages(e.Lock, request.Place.Environment, r.Images[0]); len(waiting) == 0 {
		image = images[r.Images[0].Reference]
	}
	node.Set(spec, node.String(image), "image")
	return e.wrap(request, fiaas.FromResource(&e.Findings, at, spec, e.defaultNamespace(request.Place), options))
}

// options returns an account's options, or nil if they have an error. They are
// read once, so that a unit reports each of their findings once.
func (e *expander) options(account string) *fiaas.Options {
	options, ok := e.optionsByAccount[account]
	if !ok {
		platform := e.Shared.Platform
		options = fiaas.ReadOptions(&e.Findings, platform.Account(account).Application, func(key string) api.Origin {
			return platform.ApplicationOrigin(account, key)
		})
		e.optionsByAccount[account] = options
	}
	return options
}

// defaultNamespace returns the namespace of an object that does not name its own.
func (e *expander) defaultNamespace(place krm.Place) string {
	if e.Config != nil {
		if environment := e.Config.Environment(place.Environment); environment != nil && environment.Namespace != "" {
			return environment.Namespace
		}
	}
	return "default"
}

// wrap turns nodes into objects with the place and origin of source. It leaves
// out a ServiceAccount that the unit already has, so that the user's own wins.
func (e *expander) wrap(source *krm.Object, nodes []*yaml.Node) []*krm.Object {
	var objects []*krm.Object
	for _, n := range nodes {
		if id := kube.Identify(n); !id.Is("", "ServiceAccount") || !e.hasInputObject(source.Place, id) {
			objects = append(objects, source.With(n))
		}
	}
	return objects
}

func (e *expander) hasInputObject(place krm.Place, id kube.ID) bool {
	return slices.ContainsFunc(e.inputObjects, func(o *krm.Object) bool {
		if o.Node == nil || o.Place != place || o.Withheld == krm.Retired {
			return false
		}
		other := kube.Identify(o.Node)
		other.Namespace = cmp.Or(other.Namespace, e.defaultNamespace(place))
		return other == id
	})
}
