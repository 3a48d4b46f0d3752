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

// request asks for the hash of one target.
type request struct {
	target kube.Reference
	part   kube.Part // gets the hash
	origin api.Origin
	auto   bool // the target may be one that somebody else provides
}

// requests reads what the parts of o ask for, and reports faulty annotations.
func (s *scope) requests(o *object, parts []kube.Part) []request {
	var requests []request
	for _, part := range parts {
		for key, value := range node.Fields(part.Annotations()) {
			at, text := o.Origin.At(part.Path...).At("metadata", "annotations", key.Value), node.Text(value)
			switch {
			case strings.HasPrefix(key.Value, kube.AnnotationHashPrefix):
				if kind, name, _ := strings.Cut(text, "/"); kind == "" || name == "" || strings.Contains(name, "/") {
					s.errorf(o, at, "%q does not name an object to hash; write Kind/name, such as ConfigMap/settings", text)
				} else {
					requests = append(requests, request{target: kube.Reference{Kind: kind, Name: name}, part: part, origin: at})
				}
			case key.Value != kube.AnnotationHashAuto:
			case text != "auto":
				s.errorf(o, at, "the only value of %s is auto, not %q; to name one object, use %s: Kind/name", key.Value, text, kube.AnnotationHashPrefix)
			default:
				requests = append(requests, s.autoRequests(o, at, podsWithin(part, parts))...)
			}
		}
	}
	return requests
}

func podsWithin(outer kube.Part, parts []kube.Part) []kube.Part {
	return slices.DeleteFunc(slices.Clone(parts), func(p kube.Part) bool {
		return !p.Pod || len(p.Path) < len(outer.Path) || !slices.Equal(p.Path[:len(outer.Path)], outer.Path)
	})
}

// autoRequests asks for each ConfigMap and Secret that the pods use.
func (s *scope) autoRequests(o *object, at api.Origin, pods []kube.Part) []request {
	if len(pods) == 0 {
		s.errorf(o, at, "auto finds no pod template with containers here; move it to a workload, or use %s: Kind/name", kube.AnnotationHashPrefix)
	}
	var requests []request
	for _, pod := range pods {
		if slices.ContainsFunc([]*yaml.Node{node.Get(pod.Node, "metadata"), pod.Annotations()}, func(n *yaml.Node) bool { return !node.IsNull(n) && !node.IsMap(n) }) {
			s.errorf(o, o.Origin.At(pod.Path...).At("metadata"), "the hashes have no place to go; make metadata and its annotations mappings")
			continue
		}
		for _, target := range kube.References(node.Get(pod.Node, "spec")) {
			if target.Kind == "ConfigMap" || target.Kind == "Secret" {
				requests = append(requests, request{target: target, part: pod, origin: at, auto: true})
			}
		}
	}
	return requests
}

// setHash writes a result, and sorts the annotations so that their order does
// not depend on which hashes an earlier run left.
func setHash(part kube.Part, target kube.Reference, hash string) {
	if !names.IsLabel(target.Name) {
		target.Name = fit(target.Name)
	}
	if old := node.Get(part.Annotations(), target.String()); node.Text(old) != hash {
		kube.SetAnnotation(part.Node, target.String(), hash)
		if old != nil {
			node.Get(part.Annotations(), target.String()).LineComment = old.LineComment
		}
	}
	sortFields(part.Annotations(), strings.Compare)
}

// rewriteKeys renames the requests whose keys Kubernetes would refuse: behind
// its one slash, a key has the syntax of a label value.
func rewriteKeys(part kube.Part) {
	annotations := part.Annotations()
	for key := range node.Fields(annotations) {
		domain, name, _ := strings.Cut(key.Value, "/")
		if !strings.HasPrefix(key.Value, kube.AnnotationHashPrefix) || names.IsLabel(name) {
			continue
		}
		valid := strings.ReplaceAll(name, "/", "-")
		for ; !names.IsLabel(valid) || node.Get(annotations, domain+"/"+valid) != nil; name += "/" {
			valid = fit(name)
		}
		key.Value = domain + "/" + valid
	}
}

// fit returns a name for the end of a key that no other text gets.
func fit(text string) string {
	suffix := "-" + names.Digest(text)
	return strings.TrimPrefix(names.Cut(names.Clean(text), names.MaxLabel-len(suffix))+suffix, "-")
}
