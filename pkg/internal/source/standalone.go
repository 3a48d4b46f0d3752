package source

import (
	"path"
	"strings"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// Standalone holds the objects of one file that no config deploys, and that a function
// expands all the same, such as a FIAAS Application. Its Unit has no Config.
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

// groupStandalone makes units of the documents that are in no config's package.
func groupStandalone(shared *krm.Shared, documents []Document, summaries []*summary) []Standalone {
	deployed := map[string]bool{}
	for _, s := range summaries {
		for _, file := range s.deployedFiles {
			deployed[file] = true
		}
	}
	type key struct{ function, path string }
	units := map[key]*krm.Unit{}
	var all []Standalone
	for _, d := range documents {
		if deployed[d.File] || strings.HasPrefix(d.File, "plugins/") {
			continue
		}
		group := key{kube.FunctionFor(d.Root), d.File}
		if group.function == "identity" {
			group.path = path.Dir(d.File) // its two kinds usually have a file each
		}
		if units[group] == nil {
			units[group] = &krm.Unit{Shared: shared}
			all = append(all, Standalone{group.function, d.File, units[group]})
		}
		u := units[group]
		if m, ok := api.ParseManifest(d.File, d.Root, &u.Findings); ok {
			u.Objects = append(u.Objects, &krm.Object{Node: m.Node, Origin: m.Origin})
		}
	}
	return all
}
