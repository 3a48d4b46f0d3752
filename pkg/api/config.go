package api

import (
	"cmp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// DeliveryConfig describes one application's artifacts, environments and rules
// of promotion.
type DeliveryConfig struct {
	Origin Origin `yaml:"-"`
	// Name is metadata.name. In a bare Keel config it is a field, which defaults to APPLICATION-manifest.
	Name string `yaml:"name"`
	// Application is the default value of the label app.kubernetes.io/name.
	Application  string         `yaml:"application" is:"required"`
	Artifacts    []*Artifact    `yaml:"artifacts"`
	Environments []*Environment `yaml:"environments"`
	// PreviewEnvironments give branches environments of their own, which [DeliveryConfig.At] adds to Environments.
	PreviewEnvironments []*PreviewRule `yaml:"previewEnvironments"`
	// Shared, PreDeploy and VerifyWith go to every environment, ahead of its own.
	Shared
	PreDeploy  []*Job `yaml:"preDeploy"`
	VerifyWith []*Job `yaml:"verifyWith"`
	// PromoteConfig sends changes to Shared through the gates. Parsing then adds [ConfigArtifact] to Artifacts.
	PromoteConfig bool `yaml:"promoteConfig"`
	// Together has the references of artifacts that move as a [Set].
	Together []string `yaml:"together"`
	// Retired renders every environment empty, so that Flux removes what the config deployed.
	Retired bool `yaml:"retired"`

	written *DeliveryConfig // in a result of At, the config as it was parsed
}

// AnnotationUnknownFields with the value "warn" makes a DeliveryConfig as
// tolerant of unknown fields as the Keel file that it was imported from.
const AnnotationUnknownFields = "keelson.dev/unknown-fields"

// ParseConfig reads a DeliveryConfig, or a bare Keel delivery config. file is the document's path from
// the root of the source tree, and files reads the other files that it names. The result is never nil,
// but is complete only if no error was added to findings.
func ParseConfig(file string, root *yaml.Node, files Files, findings *Findings) *DeliveryConfig {
	at, ok := expandDocument(file, root, findings)
	config := &DeliveryConfig{Origin: at}
	if !ok {
		return config
	}
	d := decoder{Findings: findings, tolerant: true}
	nameAt := at.At("name")
	if node.Text(at.node, "kind") == KindConfig {
		d.tolerant = node.Text(at.node, "metadata", "annotations", AnnotationUnknownFields) == "warn"
		wrapped := envelope[DeliveryConfig]{Spec: DeliveryConfig{Origin: at.At("spec")}}
		d.decode(at, &wrapped)
		config = &wrapped.Spec
		nameAt = at.At("metadata", "name")
		if config.Name != "" && config.Name != wrapped.Metadata.Name {
			findings.Errorf(at.At("spec", "name"), "the config is named by metadata.name; remove this field")
		}
		if node.IsNull(node.Get(at.node, "spec")) {
			findings.Errorf(at.At("spec"), "spec is required; add it, with the application, artifacts and environments")
		}
		config.Name = wrapped.Metadata.Name
	} else {
		d.decode(at, config)
		if config.Name == "" && config.Application != "" {
			config.Name = config.Application + "-manifest"
		}
	}
	checkName(findings, nameAt, config.Name)
	config.check(files, findings)
	return config
}

// Artifact returns the artifact with the reference, or nil.
func (c *DeliveryConfig) Artifact(reference string) *Artifact {
	return find(c.Artifacts, func(a *Artifact) bool { return a.Reference == reference })
}

// Environment returns the environment of that name, or nil.
func (c *DeliveryConfig) Environment(name string) *Environment {
	return find(c.Environments, func(e *Environment) bool { return e.Name == name })
}

// EnvironmentNames returns the names of the environments, in the order of the file.
func (c *DeliveryConfig) EnvironmentNames() []string {
	var list []string
	for _, e := range c.Environments {
		list = append(list, e.Name)
	}
	return list
}

// References returns the references of the artifacts, in the order of Artifacts.
func (c *DeliveryConfig) References() []string {
	var list []string
	for _, a := range c.Artifacts {
		list = append(list, a.Reference)
	}
	return list
}

func (c *DeliveryConfig) check(files Files, f *Findings) {
	if c.PromoteConfig {
		c.Artifacts = slices.Insert(c.Artifacts, 0, &Artifact{Origin: c.Origin.At("promoteConfig"), Type: ConfigArtifact, Reference: ConfigArtifact})
	}
	checkName(f, c.Origin.At("application"), c.Application)
	for _, a := range c.Artifacts {
		a.check(f)
		if first := c.Artifact(a.Reference); first != a && a.Reference != "" {
			f.Errorf(a.Origin.At("reference"), "the reference %q is also that of %s; give each artifact its own", a.Reference, first.Origin.Position())
		}
	}
	c.Shared.check(c, c.Origin, files, f)
	for _, r := range c.Resources {
		r.Reach.check(c, f, r.Origin, true)
	}
	for _, j := range slices.Concat(c.PreDeploy, c.VerifyWith) {
		j.check(c, f, true)
	}
	objects := 0
	for i, e := range c.Environments {
		e.Retired = e.Retired || c.Retired
		e.check(c, files, f)
		c.Environments[i] = e.compose(c, &c.Shared, f)
		objects += c.Environments[i].minObjects()
		if !c.Fits(objects, f) {
			c.Environments = nil
			return
		}
		// Names become folders and object names, where case does not count.
		duplicate := find(c.Environments[:i], func(o *Environment) bool { return names.Clean(o.Name) == names.Clean(e.Name) })
		if duplicate != nil && e.Name != "" {
			f.Errorf(e.Origin.At("name"), "there is already an environment %q at %s; rename one", duplicate.Name, duplicate.Origin.Position())
		}
	}
	for _, e := range c.Environments {
		for _, constraint := range e.Constraints {
			constraint.check(c, e, f)
		}
	}
	c.checkTogether(f)
	for _, p := range c.PreviewEnvironments {
		p.check(c, f)
	}
}

// referredArtifact returns the artifact that the field at an origin refers to, which must be of one of the
// types. Otherwise it returns nil, and adds an error unless the reference is empty.
func (c *DeliveryConfig) referredArtifact(f *Findings, at Origin, reference string, types ...string) *Artifact {
	a := c.Artifact(reference)
	wantType := strings.Join(types, " or ")
	switch {
	case a == nil && reference != "":
		var choices []string
		for _, other := range c.Artifacts {
			if other.Type == "" {
				return nil // an artifact that could not be read has its own error
			}
			if slices.Contains(types, other.Type) {
				choices = append(choices, other.Reference)
			}
		}
		f.Errorf(at, "no %s artifact has the reference %q; %s", wantType, reference, names.Suggest(reference, choices))
	case a != nil && !slices.Contains(types, a.Type):
		f.Errorf(at, "%q is a %s artifact, and this field takes a %s one", reference, a.Type, wantType)
		return nil
	}
	return a
}

func (c *DeliveryConfig) reportNoArtifact(f *Findings, at Origin, reference string) {
	f.Errorf(at, "no artifact has the reference %q; %s", reference, names.Suggest(reference, c.References()))
}

func (c *DeliveryConfig) reportNoEnvironment(f *Findings, at Origin, name string) {
	f.Errorf(at, "there is no environment %q; %s", name, names.Suggest(name, c.EnvironmentNames()))
}

// checkName checks a name that becomes a label value and a folder.
func checkName(f *Findings, at Origin, name string) {
	if name != "" && !names.IsLabel(name) {
		f.Errorf(at, "%q cannot be a name; use at most 63 letters, digits, '-', '_' and '.', with a letter or digit at each end", name)
	}
}

func checkNamespace(f *Findings, at Origin, namespace string) {
	if namespace != "" && !names.IsNamespace(namespace) {
		f.Errorf(at, "%q cannot be a namespace; use at most 63 lower-case letters, digits and '-'", namespace)
	}
}

func checkObjectName(f *Findings, at Origin, name string) {
	if name != "" && !names.IsObject(name) {
		f.Errorf(at, "%q cannot name a Kubernetes object; use lower-case letters, digits, '-' and '.'", name)
	}
}

func find[T any](list []*T, match func(*T) bool) *T {
	if i := slices.IndexFunc(list, match); i >= 0 {
		return list[i]
	}
	return nil
}

func countTrue(conditions ...bool) (count int) {
	for _, condition := range conditions {
		if condition {
			count++
		}
	}
	return count
}

var artifactOrder = append(namesOf(artifactTypes), ConfigArtifact)

// sortedArtifacts returns the artifacts without nils or duplicates, sorted by type and then by
// reference, so that the order in the file does not affect the output.
func sortedArtifacts(artifacts []*Artifact) []*Artifact {
	artifacts = slices.DeleteFunc(slices.Clone(artifacts), func(a *Artifact) bool { return a == nil })
	slices.SortFunc(artifacts, func(a, b *Artifact) int {
		byType := cmp.Compare(slices.Index(artifactOrder, a.Type), slices.Index(artifactOrder, b.Type))
		return cmp.Or(byType, cmp.Compare(a.Reference, b.Reference))
	})
	return slices.Compact(artifacts)
}

func (c *DeliveryConfig) checkTogether(f *Findings) {
	for i, reference := range c.Together {
		at := c.Origin.At("together").Item(i)
		switch {
		case c.Artifact(reference) == nil:
			c.reportNoArtifact(f, at, reference)
		case slices.Contains(c.Together[:i], reference):
			f.Errorf(at, "%s is listed twice; remove one", reference)
		}
	}
	if len(c.Together) == 1 {
		f.Errorf(c.Origin.At("together"), "together needs two or more artifacts; add one, or remove it")
	}
}
