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

// maxName leaves room for the volumes that are named after the application.
const maxName = names.MaxLabel - len("-config")

// app is all that the objects are built from.
type app struct {
	*config
	options                                       *Options
	name, namespace, image, version, deploymentID string
	moreLabels, moreAnnotations                   byTarget
}

// FromApplication returns the objects of an Application, or none after an
// error. The namespace is used if it has none.
func FromApplication(findings *api.Findings, at api.Origin, application *yaml.Node, namespace string, o *Options) []*yaml.Node {
	var found api.Findings
	defer func() { *findings = append(*findings, found...) }()
	root := field{application, "the Application", at, &found}.with("apiVersion", "kind", "metadata", "spec", "status")
	metadata := root.get("metadata")
	spec := root.get("spec").with("application", "image", "config", "additional_labels", "additional_annotations")
	id := metadata.get("labels").get(labelDeploymentID)
	a := &app{
		options: o, namespace: namespace, deploymentID: id.text(""),
		moreLabels:      readTargets(spec.get("additional_labels"), readLabel, "global", "status"),
		moreAnnotations: readTargets(spec.get("additional_annotations"), readAnnotation, "global", "status"),
	}
	id.check("label value", a.deploymentID, validation.IsValidLabelValue)
	return a.build(spec.get("application"), metadata.get("namespace"), spec.get("image"), spec.get("config"))
}

// FromResource is FromApplication for a mapping of name, namespace, image and config.
func FromResource(findings *api.Findings, at api.Origin, spec *yaml.Node, namespace string, o *Options) []*yaml.Node {
	var found api.Findings
	defer func() { *findings = append(*findings, found...) }()
	root := field{spec, "spec", at, &found}
	a := &app{options: o, namespace: namespace}
	return a.build(root.get("name"), root.get("namespace"), root.get("image"), root.get("config"))
}

func (a *app) build(name, namespace, image, config field) []*yaml.Node {
	if a.name = name.word(); a.name == "" {
		name.errorf("%s is required: it names the application's objects", name.name)
	} else if len(a.name) > maxName || len(validation.IsDNS1035Label(a.name)) > 0 {
		name.errorf("%q cannot name an application; use at most %d lower-case letters, digits and '-', starting with a letter", a.name, maxName)
	}
	a.namespace = cmp.Or(namespace.text(""), a.namespace)
	namespace.check("namespace", a.namespace, validation.IsDNS1123Label)
	a.image = image.text("")
	if a.version = imageVersion(a.image); a.image == "" {
		image.errorf("image is required, as REPOSITORY:TAG")
	} else if a.version == "" {
		image.errorf("the image %q has no valid tag or digest; write it as REPOSITORY:TAG", a.image)
	}
	a.config = readConfig(config, a.options)
	hosts := a.hosts()
	if config.findings.Has(api.Error) {
		return nil
	}
	return a.objects(hosts)
}

var imagePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[^\s@]+?(?::(\w[\w.-]{0,127}))?(?:@([a-z0-9]+):([0-9a-f]{32,}))?$`)
})

// imageVersion returns the tag, else the digest in the form of one, else "".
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
