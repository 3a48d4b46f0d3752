package emit

import (
	"cmp"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// copiesForPrepare returns, for the prepare stage, copies of the objects that its Jobs
// cannot start without. They are copied, not moved: Flux would prune an object
// that left deploy before prepare had taken it over.
func copiesForPrepare(objects []*krm.Object) []*krm.Object {
	jobs := map[krm.Place][]*yaml.Node{}
	var places []krm.Place
	for _, o := range objects {
		// Jobs that are not due count too, so that a rollback does not change the copies.
		if o.Place.Stage == krm.Prepare && o.Request == nil {
			if jobs[o.Place] == nil {
				places = append(places, o.Place)
			}
			jobs[o.Place] = append(jobs[o.Place], o.Node)
		}
	}
	var copies []*krm.Object
	for _, place := range places {
		deploy := place
		deploy.Stage = krm.Deploy
		candidates := slices.DeleteFunc(slices.Clone(objects), func(o *krm.Object) bool {
			return o.Place != deploy || o.Request != nil || o.Withheld != ""
		})
		for _, o := range neededBy(jobs[place], candidates) {
			copied := o.With(node.Copy(o.Node))
			copied.Place = place
			if !kube.FullyCoveredByMAC(copied.Node) {
				kube.SetAnnotation(copied.Node, kube.AnnotationPrune, "disabled")
			}
			copies = append(copies, copied)
		}
	}
	return copies
}

// objectKey identifies an object the way that other objects refer to it, which is without its API group.
type objectKey struct{ kind, namespace, name string }

// neededBy returns the candidates that the Jobs need, directly or through other candidates.
func neededBy(jobs []*yaml.Node, candidates []*krm.Object) []*krm.Object {
	wanted := map[objectKey]bool{}
	for _, job := range jobs {
		serviceAccount := cmp.Or(node.Text(kube.PodTemplate(job), "spec", "serviceAccountName"), "default")
		wanted[objectKey{"ServiceAccount", kube.Identify(job).Namespace, serviceAccount}] = true
		addReferences(wanted, job)
	}
	var needed []*krm.Object
	for found := true; found; {
		found = false
		for _, o := range candidates {
			if !slices.Contains(needed, o) && provides(o.Node, wanted) {
				needed = append(needed, o)
				found = true
				addReferences(wanted, o.Node)
			}
		}
	}
	return needed
}

func addReferences(wanted map[objectKey]bool, object *yaml.Node) {
	namespace := kube.Identify(object).Namespace
	wanted[objectKey{"Namespace", "", namespace}] = true
	for _, r := range kube.References(object) {
		wanted[objectKey{r.Kind, namespace, r.Name}] = true
		wanted[objectKey{r.Kind, "", r.Name}] = true // The kind may be cluster-scoped.
	}
}

// provides reports whether an object is wanted itself, makes a wanted Secret, or binds a role to a wanted subject.
func provides(object *yaml.Node, wanted map[objectKey]bool) bool {
	id := kube.Identify(object)
	if secret, ok := kube.ProducedSecret(object); ok {
		return wanted[objectKey{secret.Kind, id.Namespace, secret.Name}]
	}
	if id.Kind == "RoleBinding" || id.Kind == "ClusterRoleBinding" {
		return slices.ContainsFunc(node.Items(node.Get(object, "subjects")), func(subject *yaml.Node) bool {
			return wanted[objectKey{node.Text(subject, "kind"), cmp.Or(node.Text(subject, "namespace"), id.Namespace), node.Text(subject, "name")}]
		})
	}
	return wanted[objectKey{id.Kind, id.Namespace, id.Name}]
}
