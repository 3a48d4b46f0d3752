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

// preview is a branch's copy of an environment, its base. It is deleted with the
// branch, so it must not own any object that the base has too.
type preview struct {
	*krm.Unit
	*api.Environment
	// These record where the preview's objects were before they moved, so that
	// references to them can follow.
	oldNamespaces map[string]bool
	oldIDs        map[kube.ID]bool
}

// baseNamespace returns the namespace of the objects that do not name their own.
// For a preview that is its base's namespace: the objects stay there until the
// base's patches, which may select by namespace, have been applied.
func baseNamespace(e *api.Environment) string {
	return cmp.Or(cmp.Or(e.PreviewOf, e).Namespace, "default")
}

// isolatePreview moves a preview's objects into its own namespace, and drops the
// objects that cannot go there.
func isolatePreview(u *krm.Unit, e *api.Environment) {
	p := preview{u, e, map[string]bool{}, map[kube.ID]bool{}}
	u.Objects = slices.DeleteFunc(u.Objects, func(o *krm.Object) bool { return p.contains(o) && !p.keeps(o) })
	for _, o := range p.objectsToMove() {
		id := kube.Identify(o.Node)
		p.oldIDs[id] = true
		if id.Namespace != "" {
			p.oldNamespaces[id.Namespace] = true
		}
	}
	p.dropNameClashes()
	hasNamespace := map[krm.Place]bool{}
	for _, o := range p.objectsToMove() {
		if kube.Identify(o.Node).Is("", "Namespace") {
			node.Set(o.Node, node.String(e.Namespace), "metadata", "name")
			kube.DeleteMetadata(o.Node, "annotations", kube.AnnotationPrune)
			hasNamespace[o.Place] = o.Withheld == ""
		} else {
			p.move(o.Node)
		}
	}
	// Make the preview's Namespace wherever the base had none to rename.
	for _, request := range u.Objects {
		if request.Request == nil || request.Request.Function != "overlay" {
			continue
		}
		if place := request.Place; place.Environment == e.Name && place.Stage == krm.Deploy && !hasNamespace[place] {
			o := request.With(node.Map("apiVersion", "v1", "kind", "Namespace", "metadata", node.Map("name", e.Namespace)))
			o.Application = u.Config.Application
			setLabels(o)
			u.Objects = append(u.Objects, o)
		}
	}
}

func (p preview) contains(o *krm.Object) bool {
	return o.Request == nil && o.Place.Environment == p.Name
}

// objectsToMove returns the objects that go into the preview's namespace.
func (p preview) objectsToMove() []*krm.Object {
	return slices.DeleteFunc(slices.Clone(p.Objects), func(o *krm.Object) bool { return !p.contains(o) || isArtifactSource(o) })
}

// isArtifactSource reports whether o is a Flux source that expand made from an
// artifactSpec. Such a source belongs to this environment alone, and does not
// move because it must stay in the namespace of its Secret.
func isArtifactSource(o *krm.Object) bool {
	return kube.Identify(o.Node).Group == kube.GroupSource && strings.HasSuffix(o.Origin.Field, "artifactSpec")
}

// keeps reports whether the preview can have its own copy of an object.
func (p preview) keeps(o *krm.Object) bool {
	switch id := kube.Identify(o.Node); {
	case id.Is("", "Namespace"):
		// The base's Namespace is kept and renamed, so that the preview's has the same labels.
		return id.Name == baseNamespace(p.Environment) && o.Withheld == ""
	case o.Withheld != "":
	case id.Namespace == "":
		p.Notef(o.Origin, "previews leave out %s, which is one for the whole cluster", id)
		return false
	case o.Verbatim:
		p.Warnf(o.Origin, "previews leave out %s, as it is encrypted together with its namespace; use keelson seal and a k8s/credential@v1 resource", id)
		return false
	}
	for _, host := range routedHosts(o.Node) {
		if slices.ContainsFunc(p.Objects, func(other *krm.Object) bool {
			return other != nil && other.Place.Environment != p.Name && slices.Contains(routedHosts(other.Node), host)
		}) {
			p.Warnf(o.Origin, "previews leave out %s/%s, which would take the traffic for %s from another environment; take the host from a value, and set that under the preview's values",
				node.Text(o.Node, "kind"), node.Text(o.Node, "metadata", "name"), cmp.Or(host, "any host"))
			return false
		}
	}
	return true
}

// move puts an object in the preview's namespace, and updates its references to
// other objects that move there too.
func (p preview) move(object *yaml.Node) {
	id := kube.Identify(object)
	node.Set(object, node.String(p.Namespace), "metadata", "namespace")
	for _, subject := range node.Items(node.Get(object, "subjects")) {
		if p.oldNamespaces[node.Text(subject, "namespace")] {
			node.Set(subject, node.String(p.Namespace), "namespace")
		}
	}
	if id.Is("", "Service") {
		dropFixedAddresses(node.Get(object, "spec"))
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
	// A reference without a namespace meant the object's old one, so each gets an explicit namespace.
	updateReference := func(reference *yaml.Node, group, kind string) {
		if !node.IsMap(reference) {
			return
		}
		namespace := cmp.Or(node.Text(reference, "namespace"), id.Namespace)
		target := kube.ID{Group: group, Kind: kind, Namespace: namespace, Name: node.Text(reference, "name")}
		if p.oldIDs[target] {
			target.Namespace = p.Namespace
		}
		node.Set(reference, node.String(target.Namespace), "namespace")
	}
	for _, source := range []*yaml.Node{node.Get(spec, "sourceRef"), node.Get(spec, "chartRef"), node.Get(spec, "chart", "spec", "sourceRef")} {
		updateReference(source, kube.GroupSource, node.Text(source, "kind"))
	}
	for _, dependency := range node.Items(node.Get(spec, "dependsOn")) {
		updateReference(dependency, id.Group, id.Kind)
	}
}
