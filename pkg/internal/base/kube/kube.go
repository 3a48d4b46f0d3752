// Package kube holds what several functions need to know about Kubernetes objects: their
// identity and scope, labels and annotations, pod templates, references to other objects, and
// the names of the Jobs that run checks.
package kube

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// ID identifies an object within a cluster, whatever its API version.
type ID struct {
	Group, Kind, Namespace, Name string
}

// Identify returns an object's ID.
func Identify(object *yaml.Node) ID {
	group, _, grouped := strings.Cut(node.Text(object, "apiVersion"), "/")
	if !grouped {
		group = ""
	}
	return ID{group, node.Text(object, "kind"), node.Text(object, "metadata", "namespace"), node.Text(object, "metadata", "name")}
}

// String returns Kind/namespace/name, or Kind/name outside a namespace.
func (id ID) String() string {
	if id.Namespace == "" {
		return id.Kind + "/" + id.Name
	}
	return id.Kind + "/" + id.Namespace + "/" + id.Name
}

// Is reports whether the object has this group and kind. The core group is "".
func (id ID) Is(group, kind string) bool { return id.Group == group && id.Kind == kind }

// BuiltIn reports whether Kubernetes itself serves the group.
func BuiltIn(group string) bool {
	_, listed := clusterScoped[group]
	return !strings.Contains(group, ".") || listed && strings.HasSuffix(group, ".k8s.io") && !addOnGroups[group]
}

// IsList reports whether an object is only a wrapper around other objects, such as a List or a PodList.
func IsList(object *yaml.Node) bool {
	kind := node.Text(object, "kind")
	return kind == "List" || node.Get(object, "items") != nil && (kind == "" || strings.HasSuffix(kind, "List"))
}

// Label returns the value of a label, or "".
func Label(object *yaml.Node, key string) string { return node.Text(object, "metadata", "labels", key) }

// SetLabel sets a label.
func SetLabel(object *yaml.Node, key, value string) {
	node.Set(object, node.String(value), "metadata", "labels", key)
}

// Annotation returns the value of an annotation, or "".
func Annotation(object *yaml.Node, key string) string {
	return node.Text(object, "metadata", "annotations", key)
}

// SetAnnotation sets an annotation.
func SetAnnotation(object *yaml.Node, key, value string) {
	node.Set(object, node.String(value), "metadata", "annotations", key)
}

// DeleteMetadata removes keys from the metadata field "labels" or "annotations", and removes
// the field too if that leaves it empty.
func DeleteMetadata(object *yaml.Node, field string, keys ...string) {
	for _, key := range keys {
		node.Delete(object, "metadata", field, key)
	}
	if n := node.Get(object, "metadata", field); n != nil && len(n.Content) == 0 {
		node.Delete(object, "metadata", field)
	}
}

// Encrypted reports whether sops has encrypted the object.
func Encrypted(object *yaml.Node) bool { return node.Text(object, "sops", "mac") != "" }

// FullyCoveredByMAC reports whether sops' integrity check covers the whole object, so that
// even a new label would break it.
func FullyCoveredByMAC(object *yaml.Node) bool {
	return Encrypted(object) && node.Text(object, "sops", "mac_only_encrypted") != "true"
}

// PodTemplate returns the template from which a workload makes its pods, or nil.
func PodTemplate(object *yaml.Node) *yaml.Node {
	for _, path := range [][]string{{"spec", "template"}, {"spec", "jobTemplate", "spec", "template"}, {"template"}} {
		if template := node.Get(object, path...); node.IsSeq(node.Get(template, "spec", "containers")) {
			return template
		}
	}
	return nil
}

// SetImages replaces each field named image whose whole value is a key of images.
func SetImages(object *yaml.Node, images map[string]string) {
	node.Walk(object, func(key string, value *yaml.Node) {
		if image, ok := images[node.Text(value)]; ok && key == "image" {
			comment := value.LineComment
			*value = *node.String(image)
			value.LineComment = comment
		}
	})
}

// IsApplication reports whether an object is FIAAS's Application.
func IsApplication(object *yaml.Node) bool {
	return Identify(object).Is("fiaas.schibsted.io", "Application")
}

// FunctionFor returns the name of the function that turns this kind of object into others, or "".
func FunctionFor(object *yaml.Node) string {
	switch id := Identify(object); {
	case IsApplication(object):
		return "application"
	case id.Is("kots.io", "Identity"), id.Is("kots.io", "IdentityConfig"):
		return "identity"
	}
	return ""
}

// AddPullSecret adds a name to a pod spec's imagePullSecrets, unless the name is empty or already listed.
func AddPullSecret(pod *yaml.Node, name string) {
	secrets := node.Items(node.Get(pod, "imagePullSecrets"))
	if name != "" && !slices.ContainsFunc(secrets, func(n *yaml.Node) bool { return node.Text(n, "name") == name }) {
		list := node.Seq()
		list.Content = append(slices.Clone(secrets), node.Map("name", name))
		node.Set(pod, list, "imagePullSecrets")
	}
}

// PodSpec returns the spec of a Pod, or of a workload's pods, or nil.
func PodSpec(object *yaml.Node) *yaml.Node {
	if Identify(object).Is("", "Pod") {
		return node.Get(object, "spec")
	}
	return node.Get(PodTemplate(object), "spec")
}

// Containers returns the containers of a pod spec, init containers first.
func Containers(pod *yaml.Node) []*yaml.Node {
	return slices.Concat(node.Items(node.Get(pod, "initContainers")), node.Items(node.Get(pod, "containers")))
}
