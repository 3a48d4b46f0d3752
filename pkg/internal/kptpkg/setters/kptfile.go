package setters

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// KptfileVersion is the only apiVersion that kpt 1 reads.
const KptfileVersion = "kpt.dev/v1"

// kpt 1 refuses a Kptfile with a field that it does not know, so a vendored Kptfile keeps
// its openAPI section, and the names of the variables that templates have used, in annotations.
const (
	annotationOpenAPI  = "keelson.dev/setters"
	annotationRendered = "keelson.dev/rendered-variables"
)

var kptfileFields = []string{"apiVersion", "kind", "metadata", "upstream", "upstreamLock", "info", "pipeline", "inventory", "status"}

// infoFields says what the fields under packageMetadata in kpt 0.x are called under info in kpt 1.
var infoFields = []struct{ from, to string }{
	{"shortDescription", "description"}, {"url", "site"}, {"license", "license"}, {"tags", "keywords"}, {"man", "man"},
}

// upgradeKptfile rewrites the Kptfile for kpt 1.
func (s *scope) upgradeKptfile() {
	root := s.kptfile.Root
	if s.openAPI != nil {
		text, err := node.Encode(s.openAPI)
		if err != nil {
			s.fail(position{file: s.kptfile.File}, "%v", err)
		}
		node.Delete(root, "openAPI")
		kube.SetAnnotation(root, annotationOpenAPI, string(text))
	}
	for _, name := range strings.Fields(kube.Annotation(root, annotationRendered)) {
		s.rendered[name] = true
	}
	if len(s.rendered) > 0 {
		kube.SetAnnotation(root, annotationRendered, strings.Join(slices.Sorted(maps.Keys(s.rendered)), " "))
	}
	if node.Text(root, "apiVersion") != KptfileVersion {
		node.Set(root, node.String(KptfileVersion), "apiVersion")
		node.Delete(root, "upstream") // kpt 1 gives this field a different shape.
		about := node.Delete(root, "packageMetadata")
		for _, renamed := range infoFields {
			if value := node.Get(about, renamed.from); value != nil {
				node.Set(root, value, "info", renamed.to)
			}
		}
		if email := node.Text(about, "email"); email != "" {
			node.Set(root, node.Seq(email), "info", "emails")
		}
	}
	for key := range node.Fields(node.Copy(root)) {
		if !slices.Contains(kptfileFields, key.Value) {
			s.warn(position{s.kptfile.File, key.Line}, "kpt 1 has no %s in a Kptfile, so it is left out", key.Value)
			node.Delete(root, key.Value)
		}
	}
	for _, function := range node.Items(node.Get(root, "pipeline", "mutators")) {
		if !isApplySetters(function) {
			s.warn(position{s.kptfile.File, function.Line}, "sync does not run %s; if the package needs it, run kpt fn render after each sync", functionName(function))
		}
	}
}

// functionName returns the image or the executable of a function in a Kptfile's pipeline.
func functionName(function *yaml.Node) string {
	return cmp.Or(node.Text(function, "image"), node.Text(function, "exec"))
}

func isApplySetters(function *yaml.Node) bool {
	return strings.Contains(functionName(function), "apply-setters")
}
