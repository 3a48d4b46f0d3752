package hashdependency

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// digest hashes an object as YAML text, like kpt.seek.com's own function, but in
// one spelling and key order. Its results must not change between releases, or
// every workload that uses them would roll.
func digest(o *krm.Object) (string, error) {
	n := node.Canonical(o.Node)
	if kube.Encrypted(n) {
		node.Delete(n, "sops") // adding a recipient does not change the secret
	}
	for _, part := range kube.Parts(n) {
		dropBookkeeping(part, o.Application)
	}
	normalise(n)
	putFirst(n, "apiVersion", "kind", "metadata")
	putFirst(node.Get(n, "metadata"), "name", "namespace", "labels", "annotations")
	text, err := node.Encode(n)
	return sha256Hex(text), err
}

// combine returns one hash for an object and the objects that produce it. A single
// hash is returned unchanged, and no hashes give "".
func combine(hashes []string) string {
	joined := strings.Join(hashes, "")
	if len(hashes) > 1 {
		return sha256Hex([]byte(joined))
	}
	return joined
}

func sha256Hex(data []byte) string {
	hash := sha256.Sum256(data)
	return hex.EncodeToString(hash[:])
}

// bookkeepingPrefixes match the annotations that hosts and Keelson add, which must not affect a hash.
var bookkeepingPrefixes = []string{
	"config.kubernetes.io/", "internal.config.kubernetes.io/", "config.k8s.io/", "kustomize.config.k8s.io/", "internal.kpt.dev/",
	"keelson.dev/", kube.AnnotationPrune, kube.AnnotationForce,
}

func dropBookkeeping(part kube.Part, application string) {
	var annotations []string
	for key := range node.Fields(part.Annotations()) {
		if slices.ContainsFunc(bookkeepingPrefixes, func(prefix string) bool { return strings.HasPrefix(key.Value, prefix) }) {
			annotations = append(annotations, key.Value)
		}
	}
	labels := []string{kube.LabelPlugin}
	if kube.Label(part.Node, kube.LabelName) == application {
		labels = append(labels, kube.LabelName)
	}
	kube.DeleteMetadata(part.Node, "annotations", annotations...)
	kube.DeleteMetadata(part.Node, "labels", labels...)
	if metadata := node.Get(part.Node, "metadata"); node.IsMap(metadata) && len(metadata.Content) == 0 {
		node.Delete(part.Node, "metadata")
	}
}

// normalise drops comments, and sorts keys as kustomize would.
func normalise(n *yaml.Node) {
	n.HeadComment, n.LineComment = "", ""
	sortFields(n, strings.Compare)
	for _, child := range n.Content {
		normalise(child)
	}
}

// putFirst moves the given keys to the front of a mapping, in the order given.
func putFirst(n *yaml.Node, keys ...string) {
	rank := func(key string) int {
		if i := slices.Index(keys, key); i >= 0 {
			return i
		}
		return len(keys)
	}
	sortFields(n, func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
}

func sortFields(n *yaml.Node, compare func(a, b string) int) {
	if node.IsMap(n) {
		fields := slices.Collect(slices.Chunk(n.Content, 2))
		slices.SortStableFunc(fields, func(a, b []*yaml.Node) int { return compare(a[0].Value, b[0].Value) })
		n.Content = slices.Concat(fields...)
	}
}
