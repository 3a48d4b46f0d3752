package api

import (
	"path"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// Manifest is a YAML document of the source tree.
type Manifest struct {
	Origin Origin
	Node   *yaml.Node
}

// ParseManifest reads a document as Kubernetes would. It returns false after adding an error.
func ParseManifest(file string, root *yaml.Node, findings *Findings) (Manifest, bool) {
	origin, ok := expandDocument(file, root, findings)
	if !ok {
		return Manifest{}, false
	}
	return Manifest{origin, canonical(origin.node, false)}, true
}

// Files reads a file of the source tree, or all files below a folder in the order of their paths, and
// returns their documents. It adds a finding for what it cannot read: at the line in that file if
// there is one, and otherwise at the given origin, which is the field that names the path. A nil Files
// has no files.
type Files func(path string, at Origin, findings *Findings) []Manifest

// read returns the canonical documents at a path that is relative to the config's file.
func (files Files) read(c *DeliveryConfig, f *Findings, at Origin, relative string) []Manifest {
	full := path.Join(path.Dir(c.Origin.File), relative)
	if path.IsAbs(relative) || strings.Contains(relative, `\`) || strings.HasPrefix(full+"/", "../") {
		f.Errorf(at, "%q is outside the source tree, which starts at the nearest platform.yaml; give a path from this file, with slashes", relative)
		return nil
	}
	return files.readFromRoot(f, at, full)
}

// readFromRoot is read for a path that starts at the root of the source tree.
func (files Files) readFromRoot(f *Findings, at Origin, full string) []Manifest {
	before := len(*f)
	var manifests []Manifest
	if files != nil {
		for _, m := range files(full, at, f) {
			if m, ok := ParseManifest(m.Origin.File, m.Node, f); ok {
				manifests = append(manifests, m)
			}
		}
	}
	if len(manifests) == 0 && len(*f) == before {
		f.Errorf(at, "there is no manifest at %s; the path starts from this file, and .krmignore must not hide it", full)
	}
	return manifests
}

// Variables give values to a package's setters. They are written as a list, or as a mapping of names to values.
type Variables []*Variable

// Variable is the value of one setter: either the string Value, or the list ListValues.
type Variable struct {
	Origin     Origin   `yaml:"-"`
	Name       string   `yaml:"name" is:"required"`
	Value      string   `yaml:"value"`
	ListValues []string `yaml:"listValues"`
}

func (d decoder) variablesFromMap(at Origin) Variables {
	var list Variables
	for key, value := range node.Fields(at.node) {
		v := &Variable{Origin: at.At(key.Value), Name: key.Value}
		if node.IsSeq(value) {
			v.ListValues = []string{}
			d.decode(v.Origin, &v.ListValues)
		} else {
			d.decode(v.Origin, &v.Value)
		}
		list = append(list, v)
	}
	return list
}

// Patch is an entry of an environment's patches, as in kustomize.
type Patch struct {
	Origin Origin `yaml:"-"`
	// Patch may be written as YAML in a string, or inline. After parsing it is always the string.
	Patch *yaml.Node `yaml:"patch"`
	// Path names a file to read into Patch, relative to the config.
	Path   string       `yaml:"path"`
	Target *PatchTarget `yaml:"target"`
}

// PatchTarget selects the objects to patch. Group, Version, Kind, Name and Namespace are regular expressions.
type PatchTarget struct {
	Group              string `yaml:"group"`
	Version            string `yaml:"version"`
	Kind               string `yaml:"kind"`
	Name               string `yaml:"name"`
	Namespace          string `yaml:"namespace"`
	LabelSelector      string `yaml:"labelSelector"`
	AnnotationSelector string `yaml:"annotationSelector"`
}

func (p *Patch) check(c *DeliveryConfig, files Files, f *Findings) {
	documents := []*yaml.Node{p.Patch}
	switch {
	case (p.Patch == nil) == (p.Path == ""):
		f.Errorf(p.Origin, "give exactly one of patch and path")
		return
	case p.Patch == nil:
		documents = nil
		for _, m := range files.read(c, f, p.Origin.At("path"), p.Path) {
			documents = append(documents, m.Node)
		}
	case p.Patch.Kind == yaml.ScalarNode:
		return
	}
	if text, err := node.Encode(documents...); err != nil {
		f.Errorf(p.Origin, "%v", err)
	} else if len(documents) > 0 {
		p.Patch = node.String(string(text))
	}
}
