// Package fiaas is the FIAAS application model: it reads a fiaas.yml and a
// platform's options, and builds the Kubernetes objects that they stand for.
package fiaas

import (
	"cmp"
	"regexp"
	"sync"

	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
)

// maxName is the longest application name. It leaves room for the suffixes of
// the volumes that are named after the application.
const maxName = names.MaxLabel - len("-config")

// app holds everything that one application's objects are built from.
type app struct {
	*config
	options                                       *Options
	name, namespace, image, version, deploymentID string
	additionalLabels, additionalAnnotations       byTarget
}

// FromApplication returns the objects of an Application, or nil after an error.
// The namespace applies if the Application does not name its own.
func FromApplication(findings *api.Findings, at api.Origin, application *yaml.Node, namespace string, o *Options) []*yaml.Node {
	var found api.Findings // kept apart, so that another application's errors do not stop this one
	defer func() { *findings = append(*findings, found...) }()
	root := field{application, "the Application", at, &found}.withKeys("apiVersion", "kind", "metadata", "spec", "status")
	metadata := root.get("metadata")
	spec := root.get("spec").withKeys("application", "image", "config", "additional_labels", "additional_annotations")
	id := metadata.get("labels").get(labelDeploymentID)
	a := &app{
		options: o, namespace: namespace, deploymentID: id.text(""),
		additionalLabels:      readTargets(spec.get("additional_labels"), readLabel, "global", "status"),
		additionalAnnotations: readTargets(spec.get("additional_annotations"), readAnnotation, "global", "status"),
	}
	id.check("label value", a.deploymentID, validation.IsValidLabelValue)
	return a.build(spec.get("application"), metadata.get("namespace"), spec.get("image"), spec.get("config"))
}

// FromResource is like FromApplication, for the spec of a k8s/application@v1
// resource: a mapping of name, namespace, image and config.
func FromResource(findings *api.Findings, at api.Origin, spec *yaml.Node, namespace string, o *Options) []*yaml.Node {
	var found api.Findings
	defer func() { *findings = append(*findings, found...) }()
	root := field{spec, "spec", at, &found}
	a := &app{options: o, namespace: namespace}
	return a.build(root.get("name"), root.get("namespace"), root.get("image"), root.get("config"))
}

func (a *app) build(name, namespace, image, configField field) []*yaml.Node {
	a.name = name.looseText()
	if a.name == "" {
		name.errorf("%s is required: it names the application's objects", name.name)
	} else if len(a.name) > maxName || len(validation.IsDNS1035Label(a.name)) > 0 {
		name.errorf("%q cannot name an application; use at most %d lower-case letters, digits and '-', starting with a letter", a.name, maxName)
	}
	a.namespace = cmp.Or(namespace.text(""), a.namespace)
	namespace.check("namespace", a.namespace, validation.IsDNS1123Label)
	a.image = image.text("")
	a.version = imageVersion(a.image)
	if a.image == "" {
		image.errorf("image is required, as REPOSITORY:TAG")
	} else if a.version == "" {
		image.errorf("the image %q has no valid tag or digest; write it as REPOSITORY:TAG", a.image)
	}
	a.config = readConfig(configField, a.options)
	hosts := a.hosts()
	if configField.findings.Has(api.Error) {
		return nil
	}
	return a.objects(hosts)
}

var imagePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[^\s@]+?(?::(\w[\w.-]{0,127}))?(?:@([a-z0-9]+):([0-9a-f]{32,}))?$`)
})

// imageVersion returns an image's tag. Without a tag it returns the digest,
// spelled as a tag (sha256-HEX), and without either it returns "".
func imageVersion(image string) string {
	match := imagePattern().FindStringSubmatch(image)
	switch {
	case match == nil:
		return ""
	case match[1] == "" && match[2] != "":
		return match[2] + "-" + match[3]
	}
	return match[1]
}
