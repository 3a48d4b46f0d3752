package api

import (
	"maps"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/base/tmpl"
)

// The kinds of resource.
const (
	ResourceObject      = "k8s/resource@v1"
	ResourceKustomize   = "k8s/kustomize@v1"
	ResourceHelm        = "k8s/helm@v1"
	ResourceCredential  = "k8s/credential@v1"
	ResourcePackage     = "k8s/package@v1"
	ResourceApplication = "k8s/application@v1"
	ResourcePlugin      = "k8s/plugin@v1"
	ResourceIdentity    = "k8s/identity@v1"
)

// owners names the function that turns each kind of resource into objects.
var owners = map[string]string{
	ResourceObject:      "expand",
	ResourceKustomize:   "expand",
	ResourceHelm:        "expand",
	ResourceCredential:  "credentials",
	ResourcePackage:     "include",
	ResourceApplication: "application",
	ResourcePlugin:      "plugin",
	ResourceIdentity:    "identity",
}

// Resource is one thing that an environment deploys.
type Resource struct {
	Origin Origin       `yaml:"-"`
	Kind   string       `yaml:"kind" is:"variant"`
	Spec   ResourceSpec `yaml:"spec" is:"required"`
	Reach
	// These two may also stand in the spec. Parsing sets them from there.
	Retired   bool `yaml:"retired"`
	Templated bool `yaml:"templated"`

	// Images and Source are the artifacts that Spec.Container and Spec.ArtifactSpec name.
	Images []*Artifact `yaml:"-"`
	Source *Artifact   `yaml:"-"`
	// Needs has those, and all others without whose version it cannot be rendered.
	Needs []*Artifact `yaml:"-"`
	// Manifests are the documents that Spec.Path names, or a plugin as one object.
	Manifests []Manifest `yaml:"-"`
	Plugin    *Plugin    `yaml:"-"`

	file string // of Manifests, from the source tree's root
}

// ResourceSpec is a resource's content. In an environment's Resources, Locations
// and Metadata["application"] hold the inherited values where none were given.
type ResourceSpec struct {
	Metadata     map[string]string `yaml:"metadata"`
	Locations    Locations         `yaml:"locations"`
	Container    *Container        `yaml:"container" for:"k8s/resource@v1 k8s/kustomize@v1 k8s/helm@v1 k8s/package@v1 k8s/application@v1 k8s/identity@v1"`
	ArtifactSpec *ArtifactSpec     `yaml:"artifactSpec" for:"k8s/kustomize@v1 k8s/helm@v1"`
	Template     *yaml.Node        `yaml:"template" is:"required" for:"k8s/resource@v1 k8s/kustomize@v1 k8s/helm@v1 k8s/credential@v1"`
	Path         string            `yaml:"path" is:"required" for:"k8s/package@v1"`
	Variables    Variables         `yaml:"variables" for:"k8s/package@v1"`
	Name         string            `yaml:"name" for:"k8s/application@v1 k8s/plugin@v1 k8s/identity@v1"`
	Namespace    string            `yaml:"namespace" for:"k8s/application@v1 k8s/identity@v1"`
	Config       *yaml.Node        `yaml:"config" for:"k8s/application@v1 k8s/plugin@v1 k8s/identity@v1"`
	Identity     *yaml.Node        `yaml:"identity" is:"required" for:"k8s/identity@v1"`
	Values       *yaml.Node        `yaml:"values" for:"k8s/plugin@v1"`
	NodePools    *yaml.Node        `yaml:"nodePools" for:"k8s/plugin@v1"`
	Retired      bool              `yaml:"retired"`
	Templated    bool              `yaml:"templated"`
}

// Container declares the references that stand as images in a template.
type Container struct {
	Reference  string   `yaml:"reference"`
	References []string `yaml:"references"`
}

// ArtifactSpec names a git or helm artifact, and overrides parts of its Flux source.
type ArtifactSpec struct {
	Ref       string `yaml:"ref" is:"required"`
	Namespace string `yaml:"namespace"`
	Interval  string `yaml:"interval"`
}

// Owner returns the name of the function that renders the resource.
func (r *Resource) Owner() string { return owners[r.Kind] }

var resourceKinds = slices.Sorted(maps.Keys(owners))

func (*Resource) variants() variantSet { return variantSet{"resource kind", resourceKinds, nil} }

// check does all that is the same in every environment.
func (r *Resource) check(c *DeliveryConfig, files Files, f *Findings) {
	spec, at := &r.Spec, r.Origin.At("spec")
	r.Retired, r.Templated = r.Retired || spec.Retired, r.Templated || spec.Templated
	spec.Locations.check(f, at.At("locations"))
	for _, key := range slices.Sorted(maps.Keys(spec.Metadata)) {
		if key != "application" {
			f.Warnf(at.At("metadata", key), "%s has no effect here (an object's own metadata goes under template); remove it", key)
		}
	}
	checkName(f, at.At("metadata", "application"), spec.Metadata["application"])
	if spec.Metadata["application"] == "" {
		spec.Metadata = map[string]string{"application": c.Application}
	}

	var content []Manifest
	switch {
	case r.Kind == ResourceApplication || r.Kind == ResourceIdentity:
		if spec.Config == nil {
			f.Errorf(at.At("config"), "config is required; add it")
		}
		if r.Kind == ResourceApplication || spec.Container != nil {
			r.Images = r.oneImage(c, f)
		}
		content = r.fields("name", "namespace", "identity", "config")
	case r.Kind == ResourcePlugin:
		r.loadPlugin(files, f)
		content = r.fields("values", "config", "nodePools")
	case spec.Template != nil:
		content = []Manifest{{at.At("template"), spec.Template}}
		r.Images = spec.Container.images(c, f, at, content)
	case spec.Path != "":
		r.file, r.Manifests = path.Join(path.Dir(c.Origin.File), spec.Path), files.read(c, f, at.At("path"), spec.Path)
		content = r.Manifests
		r.Images = spec.Container.images(c, f, at, content)
	}
	if len(content) == 0 {
		return // it has an error already
	}
	if source := spec.ArtifactSpec; source != nil {
		types := []string{Git}
		if r.Kind == ResourceHelm {
			types = append(types, Helm)
		}
		r.Source = c.refer(f, at.At("artifactSpec", "ref"), source.Ref, types...)
		checkNamespace(f, at.At("artifactSpec", "namespace"), source.Namespace)
		checkInterval(f, at.At("artifactSpec", "interval"), source.Interval)
	}
	r.Needs = append([]*Artifact{r.Source}, r.Images...)
	if r.Templated {
		for _, m := range slices.Concat(content, r.fields("variables")) {
			r.Needs = append(r.Needs, namedInTemplates(c, f, m)...)
		}
		r.Needs = append(r.Needs, c.configArtifact()) // for its values
	}
	r.Needs = sortedSet(r.Needs)
}

// oneImage returns the artifact of a resource that makes its own workload.
func (r *Resource) oneImage(c *DeliveryConfig, f *Findings) []*Artifact {
	at := r.Origin.At("spec", "container")
	if k := r.Spec.Container; k == nil || k.Reference == "" || len(k.References) > 0 {
		f.Errorf(at, "a %s has one image; name its artifact as container.reference", r.Kind)
		return nil
	}
	return sortedSet([]*Artifact{c.refer(f, at.At("reference"), r.Spec.Container.Reference, Docker)})
}

// fields returns fields of the spec as they were written.
func (r *Resource) fields(names ...string) []Manifest {
	fields := make([]Manifest, len(names))
	for i, name := range names {
		at := r.Origin.At("spec", name)
		fields[i] = Manifest{at, at.node}
	}
	return fields
}

// namedInTemplates checks a document's templates, and returns the artifacts that they name.
func namedInTemplates(c *DeliveryConfig, f *Findings, m Manifest) []*Artifact {
	var named []*Artifact
	node.WalkScalars(m.Node, func(path []string, scalar *yaml.Node, isKey bool) {
		if !strings.Contains(scalar.Value, "{{") {
			return
		}
		at := m.Origin.At(path...)
		if isKey {
			f.Errorf(at, "a key is never a template; to choose keys, give the whole mapping as one value")
			return
		}
		template, err := tmpl.Parse(scalar.Value, tmpl.Options{})
		if err != nil {
			f.Errorf(at, "%v", err)
			return
		}
		references, whole := template.Uses("Artifacts")
		if whole {
			named = append(named, c.Artifacts...)
		}
		for _, reference := range references {
			if named = append(named, c.Artifact(reference)); c.Artifact(reference) == nil {
				f.Errorf(at, "no artifact has the reference %q; %s", reference, names.Suggest(reference, c.References()))
			}
		}
	})
	return named
}

// images returns the artifacts to pin in the content of the spec at an origin.
func (k *Container) images(c *DeliveryConfig, f *Findings, at Origin, content []Manifest) []*Artifact {
	if len(content) == 0 {
		return nil
	}
	var present []*Artifact
	for _, m := range content {
		present = append(present, imagesIn(c, m.Node)...)
	}
	declared := k.artifacts(c, f, at.At("container"), present)
	for _, a := range present {
		if !slices.Contains(declared, a) {
			f.Warnf(at, "the image %q stays as it is written; to pin the artifact of that reference, name it under spec.container", a.Reference)
		}
	}
	return declared
}

// artifacts returns the declared artifacts, each of which must be present.
func (k *Container) artifacts(c *DeliveryConfig, f *Findings, at Origin, present []*Artifact) []*Artifact {
	if k == nil {
		return nil
	}
	if node.Get(at.node, "references") == nil && k.Reference == "" {
		f.Errorf(at, "container needs reference or references, naming docker artifacts")
	}
	var declared []*Artifact
	add := func(at Origin, reference string) {
		a := c.refer(f, at, reference, Docker)
		if a != nil && !slices.Contains(present, a) {
			f.Errorf(at, "the reference %q is never used; write \"image: %s\" where its image belongs, or remove it here", reference, reference)
		}
		declared = append(declared, a)
	}
	add(at.At("reference"), k.Reference)
	for i, reference := range k.References {
		add(at.At("references").Item(i), reference)
	}
	return sortedSet(declared)
}

// imagesIn returns the docker artifacts whose reference is the whole value of a field named image.
func imagesIn(c *DeliveryConfig, template *yaml.Node) []*Artifact {
	var found []*Artifact
	node.Walk(template, func(key string, value *yaml.Node) {
		if key == "image" {
			if a := c.Artifact(node.Text(value)); a != nil && a.Type == Docker {
				found = append(found, a)
			}
		}
	})
	return sortedSet(found)
}
