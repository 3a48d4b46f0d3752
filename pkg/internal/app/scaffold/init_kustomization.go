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

// readKustomization records the resources of a kustomization that does nothing but list files
// under --from. It refuses any other, because the plain manifests would differ from what runs.
func (o *originals) readKustomization(file string, all []string) {
	data, err := files.Read(o.fsys, file)
	documents, errParse := expandedDocuments(data)
	if err != nil || errParse != nil || len(documents) != 1 {
		o.findings.Errorf(o.origin(file, 0), "this cannot be read as one kustomization; mend it, or list it in .krmignore")
		return
	}
	folder := path.Dir(file)
	o.kustomizations[folder] = nil
	for key, value := range node.Fields(documents[0].Content[0]) {
		switch key.Value {
		case "apiVersion", "kind", "metadata":
		case "resources", "bases":
			for _, entry := range node.Items(value) {
				resource := path.Join(folder, entry.Value)
				if !slices.ContainsFunc(all, func(file string) bool { return isAtOrUnder(file, resource) }) {
					o.refuseKustomization(o.origin(file, entry.Line), entry.Value)
					return
				}
				o.kustomizations[folder] = append(o.kustomizations[folder], resource)
			}
		default:
			o.refuseKustomization(o.origin(file, key.Line), "its "+key.Value)
			return
		}
	}
	o.findings.Notef(o.origin(file, 0), "left out: it only lists resources, and those are copied")
}

func (o *originals) refuseKustomization(origin api.Origin, lost string) {
	o.findings.Errorf(origin, "init does not build a kustomization, and the copies would lack %s; run kustomize build %s > built.yaml, and give --from built.yaml", lost, escape.ShellWord(path.Dir(origin.File)))
}

// isDeployed reports whether a file is reached from the outermost kustomizations,
// by following their resources. A file with no kustomization above it is deployed too.
func (o *originals) isDeployed(file string) bool {
	var queue []string
	for folder := range o.kustomizations {
		outermost := true
		for other := range o.kustomizations {
			outermost = outermost && (other == folder || !isAtOrUnder(folder, other))
		}
		if outermost {
			queue = append(queue, folder)
		}
	}
	if !isUnderAny(file, queue) {
		return true
	}
	for i := 0; i < len(queue); i++ {
		resources, isKustomized := o.kustomizations[queue[i]]
		if !isKustomized && isAtOrUnder(file, queue[i]) {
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

// isListed reports whether a kustomization lists the file itself.
func (o *originals) isListed(file string) bool {
	for _, resources := range o.kustomizations {
		if slices.Contains(resources, file) {
			return true
		}
	}
	return false
}
