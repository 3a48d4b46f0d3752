package plugin

import (
	"net/url"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/fluxapi"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/plugin"
)

// releases returns a HelmRepository and a HelmRelease for each of the plugin's Helm releases.
func releases(i *plugin.Instance) []api.Manifest {
	var manifests []api.Manifest
	for _, r := range i.Spec.Cluster.Helm.Releases {
		fields := node.Map("name", r.Name, "chart", r.Chart, "version", r.Version, "repository", r.Repository, "namespace", r.Namespace)
		if r.Values != nil {
			node.Set(fields, r.Values, "values")
		}
		if fields = i.RenderNode(r.Origin, fields); fields == nil {
			continue
		}
		for _, n := range releaseObjects(i, r.Origin, fields) {
			manifests = append(manifests, api.Manifest{Origin: r.Origin, Node: n})
		}
	}
	return manifests
}

// releaseObjects returns the HelmRepository and HelmRelease for the rendered fields of one release.
func releaseObjects(i *plugin.Instance, at api.Origin, fields *yaml.Node) []*yaml.Node {
	name, chart, repository := node.Text(fields, "name"), node.Text(fields, "chart"), node.Text(fields, "repository")
	lastSlash := strings.LastIndex(chart, "/")
	if repository == "" && strings.HasPrefix(chart, "oci://") {
		repository = chart[:lastSlash]
	}
	// In a name like "stable/nginx", the first part is a local alias of the repository, which Flux has no use for.
	chart = chart[lastSlash+1:]
	address, err := url.Parse(repository)
	if err != nil || address.Host == "" || address.User != nil || !slices.Contains([]string{"https", "http", "oci"}, address.Scheme) {
		i.Findings.Errorf(at.At("repository"), "Flux must know where the chart %s is; give the release a repository, as an https:// or oci:// URL without a login", chart)
		return nil
	}
	if !names.IsNamespace(name) || len(name) > maxReleaseName {
		i.Findings.Errorf(at.At("name"), "%q cannot name a Helm release; use at most %d lower-case letters, digits and '-'", name, maxReleaseName)
	}
	flux := i.Unit.Shared.Platform.Account(i.Place.Account).Flux
	source := node.Map("interval", flux.Interval, "url", repository)
	if address.Scheme == "oci" {
		node.Set(source, node.String("oci"), "type")
	}
	spec := node.Map("interval", flux.Interval, "releaseName", name,
		"chart", node.Map("spec", node.Map("chart", chart, "sourceRef", node.Map("kind", "HelmRepository", "name", name))))
	if version := node.Text(fields, "version"); version != "" {
		node.Set(spec, node.String(version), "chart", "spec", "version")
	} else {
		i.Findings.Warnf(at.At("version"), "Flux will install each new version of %s at once, past every gate; give the release a version", chart)
	}
	metadata := node.Map("name", name)
	if namespace := node.Text(fields, "namespace"); namespace != "" {
		// The release's namespace may not exist until Helm creates it, so the two objects go into Flux's namespace.
		node.Set(metadata, node.String(flux.Namespace), "namespace")
		node.Set(spec, node.String(namespace), "targetNamespace")
		node.Set(spec, node.String(namespace), "storageNamespace")
		node.Set(spec, node.From(true), "install", "createNamespace")
	}
	if values := node.Get(fields, "values"); node.IsMap(values) {
		node.Set(spec, values, "values")
	} else if !node.IsNull(values) {
		i.Findings.Errorf(at.At("values"), "a release's values must be a mapping of fields")
	}
	return []*yaml.Node{
		node.Map("apiVersion", fluxapi.SourceVersion, "kind", "HelmRepository", "metadata", node.Copy(metadata), "spec", source),
		node.Map("apiVersion", fluxapi.HelmVersion, "kind", "HelmRelease", "metadata", metadata, "spec", spec),
	}
}

const maxReleaseName = 53 // Helm's limit
