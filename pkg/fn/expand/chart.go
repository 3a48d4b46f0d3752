package expand

import (
	"cmp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/chart"
	"github.com/keelson-fn/keelson/pkg/internal/base/fluxapi"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/base/urls"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// chartLayer is the media type of a chart's archive. Flux must be told which layer to take, since a
// signed chart has its provenance as a second layer.
const chartLayer = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"

// chartSource points a HelmRelease at the environment's version of its chart, and returns the Flux
// source that fetches the chart.
func (e expansion) chartSource(r *api.Resource, helmRelease *krm.Object) *yaml.Node {
	// The lock's location wins over the config's, since a version is fetched from where it was found even
	// after its artifact has moved. The location also decides the kind of source.
	location := chart.At(r.Source.Repository, r.Source.Name)
	var version api.Version
	if current := e.Lock.Current(e.environment.Name, r.Source.Reference); current != nil {
		if found, ok := chart.Parse(current.Repository); ok {
			location = found
			version = current.Version
		}
	}
	e.checkChartTemplate(r.Source, location, helmRelease)

	kind := "HelmRepository"
	expected := version.Tag
	if location.OCI() {
		kind = "OCIRepository"
		expected = version.Digest
	}
	name := e.sourceName(r.Source)
	namespace := sourceNamespace(r)
	sourceRef := node.Map("kind", kind, "name", name, "namespace", namespace)
	mirror := e.Shared.Platform.Account(helmRelease.Place.Account).Mirror
	var spec *yaml.Node
	if location.OCI() {
		spec = e.ociRepository(r, location, version, mirror)
		node.Delete(node.Get(helmRelease.Node, "spec"), "chart")
		node.Set(helmRelease.Node, sourceRef, "spec", "chartRef")
	} else {
		spec = sourceSpec(r, location.Repository, r.Source.SecretRef)
		node.Set(helmRelease.Node, node.String(location.Name), "spec", "chart", "spec", "chart")
		node.Set(helmRelease.Node, node.String(version.Tag), "spec", "chart", "spec", "version")
		node.Set(helmRelease.Node, sourceRef, "spec", "chart", "spec", "sourceRef")
		e.warnIfRepublished(r.Source, location, version)
		if mirror.Registry != "" {
			e.Notef(r.Source.Origin, "%s fetches this chart from %s, since a mirror holds only oci:// charts", helmRelease.Place.Account, location.Repository)
		}
	}
	// A HelmRelease stays Ready for the old version until Flux has upgraded it, so judging its health
	// needs the version to expect.
	if expected != "" && node.Text(helmRelease.Node, "spec", "suspend") != "true" {
		kube.SetAnnotation(helmRelease.Node, kube.AnnotationChart, expected)
	}
	return node.Map("apiVersion", fluxapi.SourceVersion, "kind", kind, "metadata", node.Map("name", name, "namespace", namespace), "spec", spec)
}

func sourceSpec(r *api.Resource, url, secret string) *yaml.Node {
	spec := node.Map("interval", cmp.Or(r.Spec.ArtifactSpec.Interval, r.Source.Interval, "1m"), "url", url)
	if secret != "" {
		node.Set(spec, node.Map("name", secret), "secretRef")
	}
	return spec
}

func (e expansion) ociRepository(r *api.Resource, location chart.Location, version api.Version, mirror api.Mirror) *yaml.Node {
	secret := r.Source.SecretRef
	mirrored := location.Mirrored(mirror.Image)
	// A chart whose own address is in the mirror needs the mirror's login too, unless it has a secretRef.
	if mirrored != location || secret == "" && mirror.Holds(location.Image()) {
		location = mirrored
		secret = mirror.PullSecret
	}
	spec := sourceSpec(r, location.String(), secret)
	// Given a digest, Flux ignores the tag, which is there for people.
	node.Set(spec, node.Map("tag", chart.Tag(version.Tag), "digest", version.Digest), "ref")
	node.Set(spec, node.Map("mediaType", chartLayer, "operation", "copy"), "layerSelector")
	if host, _, _ := strings.Cut(location.Image(), "/"); urls.AllowsPlainHTTP(e.Shared.Platform.InsecureRegistries, host) {
		node.Set(spec, node.From(true), "insecure")
	}
	return spec
}

// checkChartTemplate reports the fields of a HelmRelease's spec.chart that chartSource would overwrite or drop.
func (e expansion) checkChartTemplate(a *api.Artifact, location chart.Location, helmRelease *krm.Object) {
	if helmRelease.Verbatim || kube.Encrypted(helmRelease.Node) {
		e.Errorf(helmRelease.Origin, "the chart's version cannot be written into an encrypted HelmRelease; move its secrets to a Secret, and use valuesFrom")
	}
	for key, value := range node.Fields(node.Get(helmRelease.Node, "spec", "chart", "spec")) {
		origin := helmRelease.Origin.At("spec", "chart", "spec", key.Value)
		switch key.Value {
		case "chart":
			if name := node.Text(value); name != a.Name {
				e.Errorf(origin, "the artifact %q is the chart %s, not %s; remove this field", a.Reference, a.Name, name)
			}
		case "version", "sourceRef":
			e.Errorf(origin, "the artifact %q decides the chart's %s; remove this field", a.Reference, key.Value)
		case "interval", "reconcileStrategy":
			if location.OCI() {
				e.Warnf(origin, "%s has no effect on a chart from a registry; remove it", key.Value)
			}
		default:
			if location.OCI() {
				e.Errorf(origin, "Flux has no %s for a chart from a registry; remove it, and use spec.values, or a patch of the OCIRepository", key.Value)
			}
		}
	}
	if location.OCI() && node.Get(helmRelease.Node, "spec", "chart", "metadata") != nil {
		e.Warnf(helmRelease.Origin.At("spec", "chart", "metadata"), "a chart from a registry has no HelmChart to put this on; remove it")
	}
}

// warnIfRepublished warns if the lock knows two digests for the chart's version. Flux takes a chart
// from an index.yaml by its version alone, so it cannot be held to the digest that passed the gates.
func (e expansion) warnIfRepublished(a *api.Artifact, location chart.Location, version api.Version) {
	isRepublished := func(r *api.Release) bool {
		return r.Repository == location.String() && r.Version.Tag == version.Tag && r.Version != version
	}
	if version.Tag != "" && slices.ContainsFunc(e.Lock.Artifacts[a.Reference].Versions, isRepublished) {
		e.Warnf(a.Origin, "version %s of %s was published again with other content, which Flux cannot tell apart: a cluster may run either, whatever the gates say; "+
			"publish it as a new version, or use an oci:// repository", version.Tag, location.Name)
	}
}
