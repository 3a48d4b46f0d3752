package api

import (
	"errors"
	"path"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// Plugin is a plugin's folder packed into one object, since kpt hands a function only objects.
type Plugin struct {
	Origin Origin `yaml:"-"`
	Name   string `yaml:"-"`
	// Files has the text of the folder's files, by their paths in it.
	Files map[string]string `yaml:"files" is:"required"`
	// TreeFiles has the text of the other files that the plugin reads, by their paths in the source tree.
	TreeFiles map[string]string `yaml:"treeFiles,omitempty"`
	// BuiltIn is set on a plugin that is embedded in the keelson binary.
	BuiltIn bool `yaml:"builtIn,omitempty"`

	// Definition is the root of the plugin's plugin.yaml.
	Definition Origin `yaml:"-"`
	jobs       []*Job // the entries of postDeployValidate
}

// PluginFile returns the path in the source tree of the file that defines a plugin, whether it is packed or not.
func PluginFile(name string) string { return path.Join("plugins", name, "plugin.yaml") }

// ParsePlugin reads a Plugin. It returns nil after an error.
func ParsePlugin(file string, root *yaml.Node, findings *Findings) *Plugin {
	at, ok := expandDocument(file, root, findings)
	var wrapped envelope[Plugin]
	before := len(*findings)
	if ok {
		decoder{Findings: findings}.decode(at, &wrapped)
	}
	if !ok || len(*findings) > before {
		return nil
	}
	p := &wrapped.Spec
	p.Name = wrapped.Metadata.Name
	// In a packed plugin, the text of plugin.yaml starts below its key. Blank lines make findings point there.
	padding := strings.Repeat("\n", p.Origin.At("files", "plugin.yaml").Line)
	roots, err := node.Parse([]byte(padding + p.Files["plugin.yaml"]))
	if nodeErr, failed := errors.AsType[*node.Error](err); failed {
		findings.Errorf(Origin{File: file, Line: nodeErr.Line}, "%s", nodeErr.Message)
		return nil
	}
	if len(roots) != 1 {
		findings.Errorf(Origin{File: file}, "a plugin.yaml is one document, with metadata and spec")
		return nil
	}
	if p.Definition, ok = expandDocument(file, roots[0], findings); !ok {
		return nil
	}
	for _, list := range []Origin{p.Definition.At("spec", "postDeployValidate"), p.Definition.At("spec", "cluster", "postDeployValidate")} {
		for i, entry := range node.Items(list.node) {
			p.jobs = append(p.jobs, &Job{Origin: list.Item(i), Type: kube.CheckJob, JobNamePrefix: p.Name, Manifest: node.Canonical(entry)})
		}
	}
	return p
}

// Node returns the plugin as a YAML document.
func (p *Plugin) Node() *yaml.Node {
	texts := func(files map[string]string) *yaml.Node {
		values := map[string]any{}
		for file, text := range files {
			values[file] = text
		}
		return node.From(values)
	}
	spec := node.Map("files", texts(p.Files))
	if len(p.TreeFiles) > 0 {
		node.Set(spec, texts(p.TreeFiles), "treeFiles")
	}
	if p.BuiltIn {
		node.Set(spec, node.From(true), "builtIn")
	}
	return node.Map("apiVersion", APIVersion, "kind", KindPlugin,
		"metadata", node.Map("name", p.Name, "annotations", node.Map(AnnotationLocalConfig, "true")), "spec", spec)
}

// loadPlugin reads the plugin that a k8s/plugin@v1 names.
func (r *Resource) loadPlugin(files Files, f *Findings) {
	at := r.Origin.At("spec", "name")
	name := r.Spec.Name
	checkMapping(f, r.Origin.At("spec", "values"), r.Spec.Values)
	checkMapping(f, r.Origin.At("spec", "config"), r.Spec.Config)
	if !names.IsLabel(name) {
		f.Errorf(at, "name must name a plugin; keelson plugin list shows them")
		return
	}
	r.file = PluginFile(name)
	r.Manifests = files.readFromRoot(f, at, r.file)
	if len(r.Manifests) > 0 {
		r.Plugin = ParsePlugin(r.file, r.Manifests[0].Node, f)
	}
}

// pluginJobs returns the checks of the resource's plugin, placed in the resource's accounts.
func (r *Resource) pluginJobs() []*Job {
	if r.Plugin == nil || r.Retired {
		return nil
	}
	var jobs []*Job
	for _, j := range r.Plugin.jobs {
		j = new(*j)
		j.Plugin = r.Plugin.Name
		j.Accounts = r.Spec.Locations.Accounts
		jobs = append(jobs, j)
	}
	return jobs
}
