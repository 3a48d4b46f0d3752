package emit

import (
	"cmp"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// needs returns, for the prepare stage, copies of the objects that its Jobs
// cannot start without. They are copied, not moved: Flux would prune an object
// that left deploy before prepare had taken it over.
func needs(objects []*krm.Object) []*krm.Object {
	jobs := map[krm.Place][]*yaml.Node{}
	var places []krm.Place
	for _, o := range objects {
		// Also those that are not due, so that a rollback does not change the copies.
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
		offered := slices.DeleteFunc(slices.Clone(objects), func(o *krm.Object) bool {
			return o.Place != deploy || o.Request != nil || o.Withheld != ""
		})
		for _, o := range neededBy(jobs[place], offered) {
			c := o.With(node.Copy(o.Node))
			if c.Place = place; !kube.Frozen(c.Node) {
				kube.SetAnnotation(c.Node, kube.AnnotationPrune, "disabled")
			}
			copies = append(copies, c)
		}
	}
	return copies
}

// name is an object's kind, namespace and name, as references give them.
type name [3]string

func neededBy(jobs []*yaml.Node, offered []*krm.Object) []*krm.Object {
	wanted := map[name]bool{}
	for _, job := range jobs {
		wanted[name{"ServiceAccount", kube.Identify(job).Namespace, cmp.Or(node.Text(kube.PodTemplate(job), "spec", "serviceAccountName"), "default")}] = true
		addReferences(wanted, job)
	}
	var needed []*krm.Object
	for found := true; found; {
		found = false
		for _, o := range offered {
			if !slices.Contains(needed, o) && provides(o.Node, wanted) {
				needed, found = append(needed, o), true
				addReferences(wanted, o.Node)
			}
		}
	}
	return needed
}

func addReferences(wanted map[name]bool, object *yaml.Node) {
	namespace := kube.Identify(object).Namespace
	wanted[name{"Namespace", "", namespace}] = true
	for _, r := range kube.References(object) {
		wanted[name{r.Kind, namespace, r.Name}], wanted[name{r.Kind, "", r.Name}] = true, true
	}
}

// provides reports whether an object is, makes or empowers one that is wanted.
func provides(object *yaml.Node, wanted map[name]bool) bool {
	id := kube.Identify(object)
	if secret, ok := kube.MadeSecret(object); ok {
		return wanted[name{secret.Kind, id.Namespace, secret.Name}]
	}
	if id.Kind == "RoleBinding" || id.Kind == "ClusterRoleBinding" {
		return slices.ContainsFunc(node.Items(node.Get(object, "subjects")), func(subject *yaml.Node) bool {
			return wanted[name{node.Text(subject, "kind"), cmp.Or(node.Text(subject, "namespace"), id.Namespace), node.Text(subject, "name")}]
		})
	}
	return wanted[name{id.Kind, id.Namespace, id.Name}]
}
