package scaffold

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
)

// original is the file that a copy came from.
type original struct {
	file string
	// sameLines is true if a line number in the copy is right for the original too.
	sameLines bool
}

// adopt adds copies of the manifests to the plan, with artifacts' references in place of their images.
func (p *Plan) adopt(files []*manifestFile, followed []image, folder string) error {
	p.noteNamespaces(files)
	if err := p.makeArtifacts(files, followed); err != nil {
		return err
	}
	if len(p.artifacts) > 0 {
		p.Findings.Notef(api.Origin{}, "pods restart once, as their images get a digest and their templates two labels")
	}
	taken := map[string]bool{}
	for _, f := range files {
		data, sameLines, err := f.content()
		if err != nil {
			return err
		}
		// kpt reads no JSON, so every copy is named as YAML.
		stem, extension := strings.TrimSuffix(f.name, path.Ext(f.name)), ".yaml"
		if path.Ext(f.name) == ".yml" {
			extension = ".yml"
		}
		// A copy must not be mistaken for the Platform's file or for a lock.
		reserved := func(name string) bool {
			return strings.EqualFold(path.Base(name), "platform"+extension) || strings.HasSuffix(name, ".lock.yaml")
		}
		name := stem + extension
		for n := 2; taken[strings.ToLower(name)] || reserved(name); n++ {
			name = stem + "-" + strconv.Itoa(n) + extension
		}
		taken[strings.ToLower(name)] = true
		p.copies[path.Join(folder, name)] = original{f.displayPath, sameLines}
		p.Files = append(p.Files, File{filepath.Join(p.target, folder, filepath.FromSlash(name)), data})
	}
	return nil
}

// noteNamespaces tells the user where the copied objects will land, and which namespaces nothing creates.
func (p *Plan) noteNamespaces(files []*manifestFile) {
	named := map[string]bool{}
	created := map[string]bool{"default": true, "kube-system": true}
	var withoutNamespace []string
	for _, f := range files {
		for _, object := range f.objects {
			switch id := kube.Identify(object.Content[0]); {
			case id.Is("", "Namespace"):
				created[id.Name] = true
			case !id.Namespaced():
			case id.Namespace == "":
				withoutNamespace = append(withoutNamespace, id.String())
			default:
				named[id.Namespace] = true
			}
		}
	}
	if len(withoutNamespace) > 0 {
		p.Findings.Notef(api.Origin{}, "objects that name no namespace, such as %s, go to default; if they run in another, set each environment's namespace before you publish", withoutNamespace[0])
	}
	if len(named) > 0 {
		p.Findings.Notef(api.Origin{}, "objects keep the namespaces that they name (%s), so dev and prod must be two clusters", strings.Join(slices.Sorted(maps.Keys(named)), ", "))
	}
	for _, namespace := range slices.Sorted(maps.Keys(named)) {
		if !created[namespace] {
			p.Findings.Notef(api.Origin{}, "no manifest creates the namespace %s; add one, or create it in each cluster", namespace)
		}
	}
}

// firstWorkload returns the name of the first Deployment, or else of the first object
// that has pods, or else of the first object.
func firstWorkload(files []*manifestFile) string {
	var deployment, workload, first string
	for _, f := range files {
		for _, object := range f.objects {
			id := kube.Identify(object.Content[0])
			first = cmp.Or(first, id.Name)
			if kube.PodSpec(object.Content[0]) != nil {
				workload = cmp.Or(workload, id.Name)
			}
			if id.Is("apps", "Deployment") {
				deployment = cmp.Or(deployment, id.Name)
			}
		}
	}
	return cmp.Or(deployment, workload, first)
}
