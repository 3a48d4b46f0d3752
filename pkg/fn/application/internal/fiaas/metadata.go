package fiaas

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

const labelDeploymentID = "fiaas/deployment_id"

var (
	targets       = []string{"deployment", "horizontal_pod_autoscaler", "ingress", "service", "service_account", "pod", "pod_disruption_budget", "role_binding"}
	managedLabels = []string{"app", "fiaas/version", labelDeploymentID, "fiaas/deployed_by"}
)

// byTarget holds labels or annotations by the kind of object that gets them.
type byTarget map[string]map[string]string

func readTargets(f field, read func(field) string, extraTargets ...string) byTarget {
	known := slices.Concat(targets, extraTargets)
	f.withKeys(known...)
	tables := byTarget{}
	for _, target := range known {
		tables[target] = f.get(target).stringMap(read)
	}
	if len(tables["status"]) > 0 {
		f.get("status").warnf("status is ignored, as no ApplicationStatus is made; remove it")
	}
	return tables
}

func readLabel(f field) string {
	value := f.text("")
	f.check("label key", f.name, validation.IsQualifiedName)
	f.check("label value", value, validation.IsValidLabelValue)
	if slices.Contains(managedLabels, f.name) {
		f.warnf("the label %s is managed, so this value is ignored; remove it", f.name)
	}
	return value
}

func readAnnotation(f field) string {
	f.check("annotation key", f.name, annotationKeyProblems)
	return f.text("")
}

func annotationKeyProblems(key string) []string {
	return validation.IsQualifiedName(strings.ToLower(key))
}

// metadata returns the metadata for one of the targets. The generated
// annotations override those that people wrote.
func (a *app) metadata(target, name string, generated ...map[string]string) *yaml.Node {
	labels := merged(a.labels[target], a.additionalLabels["global"], a.additionalLabels[target],
		map[string]string{"app": a.name, "fiaas/version": labelValue(a.version), "fiaas/deployed_by": ""})
	delete(labels, labelDeploymentID)
	if a.deploymentID != "" {
		labels[labelDeploymentID] = a.deploymentID
	}
	metadata := node.Map("name", name, "namespace", a.namespace, "labels", textMap(labels))
	annotations := merged(a.annotations[target], a.additionalAnnotations["global"], a.additionalAnnotations[target], merged(generated...))
	setUnlessEmpty(metadata, "annotations", textMap(annotations))
	return metadata
}

func (a *app) selector() *yaml.Node { return node.Map("app", a.name) }

// labelValue turns a tag into a valid label value. A tag may be longer than a
// label value, and may start or end with punctuation.
func labelValue(tag string) string {
	return strings.Trim(tag[:min(len(tag), names.MaxLabel)], "-_.")
}
