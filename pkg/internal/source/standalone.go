package source

import (
	"path"
	"strings"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// Standalone is the objects of one file that a function expands, and that no
// config deploys. Its Unit has no Config.
type Standalone struct {
	Function, File string
	Unit           *krm.Unit
}

// DeployedFiles returns the files of a config's packages.
func DeployedFiles(c *api.DeliveryConfig) []string {
	var files []string
	add := func(resources []*api.Resource) {
		for _, r := range resources {
			for _, m := range r.Manifests {
				files = append(files, m.Origin.File)
			}
		}
	}
	add(c.Resources)
	for _, e := range c.Environments {
		add(e.Resources)
	}
	return files
}

// addStandalone keeps the documents that are in no config's package.
func (t *Tree) addStandalone(documents []Document, claimed map[string]bool) {
	units := map[[2]string]*krm.Unit{}
	for _, d := range documents {
		if claimed[d.File] || strings.HasPrefix(d.File, "plugins/") {
			continue
		}
		key := [2]string{kube.FunctionFor(d.Root), d.File}
		if key[0] == "identity" {
			key[1] = path.Dir(d.File) // its two kinds usually have a file each
		}
		if units[key] == nil {
			units[key] = &krm.Unit{Shared: t.Shared}
			t.Standalone = append(t.Standalone, Standalone{key[0], d.File, units[key]})
		}
		u := units[key]
		if m, ok := api.ParseManifest(d.File, d.Root, &u.Findings); ok {
			u.Objects = append(u.Objects, &krm.Object{Node: m.Node, Origin: m.Origin})
		}
	}
}
