package source

import (
	"io/fs"
	"path"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/files"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/model/krmfile"
	"github.com/keelson-fn/keelson/pkg/internal/plugin/builtin"
)

// pluginAt returns the name of the plugin that a file would define, or "".
func pluginAt(file string) string {
	if name := path.Base(path.Dir(file)); api.PluginFile(name) == file {
		return name
	}
	return ""
}

// readPlugin returns a plugin's folder as one Plugin object, or nothing if the
// tree has no such plugin.
func readPlugin(fsys fs.FS, name string, findings *api.Findings) []api.Manifest {
	file := api.PluginFile(name)
	data, err := files.Read(fsys, file)
	if err != nil {
		if _, errFolder := fs.Stat(fsys, path.Dir(file)); errFolder == nil {
			findings.Errorf(api.Origin{File: file}, "%s", krmfile.Unreadable(err, "each folder in plugins/ needs a plugin.yaml"))
		}
		return nil
	}
	if roots, _ := node.Parse(data); len(roots) == 1 && krmfile.IsOurs(roots[0]) {
		warnOfStaleCopies(fsys, file, roots[0], findings)
		return []api.Manifest{{Origin: api.Origin{File: file}, Node: roots[0]}}
	}
	p := api.Plugin{Name: name, Files: krmfile.PluginFiles(fsys, name, findings), BuiltIn: fsys == builtin.FS}
	return []api.Manifest{{Origin: api.Origin{File: file}, Node: p.Node()}}
}

// warnOfStaleCopies reports files that differ from their copies in a packed plugin.
// Under promoteConfig only the packed copy is ever read.
func warnOfStaleCopies(fsys fs.FS, file string, packed *yaml.Node, findings *api.Findings) {
	for within, text := range node.Fields(node.Get(packed, "spec", "files")) {
		original := path.Join(path.Dir(file), within.Value)
		if data, err := files.Read(fsys, original); err == nil && original != file && string(node.UTF8(data)) != text.Value {
			findings.Warnf(api.Origin{File: original}, "this has changed since it was packed; keelson import refreshes the copy in %s", file)
		}
	}
}

// withBuiltIns lets a built-in plugin stand in for one that the tree lacks.
func withBuiltIns(files api.Files) api.Files {
	return func(file string, at api.Origin, findings *api.Findings) (manifests []api.Manifest) {
		before := len(*findings)
		if files != nil {
			manifests = files(file, at, findings)
		}
		name := pluginAt(file)
		if name == "" || len(manifests) > 0 || len(*findings) > before {
			return manifests
		}
		if manifests = readPlugin(builtin.FS, name, findings); len(manifests) == 0 {
			findings.Errorf(at, "the source tree has no %s, and no plugin of that name is built in; %s", file, names.Suggest(name, builtin.Names()))
		}
		return manifests
	}
}
