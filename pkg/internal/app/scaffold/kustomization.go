package scaffold

import (
	"path"
	"slices"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/escape"
	"github.com/keelson-fn/keelson/pkg/internal/base/files"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

func isKustomization(file string) bool {
	return slices.Contains([]string{"kustomization.yaml", "kustomization.yml", "Kustomization"}, path.Base(file))
}

// readKustomization accepts one that only lists files that are here. With any
// other, the manifests are not what runs.
func (o *originals) readKustomization(file string, all []string) {
	data, err := files.Read(o.fsys, file)
	documents, fault := expandedDocuments(data)
	if err != nil || fault != nil || len(documents) != 1 {
		o.findings.Errorf(o.at(file, 0), "this cannot be read as one kustomization; mend it, or list it in .krmignore")
		return
	}
	folder := path.Dir(file)
	o.listed[folder] = nil
	for key, value := range node.Fields(documents[0].Content[0]) {
		switch key.Value {
		case "apiVersion", "kind", "metadata":
		case "resources", "bases":
			for _, entry := range node.Items(value) {
				resource := path.Join(folder, entry.Value)
				if !slices.ContainsFunc(all, func(file string) bool { return holds(file)(resource) }) {
					o.refuseKustomization(o.at(file, entry.Line), entry.Value)
					return
				}
				o.listed[folder] = append(o.listed[folder], resource)
			}
		default:
			o.refuseKustomization(o.at(file, key.Line), "its "+key.Value)
			return
		}
	}
	o.findings.Notef(o.at(file, 0), "left out: it only lists resources, and those are copied")
}

func (o *originals) refuseKustomization(at api.Origin, lost string) {
	o.findings.Errorf(at, "init does not build a kustomization, and the copies would lack %s; run kustomize build %s > built.yaml, and give --from built.yaml", lost, escape.ShellWord(path.Dir(at.File)))
}

// applies is false for a file that the kustomizations above it do not lead to.
func (o *originals) applies(file string) bool {
	var queue []string
	for folder := range o.listed {
		outermost := true
		for other := range o.listed {
			outermost = outermost && (other == folder || !holds(folder)(other))
		}
		if outermost {
			queue = append(queue, folder)
		}
	}
	if !slices.ContainsFunc(queue, holds(file)) {
		return true
	}
	for i := 0; i < len(queue); i++ {
		resources, isKustomized := o.listed[queue[i]]
		if !isKustomized && holds(file)(queue[i]) {
			return true
		}
		for _, resource := range resources {
			if !slices.Contains(queue, resource) {
				queue = append(queue, resource)
			}
		}
	}
	return false
}

// names reports whether a kustomization lists the file itself.
func (o *originals) names(file string) bool {
	for _, resources := range o.listed {
		if slices.Contains(resources, file) {
			return true
		}
	}
	return false
}
