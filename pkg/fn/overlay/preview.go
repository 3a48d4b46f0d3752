package overlay

import (
	"cmp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// preview is a branch's copy of an environment. It is deleted with the branch,
// so it must own nothing that its base has.
type preview struct {
	*krm.Unit
	*api.Environment
	// left has the namespaces that its objects were in, and moved their identities there.
	left  map[string]bool
	moved map[kube.ID]bool
}

// home is the namespace of the objects that name none. A preview's are in that
// of its base until the base's patches, which may select by it, are applied.
func home(e *api.Environment) string { return cmp.Or(cmp.Or(e.PreviewOf, e).Namespace, "default") }

// isolate moves a preview's objects into its namespace, and drops those that cannot be there.
func isolate(u *krm.Unit, e *api.Environment) {
	p := preview{u, e, map[string]bool{}, map[kube.ID]bool{}}
	u.Objects = slices.DeleteFunc(u.Objects, func(o *krm.Object) bool { return p.holds(o) && !p.keeps(o) })
	for _, o := range p.moving() {
		id := kube.Identify(o.Node)
		p.left[id.Namespace], p.moved[id] = id.Namespace != "", true
	}
	p.dropTwins()
	hasNamespace := map[krm.Place]bool{}
	for _, o := range p.moving() {
		if kube.Identify(o.Node).Is("", "Namespace") {
			node.Set(o.Node, node.String(e.Namespace), "metadata", "name")
			kube.DeleteMetadata(o.Node, "annotations", kube.AnnotationPrune)
			hasNamespace[o.Place] = o.Withheld == ""
		} else {
			p.move(o.Node)
		}
	}
	for _, request := range u.Objects {
		if r := request.Request; r != nil && r.Function == "overlay" && request.Place.Environment == e.Name && request.Place.Stage == krm.Deploy && !hasNamespace[request.Place] {
			o := request.With(node.Map("apiVersion", "v1", "kind", "Namespace", "metadata", node.Map("name", e.Namespace)))
			o.Application = u.Config.Application
			setLabels(o)
			u.Objects = append(u.Objects, o)
		}
	}
}

func (p preview) holds(o *krm.Object) bool { return o.Request == nil && o.Place.Environment == p.Name }

// moving returns the objects that go into the preview's namespace.
func (p preview) moving() []*krm.Object {
	return slices.DeleteFunc(slices.Clone(p.Objects), func(o *krm.Object) bool { return !p.holds(o) || isOwnSource(o) })
}

// isOwnSource reports whether expand has made the object for this environment
// alone. It stays beside its Secret.
func isOwnSource(o *krm.Object) bool {
	return kube.Identify(o.Node).Group == kube.GroupSource && strings.HasSuffix(o.Origin.Field, "artifactSpec")
}

func (p preview) keeps(o *krm.Object) bool {
	switch id := kube.Identify(o.Node); {
	case id.Is("", "Namespace"):
		return id.Name == home(p.Environment) && o.Withheld == "" // with its labels, it becomes the preview's
	case o.Withheld != "":
	case id.Namespace == "":
		p.Notef(o.Origin, "previews leave out %s, which is one for the whole cluster", id)
		return false
	case o.Verbatim:
		p.Warnf(o.Origin, "previews leave out %s, as it is encrypted together with its namespace; use keelson seal and a k8s/credential@v1 resource", id)
		return false
	}
	for _, host := range hosts(o.Node) {
		if slices.ContainsFunc(p.Objects, func(other *krm.Object) bool {
			return other != nil && other.Place.Environment != p.Name && slices.Contains(hosts(other.Node), host)
		}) {
			p.Warnf(o.Origin, "previews leave out %s/%s, which would take the traffic for %s from another environment; take the host from a value, and set that under the preview's values",
				node.Text(o.Node, "kind"), node.Text(o.Node, "metadata", "name"), cmp.Or(host, "any host"))
			return false
		}
	}
	return true
}

// move gives an object, and its references to what moves with it, the preview's namespace.
func (p preview) move(object *yaml.Node) {
	id, own := kube.Identify(object), func() *yaml.Node { return node.String(p.Namespace) }
	node.Set(object, own(), "metadata", "namespace")
	for _, subject := range node.Items(node.Get(object, "subjects")) {
		if p.left[node.Text(subject, "namespace")] {
			node.Set(subject, own(), "namespace")
		}
	}
	if id.Is("", "Service") {
		freeAddresses(node.Get(object, "spec"))
	}
	if id.Is(kube.GroupKustomize, "Kustomization") || id.Is(kube.GroupHelm, "HelmRelease") {
		p.moveFlux(object, id)
	}
}

func (p preview) moveFlux(object *yaml.Node, id kube.ID) {
	spec := node.Get(object, "spec")
	if !node.IsMap(spec) {
		return // validate reports it
	}
	for _, field := range []string{"targetNamespace", "storageNamespace"} {
		if node.Get(spec, field) != nil || field == "targetNamespace" && id.Kind == "Kustomization" {
			node.Set(spec, node.String(p.Namespace), field)
		}
	}
	point := func(reference *yaml.Node, group, kind string) {
		if !node.IsMap(reference) {
			return
		}
		target := kube.ID{Group: group, Kind: kind, Namespace: cmp.Or(node.Text(reference, "namespace"), id.Namespace), Name: node.Text(reference, "name")}
		if p.moved[target] {
			target.Namespace = p.Namespace
		}
		node.Set(reference, node.String(target.Namespace), "namespace")
	}
	for _, source := range []*yaml.Node{node.Get(spec, "sourceRef"), node.Get(spec, "chartRef"), node.Get(spec, "chart", "spec", "sourceRef")} {
		point(source, kube.GroupSource, node.Text(source, "kind"))
	}
	for _, dependency := range node.Items(node.Get(spec, "dependsOn")) {
		point(dependency, id.Group, id.Kind)
	}
}
