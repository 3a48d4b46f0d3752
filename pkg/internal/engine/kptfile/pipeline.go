package kptfile

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/files"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// entry is one function of a pipeline, as the Kptfile has it.
type entry struct {
	Origin     api.Origin        `yaml:"-"`
	Name       string            `yaml:"name"`
	Image      string            `yaml:"image"`
	Tag        string            `yaml:"tag"`
	Exec       string            `yaml:"exec"`
	ConfigPath string            `yaml:"configPath"`
	ConfigMap  map[string]string `yaml:"configMap"`
	Selectors  []selector        `yaml:"selectors"`
	Exclude    []selector        `yaml:"exclude"`

	// Validator is set for a step whose changes do not count.
	Validator bool `yaml:"-"`
	// Config is the function's config, or nil.
	Config *yaml.Node `yaml:"-"`
}

// selector matches the items that agree with every field that it sets.
type selector struct {
	APIVersion  string            `yaml:"apiVersion"`
	Kind        string            `yaml:"kind"`
	Name        string            `yaml:"name"`
	Namespace   string            `yaml:"namespace"`
	Labels      map[string]string `yaml:"labels"`
	Annotations map[string]string `yaml:"annotations"`
}

// readPipeline returns the mutators of a Kptfile, and then its validators.
func readPipeline(fsys fs.FS, file string, findings *api.Findings) []*entry {
	root := readOneObject(fsys, file, api.Origin{File: file}, findings)
	if root == nil {
		return nil
	}
	m, ok := api.ParseManifest(file, root, findings)
	if !ok {
		return nil
	}
	if node.Text(m.Node, "kind") != "Kptfile" {
		findings.Errorf(m.Origin, "this is no Kptfile, so its pipeline cannot be told; restore it, or delete it")
	}
	for key := range node.Fields(m.Node) {
		if meant := names.Closest(key.Value, []string{"pipeline"}); meant != "" && meant != key.Value {
			findings.Errorf(m.Origin.At(key.Value), "unknown field %q; did you mean pipeline?", key.Value)
		}
	}
	var pipeline struct {
		Mutators   []*entry `yaml:"mutators"`
		Validators []*entry `yaml:"validators"`
	}
	m.Origin.At("pipeline").Decode(&pipeline, findings)
	for _, s := range pipeline.Validators {
		s.Validator = true
	}
	steps := slices.Concat(pipeline.Mutators, pipeline.Validators)
	for _, s := range steps {
		if (s.Image == "") == (s.Exec == "") {
			findings.Errorf(s.Origin, "give exactly one of image and exec")
		}
		s.readConfig(fsys, path.Dir(file), findings)
	}
	return steps
}

func (s *entry) readConfig(fsys fs.FS, folder string, findings *api.Findings) {
	switch {
	case s.ConfigPath != "" && s.ConfigMap != nil:
		findings.Errorf(s.Origin, "give configPath or configMap, not both")
	case s.ConfigPath != "":
		s.Config = readOneObject(fsys, path.Join(folder, s.ConfigPath), s.Origin.At("configPath"), findings)
	case len(s.ConfigMap) > 0:
		data := node.Map()
		for _, key := range slices.Sorted(maps.Keys(s.ConfigMap)) {
			node.Set(data, node.String(s.ConfigMap[key]), key)
		}
		s.Config = node.Map("apiVersion", "v1", "kind", "ConfigMap", "metadata", node.Map("name", "function-input"), "data", data)
	}
}

func readOneObject(fsys fs.FS, file string, at api.Origin, findings *api.Findings) *yaml.Node {
	data, err := files.Read(fsys, file)
	if err != nil {
		findings.Errorf(at, "%v; it must be a readable file inside the source tree", err)
		return nil
	}
	roots, err := node.Parse(data)
	if fault, failed := errors.AsType[*node.Error](err); failed {
		findings.Errorf(api.Origin{File: file, Line: fault.Line}, "%s", fault.Message)
		return nil
	}
	if len(roots) != 1 {
		findings.Errorf(at, "%s must hold exactly one object; restore it, or delete it", file)
		return nil
	}
	return roots[0]
}

// isNarrowed reports whether the step may be handed only some of the items.
func (s *entry) isNarrowed() bool { return len(s.Selectors)+len(s.Exclude) > 0 }

// takes reports whether the step is handed an item.
func (s *entry) takes(item *yaml.Node) bool {
	selected := len(s.Selectors) == 0 || slices.ContainsFunc(s.Selectors, func(m selector) bool { return m.matches(item) })
	// For kpt, an empty selector matches all, and an empty exclusion nothing.
	return selected && !slices.ContainsFunc(s.Exclude, func(m selector) bool { return !m.isEmpty() && m.matches(item) })
}

func (m selector) isEmpty() bool {
	return m.APIVersion+m.Kind+m.Name+m.Namespace == "" && len(m.Labels)+len(m.Annotations) == 0
}

func (m selector) matches(item *yaml.Node) bool {
	id := kube.Identify(item)
	agrees := func(wanted, actual string) bool { return wanted == "" || wanted == actual }
	if !agrees(m.APIVersion, node.Text(item, "apiVersion")) || !agrees(m.Kind, id.Kind) || !agrees(m.Name, id.Name) || !agrees(m.Namespace, id.Namespace) {
		return false
	}
	for field, wanted := range map[string]map[string]string{"labels": m.Labels, "annotations": m.Annotations} {
		for key, value := range wanted {
			if n := node.Get(item, "metadata", field, key); n == nil || n.Value != value {
				return false
			}
		}
	}
	return true
}
