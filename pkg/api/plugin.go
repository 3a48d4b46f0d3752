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

// Plugin is a plugin's folder as one object, which is how kpt can carry it.
type Plugin struct {
	Origin Origin `yaml:"-"`
	Name   string `yaml:"-"`
	// Files has the text of the folder's files, by their paths in it.
	Files map[string]string `yaml:"files" is:"required"`
	// TreeFiles has those outside it that the plugin reads, from the source tree's root.
	TreeFiles map[string]string `yaml:"treeFiles,omitempty"`
	// BuiltIn is set on one that came from the binary.
	BuiltIn bool `yaml:"builtIn,omitempty"`

	// Definition is its plugin.yaml.
	Definition Origin `yaml:"-"`
	jobs       []*Job
}

// PluginFile returns the file that defines a plugin, packed or not.
func PluginFile(name string) string { return path.Join("plugins", name, "plugin.yaml") }

// ParsePlugin reads a Plugin. It returns nil after an error.
func ParsePlugin(file string, root *yaml.Node, findings *Findings) *Plugin {
	at, ok := document(file, root, findings)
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
	// In a packed plugin the text starts below its key.
	roots, err := node.Parse([]byte(strings.Repeat("\n", p.Origin.At("files", "plugin.yaml").Line) + p.Files["plugin.yaml"]))
	if fault, failed := errors.AsType[*node.Error](err); failed {
		findings.Errorf(Origin{File: file, Line: fault.Line}, "%s", fault.Message)
		return nil
	}
	if len(roots) != 1 {
		findings.Errorf(Origin{File: file}, "a plugin.yaml is one document, with metadata and spec")
		return nil
	}
	if p.Definition, ok = document(file, roots[0], findings); !ok {
		return nil
	}
	for _, list := range []Origin{p.Definition.At("spec", "postDeployValidate"), p.Definition.At("spec", "cluster", "postDeployValidate")} {
		for i, entry := range node.Items(list.node) {
			p.jobs = append(p.jobs, &Job{Origin: list.Item(i), Type: kube.CheckJob, JobNamePrefix: p.Name, Manifest: node.Canonical(entry)})
		}
	}
	return p
}

// Node returns the plugin as a document.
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
	at, name := r.Origin.At("spec", "name"), r.Spec.Name
	checkMapping(f, r.Origin.At("spec", "values"), r.Spec.Values)
	checkMapping(f, r.Origin.At("spec", "config"), r.Spec.Config)
	if !names.IsLabel(name) {
		f.Errorf(at, "name must name a plugin; keelson plugin list shows them")
		return
	}
	r.file = PluginFile(name)
	if r.Manifests = files.readFromRoot(f, at, r.file); len(r.Manifests) > 0 {
		r.Plugin = ParsePlugin(r.file, r.Manifests[0].Node, f)
	}
}

// pluginJobs returns a plugin's postDeployValidate, for the accounts that it runs in.
func (r *Resource) pluginJobs() []*Job {
	if r.Plugin == nil || r.Retired {
		return nil
	}
	var jobs []*Job
	for _, j := range r.Plugin.jobs {
		j = new(*j)
		j.Plugin, j.Accounts = r.Plugin.Name, r.Spec.Locations.Accounts
		jobs = append(jobs, j)
	}
	return jobs
}

// Decode fills a struct from the value at o, as strictly as Keelson's own kinds are read.
func (o Origin) Decode(target any, findings *Findings) { decoder{Findings: findings}.decode(o, target) }
