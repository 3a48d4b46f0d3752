package hashdependency

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// dependency says that a part of an object wants the hash of a target.
type dependency struct {
	target kube.Reference
	part   kube.Part // the object or template whose annotations get the hash
	origin api.Origin
	auto   bool // found by auto, so a missing target is no error: someone else may provide it
}

// dependencies reads the hash annotations on the parts of o, and reports faulty ones.
func (s *scope) dependencies(o *object, parts []kube.Part) []dependency {
	var dependencies []dependency
	for _, part := range parts {
		for key, value := range node.Fields(part.Annotations()) {
			at := o.Origin.At(part.Path...).At("metadata", "annotations", key.Value)
			text := node.Text(value)
			switch {
			case strings.HasPrefix(key.Value, kube.AnnotationHashPrefix):
				if kind, name, _ := strings.Cut(text, "/"); kind == "" || name == "" || strings.Contains(name, "/") {
					s.errorf(o, at, "%q does not name an object to hash; write Kind/name, such as ConfigMap/settings", text)
				} else {
					dependencies = append(dependencies, dependency{target: kube.Reference{Kind: kind, Name: name}, part: part, origin: at})
				}
			case key.Value != kube.AnnotationHashAuto:
			case text != "auto":
				s.errorf(o, at, "the only value of %s is auto, not %q; to name one object, use %s: Kind/name", key.Value, text, kube.AnnotationHashPrefix)
			default:
				dependencies = append(dependencies, s.autoDependencies(o, at, podsWithin(part, parts))...)
			}
		}
	}
	return dependencies
}

// podsWithin returns the parts that describe pods and lie within outer, which may itself be one.
func podsWithin(outer kube.Part, parts []kube.Part) []kube.Part {
	return slices.DeleteFunc(slices.Clone(parts), func(p kube.Part) bool {
		return !p.Pod || len(p.Path) < len(outer.Path) || !slices.Equal(p.Path[:len(outer.Path)], outer.Path)
	})
}

// autoDependencies returns a dependency for each ConfigMap and Secret that the pods use.
func (s *scope) autoDependencies(o *object, at api.Origin, pods []kube.Part) []dependency {
	if len(pods) == 0 {
		s.errorf(o, at, "auto finds no pod template with containers here; move it to a workload, or use %s: Kind/name", kube.AnnotationHashPrefix)
	}
	var dependencies []dependency
	isMapOrNull := func(n *yaml.Node) bool { return node.IsNull(n) || node.IsMap(n) }
	for _, pod := range pods {
		if !isMapOrNull(node.Get(pod.Node, "metadata")) || !isMapOrNull(pod.Annotations()) {
			s.errorf(o, o.Origin.At(pod.Path...).At("metadata"), "the hashes have no place to go; make metadata and its annotations mappings")
			continue
		}
		for _, target := range kube.References(node.Get(pod.Node, "spec")) {
			if target.Kind == "ConfigMap" || target.Kind == "Secret" {
				dependencies = append(dependencies, dependency{target: target, part: pod, origin: at, auto: true})
			}
		}
	}
	return dependencies
}

// setHash writes a target's hash as the annotation Kind/name. It sorts the annotations,
// so that their order does not depend on which hashes an earlier run left.
func setHash(part kube.Part, target kube.Reference, hash string) {
	if !names.IsLabel(target.Name) {
		target.Name = uniqueKeyName(target.Name)
	}
	if old := node.Get(part.Annotations(), target.String()); node.Text(old) != hash {
		kube.SetAnnotation(part.Node, target.String(), hash)
		if old != nil {
			node.Get(part.Annotations(), target.String()).LineComment = old.LineComment
		}
	}
	sortFields(part.Annotations(), strings.Compare)
}

// rewriteKeys renames the hash annotations whose keys Kubernetes would refuse. A key
// may have only one slash, and what follows it must be valid as a label value.
func rewriteKeys(part kube.Part) {
	annotations := part.Annotations()
	for key := range node.Fields(annotations) {
		domain, name, _ := strings.Cut(key.Value, "/")
		if !strings.HasPrefix(key.Value, kube.AnnotationHashPrefix) || names.IsLabel(name) {
			continue
		}
		valid := strings.ReplaceAll(name, "/", "-")
		for !names.IsLabel(valid) || node.Get(annotations, domain+"/"+valid) != nil {
			valid = uniqueKeyName(name)
			name += "/" // gives another digest, in case this key is taken too
		}
		key.Value = domain + "/" + valid
	}
}

// uniqueKeyName turns text into a name that is valid after the slash of an
// annotation key. The name ends in a digest, so that different texts stay distinct.
func uniqueKeyName(text string) string {
	suffix := "-" + names.Digest(text)
	return strings.TrimPrefix(names.Truncate(names.Clean(text), names.MaxLabel-len(suffix))+suffix, "-")
}
