package setters

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// KptfileVersion is the only apiVersion that kpt 1 reads.
const KptfileVersion = "kpt.dev/v1"

// kpt 1 refuses a Kptfile with a field that it does not know, so these are annotations.
const (
	annotationOpenAPI  = "keelson.dev/setters"
	annotationRendered = "keelson.dev/rendered-variables"
)

var kptfileFields = []string{"apiVersion", "kind", "metadata", "upstream", "upstreamLock", "info", "pipeline", "inventory", "status"}

// upgrade rewrites the Kptfile for kpt 1.
func (s *scope) upgrade() {
	root := s.kptfile.Root
	if s.openAPI != nil {
		text, err := node.Encode(s.openAPI)
		if err != nil {
			s.fail(place{file: s.kptfile.File}, "%v", err)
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
		node.Delete(root, "upstream") // its shape has changed
		about := node.Delete(root, "packageMetadata")
		for _, renamed := range [][2]string{{"shortDescription", "description"}, {"url", "site"}, {"license", "license"}, {"tags", "keywords"}, {"man", "man"}} {
			if value := node.Get(about, renamed[0]); value != nil {
				node.Set(root, value, "info", renamed[1])
			}
		}
		if email := node.Text(about, "email"); email != "" {
			node.Set(root, node.Seq(email), "info", "emails")
		}
	}
	for key := range node.Fields(node.Copy(root)) {
		if !slices.Contains(kptfileFields, key.Value) {
			s.warn(place{s.kptfile.File, key.Line}, "kpt 1 has no %s in a Kptfile, so it is left out", key.Value)
			node.Delete(root, key.Value)
		}
	}
	for _, function := range node.Items(node.Get(root, "pipeline", "mutators")) {
		if name := cmp.Or(node.Text(function, "image"), node.Text(function, "exec")); !strings.Contains(name, "apply-setters") {
			s.warn(place{s.kptfile.File, function.Line}, "sync does not run %s; if the package needs it, run kpt fn render after each sync", name)
		}
	}
}
