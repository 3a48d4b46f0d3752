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

// chartLayer is the archive's media type. A signed chart has its provenance as another layer.
const chartLayer = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"

// chartSource points a HelmRelease at the environment's version of its chart, and returns the source for that.
func (e expansion) chartSource(r *api.Resource, release *krm.Object) *yaml.Node {
	// The lock decides the form: a version stays where it was found when its artifact moves.
	at, version := chart.At(r.Source.Repository, r.Source.Name), api.Version{}
	if current := e.Lock.Current(e.environment.Name, r.Source.Reference); current != nil {
		if found, ok := chart.Parse(current.Repository); ok {
			at, version = found, current.Version
		}
	}
	e.checkChartTemplate(r.Source, at, release)

	kind, expected := "HelmRepository", version.Tag
	if at.OCI() {
		kind, expected = "OCIRepository", version.Digest
	}
	name, namespace := e.sourceName(r.Source), sourceNamespace(r)
	reference := node.Map("kind", kind, "name", name, "namespace", namespace)
	mirror := e.Shared.Platform.Account(release.Place.Account).Mirror
	var spec *yaml.Node
	if at.OCI() {
		spec = e.ociRepository(r, at, version, mirror)
		node.Delete(node.Get(release.Node, "spec"), "chart")
		node.Set(release.Node, reference, "spec", "chartRef")
	} else {
		spec = sourceSpec(r, at.Repository, r.Source.SecretRef)
		node.Set(release.Node, node.String(at.Name), "spec", "chart", "spec", "chart")
		node.Set(release.Node, node.String(version.Tag), "spec", "chart", "spec", "version")
		node.Set(release.Node, reference, "spec", "chart", "spec", "sourceRef")
		e.warnIfRepublished(r.Source, at, version)
		if mirror.Registry != "" {
			e.Notef(r.Source.Origin, "%s fetches this chart from %s, since a mirror holds only oci:// charts", release.Place.Account, at.Repository)
		}
	}
	// Until Flux has upgraded it, the release stays Ready for the version before.
	if expected != "" && node.Text(release.Node, "spec", "suspend") != "true" {
		kube.SetAnnotation(release.Node, kube.AnnotationChart, expected)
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

func (e expansion) ociRepository(r *api.Resource, at chart.Location, version api.Version, mirror api.Mirror) *yaml.Node {
	secret := r.Source.SecretRef
	if mirrored := at.Mirrored(mirror.Image); mirrored != at || secret == "" && mirror.Holds(at.Image()) {
		at, secret = mirrored, mirror.PullSecret
	}
	spec := sourceSpec(r, at.String(), secret)
	// Given a digest, Flux ignores the tag, which is there for people.
	node.Set(spec, node.Map("tag", chart.Tag(version.Tag), "digest", version.Digest), "ref")
	node.Set(spec, node.Map("mediaType", chartLayer, "operation", "copy"), "layerSelector")
	if host, _, _ := strings.Cut(at.Image(), "/"); urls.AllowsPlainHTTP(e.Shared.Platform.InsecureRegistries, host) {
		node.Set(spec, node.From(true), "insecure")
	}
	return spec
}

// checkChartTemplate reports what the template says of its chart that would be overwritten or dropped.
func (e expansion) checkChartTemplate(a *api.Artifact, at chart.Location, release *krm.Object) {
	if release.Verbatim || kube.Encrypted(release.Node) {
		e.Errorf(release.Origin, "the chart's version cannot be written into an encrypted HelmRelease; move its secrets to a Secret, and use valuesFrom")
	}
	for key, value := range node.Fields(node.Get(release.Node, "spec", "chart", "spec")) {
		origin := release.Origin.At("spec", "chart", "spec", key.Value)
		switch key.Value {
		case "chart":
			if name := node.Text(value); name != a.Name {
				e.Errorf(origin, "the artifact %q is the chart %s, not %s; remove this field", a.Reference, a.Name, name)
			}
		case "version", "sourceRef":
			e.Errorf(origin, "the artifact %q decides the chart's %s; remove this field", a.Reference, key.Value)
		case "interval", "reconcileStrategy":
			if at.OCI() {
				e.Warnf(origin, "%s has no effect on a chart from a registry; remove it", key.Value)
			}
		default:
			if at.OCI() {
				e.Errorf(origin, "Flux has no %s for a chart from a registry; remove it, and use spec.values, or a patch of the OCIRepository", key.Value)
			}
		}
	}
	if at.OCI() && node.Get(release.Node, "spec", "chart", "metadata") != nil {
		e.Warnf(release.Origin.At("spec", "chart", "metadata"), "a chart from a registry has no HelmChart to put this on; remove it")
	}
}

// warnIfRepublished speaks up where the lock's digest cannot be kept to: Flux takes from an index by version alone.
func (e expansion) warnIfRepublished(a *api.Artifact, at chart.Location, version api.Version) {
	if version.Tag != "" && slices.ContainsFunc(e.Lock.Artifacts[a.Reference].Versions, func(r *api.Release) bool {
		return r.Repository == at.String() && r.Version.Tag == version.Tag && r.Version != version
	}) {
		e.Warnf(a.Origin, "version %s of %s was published again with other content, which Flux cannot tell apart: a cluster may run either, whatever the gates say; "+
			"publish it as a new version, or use an oci:// repository", version.Tag, at.Name)
	}
}
