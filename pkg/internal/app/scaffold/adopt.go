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

// original is where a copy came from.
type original struct {
	file      string
	sameLines bool
}

// adopt adds copies of the manifests, with references for images.
func (p *Plan) adopt(files []*manifestFile, own []image, folder string) error {
	p.noteNamespaces(files)
	if err := p.makeArtifacts(files, own); err != nil {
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
		// kpt reads no JSON, and the names of Keelson's own files mean something to it.
		stem, extension := strings.TrimSuffix(f.name, path.Ext(f.name)), ".yaml"
		if path.Ext(f.name) == ".yml" {
			extension = ".yml"
		}
		name := stem + extension
		for n := 2; taken[strings.ToLower(name)] || strings.EqualFold(path.Base(name), "platform"+extension) || strings.HasSuffix(name, ".lock.yaml"); n++ {
			name = stem + "-" + strconv.Itoa(n) + extension
		}
		taken[strings.ToLower(name)], p.copies[path.Join(folder, name)] = true, original{f.shown, sameLines}
		p.Files = append(p.Files, File{filepath.Join(p.target, folder, filepath.FromSlash(name)), data})
	}
	return nil
}

func (p *Plan) noteNamespaces(files []*manifestFile) {
	named, created := map[string]bool{}, map[string]bool{"default": true, "kube-system": true}
	var homeless []string
	for _, f := range files {
		for _, object := range f.objects {
			switch id := kube.Identify(object.Content[0]); {
			case id.Is("", "Namespace"):
				created[id.Name] = true
			case !id.Namespaced():
			case id.Namespace == "":
				homeless = append(homeless, id.String())
			default:
				named[id.Namespace] = true
			}
		}
	}
	if len(homeless) > 0 {
		p.Findings.Notef(api.Origin{}, "objects that name no namespace, such as %s, go to default; if they run in another, set each environment's namespace before you publish", homeless[0])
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

// firstWorkload returns the name of the first Deployment, else of whatever has pods, else of the first object.
func firstWorkload(files []*manifestFile) string {
	var deployment, workload, first string
	for _, f := range files {
		for _, object := range f.objects {
			id := kube.Identify(object.Content[0])
			if first = cmp.Or(first, id.Name); kube.PodSpec(object.Content[0]) != nil {
				workload = cmp.Or(workload, id.Name)
			}
			if id.Is("apps", "Deployment") {
				deployment = cmp.Or(deployment, id.Name)
			}
		}
	}
	return cmp.Or(deployment, workload, first)
}
