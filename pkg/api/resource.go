package api

import (
	"maps"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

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

// owners has, for each kind of resource, the name of the function that turns it into objects.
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
	// Retired leaves the resource out, so that Flux prunes it. Parsing also sets it from Spec.Retired.
	Retired bool `yaml:"retired"`
	// Templated renders the resource's strings as templates. Parsing also sets it from Spec.Templated.
	Templated bool `yaml:"templated"`

	// Images and Source are the artifacts that Spec.Container and Spec.ArtifactSpec name.
	Images []*Artifact `yaml:"-"`
	Source *Artifact   `yaml:"-"`
	// Needs has every artifact that must have a version before the resource can be rendered: Images,
	// Source, those that its templates name, and [ConfigArtifact] if the resource depends on the shared
	// part.
	Needs []*Artifact `yaml:"-"`
	// Manifests are the documents that Spec.Path names. For a k8s/plugin@v1, it holds the packed plugin.
	Manifests []Manifest `yaml:"-"`
	// Plugin is the plugin that a k8s/plugin@v1 names.
	Plugin *Plugin `yaml:"-"`

	file string // the file or folder that Manifests were read from, as a path in the source tree
}

// ResourceSpec is a resource's content. The `for` tag of a field lists the kinds that have it.
//
// In an environment's Resources, Locations defaults to the environment's, and Metadata["application"]
// to the config's application.
type ResourceSpec struct {
	Metadata     map[string]string `yaml:"metadata"`
	Locations    Locations         `yaml:"locations"`
	Container    *Container        `yaml:"container" for:"k8s/resource@v1 k8s/kustomize@v1 k8s/helm@v1 k8s/package@v1 k8s/application@v1 k8s/identity@v1"`
	ArtifactSpec *ArtifactSpec     `yaml:"artifactSpec" for:"k8s/kustomize@v1 k8s/helm@v1"`
	// Template is the object to deploy, or for a k8s/credential@v1 the description of its Secret.
	Template *yaml.Node `yaml:"template" is:"required" for:"k8s/resource@v1 k8s/kustomize@v1 k8s/helm@v1 k8s/credential@v1"`
	// Path is a file or folder of manifests, relative to the config. Variables are the values of its setters.
	Path      string    `yaml:"path" is:"required" for:"k8s/package@v1"`
	Variables Variables `yaml:"variables" for:"k8s/package@v1"`
	// Name names the application, the identity server, or the plugin to install.
	Name      string `yaml:"name" for:"k8s/application@v1 k8s/plugin@v1 k8s/identity@v1"`
	Namespace string `yaml:"namespace" for:"k8s/application@v1 k8s/identity@v1"`
	// Config, Identity, Values and NodePools are read by the function that [Resource.Owner] names.
	Config    *yaml.Node `yaml:"config" for:"k8s/application@v1 k8s/plugin@v1 k8s/identity@v1"`
	Identity  *yaml.Node `yaml:"identity" is:"required" for:"k8s/identity@v1"`
	Values    *yaml.Node `yaml:"values" for:"k8s/plugin@v1"`
	NodePools *yaml.Node `yaml:"nodePools" for:"k8s/plugin@v1"`
	// Retired and Templated may be written here or on the resource. Read them from the [Resource].
	Retired   bool `yaml:"retired"`
	Templated bool `yaml:"templated"`
}

// Container declares the docker artifacts whose references are written in place of images, and are to
// be replaced by the pinned images.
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

func (*Resource) variants() variantSet {
	return variantSet{noun: "resource kind", known: resourceKinds}
}

// check validates the resource, reads its files and finds its artifacts. What differs between
// environments is left to Environment.compose.
func (r *Resource) check(c *DeliveryConfig, files Files, f *Findings) {
	spec := &r.Spec
	at := r.Origin.At("spec")
	r.Retired = r.Retired || spec.Retired
	r.Templated = r.Templated || spec.Templated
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

	var content []Manifest // the parts of the resource that may hold images and templates
	switch {
	case r.Kind == ResourceApplication || r.Kind == ResourceIdentity:
		if spec.Config == nil {
			f.Errorf(at.At("config"), "config is required; add it")
		}
		if r.Kind == ResourceApplication || spec.Container != nil {
			r.Images = r.oneImage(c, f)
		}
		content = r.specFields("name", "namespace", "identity", "config")
	case r.Kind == ResourcePlugin:
		r.loadPlugin(files, f)
		content = r.specFields("values", "config", "nodePools")
	case spec.Template != nil:
		content = []Manifest{{at.At("template"), spec.Template}}
		r.Images = spec.Container.images(c, f, at, content)
	case spec.Path != "":
		r.file = path.Join(path.Dir(c.Origin.File), spec.Path)
		r.Manifests = files.read(c, f, at.At("path"), spec.Path)
		content = r.Manifests
		r.Images = spec.Container.images(c, f, at, content)
	}
	if len(content) == 0 {
		return // the missing content has been reported
	}
	if spec.ArtifactSpec != nil {
		r.checkArtifactSpec(c, f, at.At("artifactSpec"))
	}
	r.Needs = append([]*Artifact{r.Source}, r.Images...)
	if r.Templated {
		for _, m := range slices.Concat(content, r.specFields("variables")) {
			r.Needs = append(r.Needs, namedInTemplates(c, f, m)...)
		}
		r.Needs = append(r.Needs, c.configArtifact()) // its templates can read the shared values
	}
	r.Needs = sortedArtifacts(r.Needs)
}

// checkArtifactSpec validates the resource's artifactSpec, and sets Source.
func (r *Resource) checkArtifactSpec(c *DeliveryConfig, f *Findings, at Origin) {
	spec := r.Spec.ArtifactSpec
	types := []string{Git}
	if r.Kind == ResourceHelm {
		types = append(types, Helm)
	}
	r.Source = c.referredArtifact(f, at.At("ref"), spec.Ref, types...)
	checkNamespace(f, at.At("namespace"), spec.Namespace)
	checkInterval(f, at.At("interval"), spec.Interval)
}

// oneImage returns the single docker artifact of a kind of resource whose function generates the workload.
func (r *Resource) oneImage(c *DeliveryConfig, f *Findings) []*Artifact {
	at := r.Origin.At("spec", "container")
	container := r.Spec.Container
	if container == nil || container.Reference == "" || len(container.References) > 0 {
		f.Errorf(at, "a %s has one image; name its artifact as container.reference", r.Kind)
		return nil
	}
	return sortedArtifacts([]*Artifact{c.referredArtifact(f, at.At("reference"), container.Reference, Docker)})
}

// specFields returns some fields of the spec as they were written.
func (r *Resource) specFields(keys ...string) []Manifest {
	fields := make([]Manifest, len(keys))
	for i, key := range keys {
		at := r.Origin.At("spec", key)
		fields[i] = Manifest{at, at.node}
	}
	return fields
}

// namedInTemplates checks a document's templates, and returns the artifacts that they name.
func namedInTemplates(c *DeliveryConfig, f *Findings, m Manifest) []*Artifact {
	var named []*Artifact
	node.WalkScalars(m.Node, func(keys []string, scalar *yaml.Node, isKey bool) {
		if !strings.Contains(scalar.Value, "{{") {
			return
		}
		at := m.Origin.At(keys...)
		if isKey {
			f.Errorf(at, "a key is never a template; to choose keys, give the whole mapping as one value")
			return
		}
		template, err := tmpl.Parse(scalar.Value, tmpl.Options{})
		if err != nil {
			f.Errorf(at, "%v", err)
			return
		}
		references, usesAll := template.Uses("Artifacts")
		if usesAll {
			named = append(named, c.Artifacts...)
		}
		for _, reference := range references {
			if a := c.Artifact(reference); a != nil {
				named = append(named, a)
			} else {
				c.reportNoArtifact(f, at, reference)
			}
		}
	})
	return named
}

// images returns the artifacts to pin in a resource's content, and warns of references that are used there
// but not declared. at is the origin of the resource's spec. The receiver may be nil.
func (c *Container) images(config *DeliveryConfig, f *Findings, at Origin, content []Manifest) []*Artifact {
	if len(content) == 0 {
		return nil
	}
	var used []*Artifact
	for _, m := range content {
		used = append(used, imagesIn(config, m.Node)...)
	}
	declared := c.artifacts(config, f, at.At("container"), used)
	for _, a := range used {
		if !slices.Contains(declared, a) {
			f.Warnf(at, "the image %q stays as it is written; to pin the artifact of that reference, name it under spec.container", a.Reference)
		}
	}
	return declared
}

// artifacts returns the declared artifacts, and adds an error for each that is not used. The receiver may be nil.
func (c *Container) artifacts(config *DeliveryConfig, f *Findings, at Origin, used []*Artifact) []*Artifact {
	if c == nil {
		return nil
	}
	if node.Get(at.node, "references") == nil && c.Reference == "" {
		f.Errorf(at, "container needs reference or references, naming docker artifacts")
	}
	var declared []*Artifact
	add := func(at Origin, reference string) {
		a := config.referredArtifact(f, at, reference, Docker)
		if a != nil && !slices.Contains(used, a) {
			f.Errorf(at, "the reference %q is never used; write \"image: %s\" where its image belongs, or remove it here", reference, reference)
		}
		declared = append(declared, a)
	}
	add(at.At("reference"), c.Reference)
	for i, reference := range c.References {
		add(at.At("references").Item(i), reference)
	}
	return sortedArtifacts(declared)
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
	return sortedArtifacts(found)
}
