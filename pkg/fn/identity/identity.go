// Package identity turns k8s/identity@v1 resources, and KOTS's Identity with its
// IdentityConfig, into the objects that deploy Dex, an OpenID Connect provider.
package identity

import (
	"cmp"
	"context"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/model/manifest"
	"github.com/keelson-fn/keelson/pkg/internal/model/versions"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// defaultImage applies if a resource names no artifact. Keep its tag the same as
// in docs/functions/identity.md.
const defaultImage = "ghcr.io/dexidp/dex:v2.45.1@sha256:8499afd690c437f52301efd2b05b2455da5bd2dfc20332cd697dc9937f808462"

// Run answers the requests for identities, and replaces each Identity and its
// IdentityConfig by their objects.
func Run(_ context.Context, u *krm.Unit) error {
	configs := pairIdentities(u)
	u.AnswerResources("identity", func(request *krm.Object, r *api.Resource) []*krm.Object {
		return fromResource(u, request, r)
	})
	var objects []*krm.Object
	for _, o := range u.Objects {
		if kube.FunctionFor(o.Node) != "identity" {
			objects = append(objects, o)
		} else if config := configs[o]; config != nil {
			objects = append(objects, fromKOTSPair(u, o, config)...)
		}
	}
	u.Objects = objects
	return nil
}

// located is a value of the input, together with its origin.
type located struct {
	at    api.Origin
	value *yaml.Node
}

func (l located) get(path ...string) located {
	return located{l.at.At(path...), node.Get(l.value, path...)}
}

func fromResource(u *krm.Unit, request *krm.Object, r *api.Resource) []*krm.Object {
	if r.Spec.Identity == nil || r.Spec.Config == nil {
		return nil // parsing has reported the missing field
	}
	spec := located{r.Origin.At("spec"), node.Map(
		"name", cmp.Or(r.Spec.Name, r.Spec.Metadata["application"]), "namespace", r.Spec.Namespace,
		"identity", r.Spec.Identity, "config", r.Spec.Config)}
	spec.value = manifest.NewFiller(u, r, request.Place).Render(spec.at, spec.value)
	if spec.value == nil {
		return nil
	}
	d := newDex(u, request, spec.get("name"), spec.get("namespace"))
	// While the artifact waits for its first version, the objects are not written,
	// so the default image can stand in.
	if images, waiting := versions.PinnedImages(u.Lock, request.Place.Environment, r.Images...); len(r.Images) > 0 && len(waiting) == 0 {
		d.image = images[r.Images[0].Reference]
	}
	return d.build(spec.get("identity"), spec.get("config"))
}

func fromKOTSPair(u *krm.Unit, identityObject, configObject *krm.Object) []*krm.Object {
	identity := located{identityObject.Origin, identityObject.Node}
	config := located{configObject.Origin, configObject.Node}
	namespace := identity.get("metadata", "namespace")
	configNamespace := config.get("metadata", "namespace")
	if node.Text(namespace.value) == "" {
		namespace = configNamespace
	}
	d := newDex(u, identityObject, identity.get("metadata", "name"), namespace)
	if name := node.Text(configNamespace.value); name != "" && name != d.namespace {
		u.Errorf(configNamespace.at, "its Identity is in the namespace %s; give both the same one", d.namespace)
	}
	checkEnvelope(u, identity)
	checkEnvelope(u, config)
	d.labels = node.Get(identity.value, "metadata", "labels")
	return d.build(identity.get("spec"), config.get("spec"))
}

// checkEnvelope checks the fields of an Identity or IdentityConfig outside its spec.
func checkEnvelope(u *krm.Unit, object located) {
	manifest.CheckMetadata(&u.Findings, object.at, object.value)
	if node.Text(object.value, "apiVersion") != "kots.io/v1beta1" {
		u.Errorf(object.at.At("apiVersion"), "this version is not known; write kots.io/v1beta1")
	}
	for key := range node.Fields(object.value) {
		if !slices.Contains([]string{"apiVersion", "kind", "metadata", "spec", "status"}, key.Value) {
			u.Errorf(object.at.At(key.Value), "%s cannot stand here; settings go under spec", key.Value)
		}
	}
}
