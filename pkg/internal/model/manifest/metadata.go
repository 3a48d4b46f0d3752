package manifest

import (
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// CheckMetadata checks that an object's metadata has the shape that later functions rely on when they
// add to it. It also removes the keys of metadata that Kubernetes does not have.
func CheckMetadata(f *api.Findings, at api.Origin, object *yaml.Node) {
	for _, path := range [][]string{{}, {"metadata"}, {"metadata", "labels"}, {"metadata", "annotations"}} {
		if n := node.Get(object, path...); !node.IsNull(n) && !node.IsMap(n) {
			f.Errorf(at.At(path...), "this must be a mapping of fields")
		}
	}
	// If one label or annotation is not a string, kpt, kustomize and Flux drop or refuse the whole map.
	for _, field := range []string{"labels", "annotations"} {
		for key, value := range node.Fields(node.Get(object, "metadata", field)) {
			if value.Tag != yaml.NodeTagString {
				f.Errorf(at.At("metadata", field, key.Value), "Kubernetes takes only text here; put the value in quotes")
			}
		}
	}
	for _, field := range []string{"name", "namespace"} {
		if n := node.Get(object, "metadata", field); !node.IsNull(n) && n.Tag != yaml.NodeTagString {
			f.Errorf(at.At("metadata", field), "Kubernetes takes only text here; put the value in quotes")
		}
	}
	if namespace := node.Text(object, "metadata", "namespace"); namespace != "" && !names.IsNamespace(namespace) {
		f.Errorf(at.At("metadata", "namespace"), "%q cannot be a namespace; use at most 63 lower-case letters, digits and '-'", namespace)
	}
	if !kube.Encrypted(object) {
		dropStrayMetadata(f, at, object)
	}
	if kube.IsList(object) {
		for i, item := range node.Items(node.Get(object, "items")) {
			CheckMetadata(f, at.At("items").Item(i), item)
		}
	}
}

var metadataFields = []string{
	"name", "namespace", "labels", "annotations", "finalizers", "ownerReferences", "generateName", "generation", "uid",
	"resourceVersion", "selfLink", "creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds", "managedFields",
}

// dropStrayMetadata removes keys such as application, which Spinnaker's kubectl
// let through and Flux's server-side apply refuses.
func dropStrayMetadata(f *api.Findings, at api.Origin, object *yaml.Node) {
	for key := range node.Fields(node.Copy(node.Get(object, "metadata"))) {
		if slices.Contains(metadataFields, key.Value) {
			continue
		}
		if meant := names.Closest(key.Value, metadataFields); meant != "" {
			f.Errorf(at.At("metadata", key.Value), "unknown field %q; did you mean %s?", key.Value, meant)
		} else {
			f.Warnf(at.At("metadata", key.Value), "Kubernetes has no metadata.%s, so it is left out; remove it", key.Value)
		}
		node.Delete(object, "metadata", key.Value)
	}
}
