package explain

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// secrets tells which values may be a Secret's data.
type secrets struct {
	all  bool
	keys []string // the values that a Secret's templates name
	data []string // what the Secrets hold
}

// secrets looks at every Secret of the environment, as another object may share a value with one.
func (t *tracer) secrets() secrets {
	s := secrets{all: t.id.Kind == "Secret"}
	for _, o := range t.unit.Objects {
		f := found{o, t.unit, kube.Identify(o.Node)}
		if f.id.Kind != "Secret" || o.Place.Environment != t.Place.Environment {
			continue
		}
		for _, value := range node.Fields(node.Get(o.Node, "stringData")) {
			s.data = append(s.data, value.Value)
		}
		for _, value := range node.Fields(node.Get(o.Node, "data")) {
			decoded, _ := base64.StdEncoding.DecodeString(value.Value) // sealed data is not base64
			s.data = append(s.data, value.Value, string(decoded))
		}
		if o.Resource != nil {
			keys, all := uses(o.Resource, f.sources(), "Values")
			s.keys, s.all = append(s.keys, keys...), s.all || all
		}
	}
	return s
}

var secretName = regexp.MustCompile(`(?i)(password|token|secret|(api|private|access|secret)[-_]?key)$`)

// show words a value, unless it may be secret.
func (s secrets) show(path []string, value *yaml.Node) string {
	// Shorter text is in a Secret by chance.
	const telling = 4
	hide := s.all || slices.Contains(s.keys, path[0]) || secretName.MatchString(path[len(path)-1])
	node.WalkScalars(value, func(_ []string, scalar *yaml.Node, isKey bool) {
		text := scalar.Value
		hide = hide || isKey && secretName.MatchString(text) || !isKey && text != "" && slices.ContainsFunc(s.data, func(data string) bool {
			return data == text || len(text) >= telling && strings.Contains(data, text)
		})
	})
	if hide {
		return "(hidden)"
	}
	return asJSON(value)
}
