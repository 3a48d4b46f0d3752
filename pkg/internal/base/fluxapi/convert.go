package fluxapi

import (
	"cmp"
	"regexp"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/base/urls"
)

func convertGitRepository(spec field) {
	spec.drop("gitImplementation", "there is only one git client now")
	dropAccessFrom(spec)
	if url := spec.get("url"); url.text() != "" {
		url.value().Value = urls.WithScheme(url.text())
	}
}

func dropAccessFrom(spec field) { spec.drop("accessFrom", "it was never enforced") }

func convertHelmChart(spec field) {
	dropAccessFrom(spec)
	convertValuesFile(spec)
	spec.refuseRemoved("helmRepositoryRef", "write sourceRef: {kind: HelmRepository, name: ...}")
}

func convertHelmRelease(spec field) {
	convertValuesFile(spec.get("chart", "spec"))
	spec.get("chart").refuseRemoved("name", "write chart.spec.chart, and move version and sourceRef beside it")
	convertDependsOn(spec)
	for _, renderer := range spec.get("postRenderers").items() {
		convertPatches(renderer.get("kustomize"))
	}
}

func convertKustomization(spec field) {
	spec.drop("validation", "every apply now starts with a server-side dry run")
	spec.get("sourceRef").drop("apiGroup", "the kind is enough")
	spec.refuseRemoved("gitRepositoryRef", "write sourceRef: {kind: GitRepository, name: ...}")
	convertServiceAccount(spec)
	convertDependsOn(spec)
	convertPatches(spec)
}

func convertReceiver(spec field) {
	if secret := spec.get("secretRef"); secret.get("name").text() == "" {
		secret.refuse("Flux now requires a Receiver's secretRef: name a Secret that holds a token")
	}
}

var removedTemplateData = regexp.MustCompile(`\{\{(?:[^}]*[\s($])?(\.Updated|\.Changed\.ImageResult)\b`)

func convertImageUpdateAutomation(spec field) {
	spec.refuseRemoved("checkout", "name the GitRepository in sourceRef, and the branch in git.checkout.ref.branch")
	spec.refuseRemoved("commit", "write git.commit, with author.name and author.email")
	spec.refuseRemoved("push", "write git.push")
	template := spec.get("git", "commit", "messageTemplate")
	if match := removedTemplateData.FindStringSubmatch(template.text()); match != nil {
		template.refuse("Flux no longer gives the template %s: use .Changed.Changes, .Changed.Objects or .Changed.FileChanges", match[1])
	}
}

// convertValuesFile moves valuesFile to the front of valuesFiles, which keeps the order in
// which Flux merged them.
func convertValuesFile(spec field) {
	file, files := spec.get("valuesFile"), spec.get("valuesFiles")
	if file.isSet() && file.value().Kind != yaml.ScalarNode {
		file.refuse("valuesFile is one path; list several under valuesFiles")
		return
	}
	if path := file.text(); path != "" {
		if !files.requireList() {
			return
		}
		list := node.Seq(path)
		list.Content = append(list.Content, node.Items(files.value())...)
		node.Set(spec.value(), list, "valuesFiles")
	}
	node.Delete(spec.value(), "valuesFile")
}

// convertDependsOn turns each plain name, which the alpha versions allowed, into {name: NAME}.
func convertDependsOn(spec field) {
	dependencies := node.Items(spec.get("dependsOn").value())
	for i, dependency := range dependencies {
		if name := node.Text(dependency); name != "" {
			dependencies[i] = node.Map("name", name)
		}
	}
}

func convertServiceAccount(spec field) {
	serviceAccount := spec.get("serviceAccount")
	name, namespace := serviceAccount.get("name").text(), serviceAccount.get("namespace").text()
	objectNamespace := cmp.Or(node.Text(spec.object, "metadata", "namespace"), "default")
	existingName := spec.get("serviceAccountName").text()
	switch {
	case !serviceAccount.isSet():
		node.Delete(spec.value(), "serviceAccount")
	case name == "":
		serviceAccount.refuse("Flux no longer has serviceAccount: write serviceAccountName: NAME")
	case existingName != "" && existingName != name:
		serviceAccount.refuse("serviceAccount names %q and serviceAccountName %q: keep only serviceAccountName", name, existingName)
	case namespace != "" && namespace != objectNamespace:
		serviceAccount.get("namespace").refuse("Flux now takes the service account from the Kustomization's own namespace (%s), not from %s: "+
			"move one of them, and write serviceAccountName: %s", objectNamespace, namespace, name)
	default:
		node.Delete(spec.value(), "serviceAccount")
		node.Set(spec.value(), node.String(name), "serviceAccountName")
	}
}

// convertPatches moves patchesStrategicMerge and patchesJson6902 to the end of patches. If it
// refuses any of them, it changes nothing.
func convertPatches(parent field) {
	mergePatches, jsonPatches := parent.get("patchesStrategicMerge"), parent.get("patchesJson6902")
	if !mergePatches.requireList() || !jsonPatches.requireList() {
		return
	}
	problemsBefore := len(parent.problems)
	var converted []*yaml.Node
	for _, patch := range mergePatches.items() {
		if !node.IsMap(patch.value()) {
			patch.refuse("a strategic-merge patch must be an object; write one that is text as patches: [{patch: ...}]")
			continue
		}
		converted = append(converted, node.Map("patch", patchText(patch)))
	}
	for _, entry := range jsonPatches.items() {
		target, patch := entry.get("target"), entry.get("patch")
		if !node.IsMap(target.value()) || len(patch.items()) == 0 && patch.text() == "" {
			entry.refuse("a JSON 6902 patch needs a target, and its operations under patch")
			continue
		}
		// Copy the whole entry, so that validation can still report an unknown key in it.
		patched := node.Copy(entry.value())
		node.Set(patched, node.String(patchText(patch)), "patch")
		converted = append(converted, patched)
	}
	existing := parent.get("patches")
	if len(parent.problems) > problemsBefore || len(converted) > 0 && !existing.requireList() {
		return
	}
	node.Delete(parent.value(), "patchesStrategicMerge")
	node.Delete(parent.value(), "patchesJson6902")
	if len(converted) > 0 {
		list := node.Seq()
		list.Content = slices.Concat(node.Items(existing.value()), converted)
		node.Set(parent.value(), list, "patches")
	}
}

// patchText returns a patch as a string, in canonical spelling to keep its meaning. Kubernetes
// read the patch while it was an object, and took `on` as a boolean. The string is read by
// kustomize, which does not.
func patchText(patch field) string {
	if text := patch.text(); text != "" {
		return text
	}
	text, err := node.Encode(node.Canonical(patch.value()))
	if err != nil {
		patch.refuse("%v; write this patch as a string under patches", err)
	}
	return string(text)
}
