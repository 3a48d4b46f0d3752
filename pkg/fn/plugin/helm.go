package plugin

import (
	"net/url"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/fluxapi"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/plugin"
)

// releases returns a HelmRelease for each release, after its source.
func releases(i *plugin.Instance) []api.Manifest {
	var manifests []api.Manifest
	for _, r := range i.Spec.Cluster.Helm.Releases {
		fields := node.Map()
		for _, field := range [][2]string{{"name", r.Name}, {"chart", r.Chart}, {"version", r.Version}, {"repository", r.Repository}, {"namespace", r.Namespace}} {
			node.Set(fields, node.String(field[1]), field[0])
		}
		if r.Values != nil {
			node.Set(fields, r.Values, "values")
		}
		if fields = i.Node(r.Origin, fields); fields == nil {
			continue
		}
		for _, n := range release(i, r.Origin, fields) {
			manifests = append(manifests, api.Manifest{Origin: r.Origin, Node: n})
		}
	}
	return manifests
}

func release(i *plugin.Instance, at api.Origin, fields *yaml.Node) []*yaml.Node {
	name, chart, repository := node.Text(fields, "name"), node.Text(fields, "chart"), node.Text(fields, "repository")
	if cut := strings.LastIndex(chart, "/"); repository == "" && strings.HasPrefix(chart, "oci://") {
		repository = chart[:cut]
	}
	// Helm's "stable/nginx" starts with a local alias of the repository.
	chart = chart[strings.LastIndex(chart, "/")+1:]
	address, err := url.Parse(repository)
	if err != nil || address.Host == "" || address.User != nil || address.Scheme != "https" && address.Scheme != "http" && address.Scheme != "oci" {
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
		// Flux's namespace is sure to exist, and Helm makes the release's own.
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
