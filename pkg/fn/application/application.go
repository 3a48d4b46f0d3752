// Package application turns k8s/application@v1 resources and FIAAS Applications
// into a Deployment and what goes with it.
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

// standIn lets an application that waits be checked, though it is not written.
const standIn = "waiting:0.0.0"

// Run answers the requests for applications, and replaces each Application by its objects.
func Run(_ context.Context, u *krm.Unit) error {
	e := &expander{Unit: u, byAccount: map[string]*fiaas.Options{}, given: slices.Clone(u.Objects)}
	if u.Config != nil {
		u.AnswerResources("application", e.answer)
	}
	var objects []*krm.Object
	for _, o := range u.Objects {
		if o.Node == nil || !kube.IsApplication(o.Node) {
			objects = append(objects, o)
		} else if options := e.options(o.Place.Account); options != nil {
			objects = append(objects, e.place(o, fiaas.FromApplication(&u.Findings, o.Origin, o.Node, e.namespace(o.Place), options))...)
		}
	}
	u.Objects = objects
	return nil
}

type expander struct {
	*krm.Unit
	byAccount map[string]*fiaas.Options
	given     []*krm.Object // the unit's objects before this function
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
		return nil // each has been reported
	}
	image := standIn
	if images, waiting := versions.Images(e.Lock, request.Place.Environment, r.Images[0]); len(waiting) == 0 {
		image = images[r.Images[0].Reference]
	}
	node.Set(spec, node.String(image), "image")
	return e.place(request, fiaas.FromResource(&e.Findings, at, spec, e.namespace(request.Place), options))
}

// options returns an account's options, or nil if they have an error.
func (e *expander) options(account string) *fiaas.Options {
	options, ok := e.byAccount[account]
	if !ok {
		platform := e.Shared.Platform
		options = fiaas.ReadOptions(&e.Findings, platform.Account(account).Application, func(key string) api.Origin {
			return platform.ApplicationOrigin(account, key)
		})
		e.byAccount[account] = options
	}
	return options
}

// namespace returns the one for an object that names none.
func (e *expander) namespace(place krm.Place) string {
	if e.Config != nil {
		if environment := e.Config.Environment(place.Environment); environment != nil && environment.Namespace != "" {
			return environment.Namespace
		}
	}
	return "default"
}

// place puts the nodes where their source is, but for a ServiceAccount that someone has written.
func (e *expander) place(source *krm.Object, nodes []*yaml.Node) []*krm.Object {
	var objects []*krm.Object
	for _, n := range nodes {
		if id := kube.Identify(n); !id.Is("", "ServiceAccount") || !e.holds(source.Place, id) {
			objects = append(objects, source.With(n))
		}
	}
	return objects
}

func (e *expander) holds(place krm.Place, id kube.ID) bool {
	return slices.ContainsFunc(e.given, func(o *krm.Object) bool {
		if o.Node == nil || o.Place != place || o.Withheld == krm.Retired {
			return false
		}
		other := kube.Identify(o.Node)
		other.Namespace = cmp.Or(other.Namespace, e.namespace(place))
		return other == id
	})
}
