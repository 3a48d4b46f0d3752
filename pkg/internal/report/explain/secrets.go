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

// secretFilter hides the values that may be a Secret's data.
type secretFilter struct {
	hideAll bool     // the traced object is a Secret, or a Secret's templates may read any value
	keys    []string // the keys of .Values that a Secret's templates refer to
	data    []string // the contents of the Secrets, both encoded and decoded
}

// findSecrets looks at every Secret of the environment, since the traced object may share a value with a Secret.
func (t *tracer) findSecrets() secretFilter {
	s := secretFilter{hideAll: t.id.Kind == "Secret"}
	for _, o := range t.unit.Objects {
		f := unitObject{o, t.unit, kube.Identify(o.Node)}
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
			keys, all := templateKeys(o.Resource, f.sources(), "Values")
			s.keys = append(s.keys, keys...)
			s.hideAll = s.hideAll || all
		}
	}
	return s
}

var secretName = regexp.MustCompile(`(?i)(password|token|secret|(api|private|access|secret)[-_]?key)$`)

// format returns a value as JSON, or "(hidden)" if any part of it may be secret.
func (s secretFilter) format(path []string, value *yaml.Node) string {
	hide := s.hideAll || slices.Contains(s.keys, path[0]) || secretName.MatchString(path[len(path)-1])
	node.WalkScalars(value, func(_ []string, scalar *yaml.Node, isKey bool) {
		if isKey {
			hide = hide || secretName.MatchString(scalar.Value)
		} else {
			hide = hide || s.inSecretData(scalar.Value)
		}
	})
	if hide {
		return "(hidden)"
	}
	return asJSON(value)
}

func (s secretFilter) inSecretData(text string) bool {
	// Shorter text could be part of a Secret's data by chance, so it counts only if it is a whole value.
	const minSubstring = 4
	return text != "" && slices.ContainsFunc(s.data, func(data string) bool {
		return data == text || len(text) >= minSubstring && strings.Contains(data, text)
	})
}
