package emit

import (
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/fluxapi"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// versionProbe is an annotation that names the commit or chart that a nested object should run, with two CEL
// expressions: whether the object has applied that version, and whether it has tried to. A nested object is
// a Flux Kustomization or HelmRelease among the objects of a place.
type versionProbe struct{ annotation, applied, attempted string }

const (
	wantedCommit = "metadata.annotations['" + kube.AnnotationCommit + "']"
	wantedChart  = "metadata.annotations['" + kube.AnnotationChart + "']"
)

var nestedKinds = []struct {
	apiVersion, name string
	probes           []versionProbe
}{
	{fluxapi.KustomizeVersion, "Kustomization", []versionProbe{{
		kube.AnnotationCommit,
		"has(status.lastAppliedRevision) && status.lastAppliedRevision.endsWith(" + wantedCommit + ")",
		"has(status.lastAttemptedRevision) && status.lastAttemptedRevision.endsWith(" + wantedCommit + ")",
	}}},
	{fluxapi.HelmVersion, "HelmRelease", []versionProbe{helmReleaseProbe(kube.AnnotationCommit, matchesCommit), helmReleaseProbe(kube.AnnotationChart, matchesChart)}},
}

// helmReleaseProbe judges a HelmRelease by the chart version that it reports.
func helmReleaseProbe(annotation string, matches func(version string) string) versionProbe {
	return versionProbe{
		annotation,
		"has(status.history) && size(status.history) > 0 && " + matches("status.history[0].chartVersion"),
		"has(status.lastAttemptedRevision) && " + matches("status.lastAttemptedRevision"),
	}
}

// matchesCommit returns CEL that tests whether a chart version was built from the wanted commit.
// The version of a chart from git holds the first twelve characters of its commit.
func matchesCommit(version string) string {
	return version + ".contains(" + wantedCommit + ".substring(0, 12))"
}

// matchesChart returns CEL that tests whether a chart version is that of the wanted chart. Flux replaces a
// version's build metadata: by twelve characters of the digest for a chart from a registry, and by a counter
// for a chart with valuesFiles. Doing so drops a leading v.
func matchesChart(version string) string {
	return "(" + wantedChart + ".contains(':') ? " + version + ".endsWith('+' + " + wantedChart + ".split(':')[1].substring(0, 12)) : " +
		"[" + version + ", 'v' + " + version + "].exists(v, v == " + wantedChart + " || v == 'v' + " + wantedChart +
		" || has(spec.chart.spec.valuesFiles) && v.startsWith(" + wantedChart + ".split('+')[0] + '+')))"
}

// nestedHealthChecks returns the healthCheckExprs that make Flux wait until nested objects have applied their
// commit or chart. The expressions read the wanted version from the nested object's annotation, since the outer
// Kustomization's own spec may reach the cluster later than the objects that it applies.
func nestedHealthChecks(objects []*krm.Object) *yaml.Node {
	const (
		ready   = "has(status.conditions) && status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')"
		stalled = "has(status.conditions) && status.conditions.exists(c, c.type == 'Stalled' && c.status == 'True')"
	)
	checks := node.Seq()
	for _, kind := range nestedKinds {
		current, failed := ready, stalled
		for _, probe := range kind.probes {
			isAnnotated := func(o *krm.Object) bool {
				return node.Text(o.Node, "kind") == kind.name && kube.Annotation(o.Node, probe.annotation) != ""
			}
			if slices.ContainsFunc(objects, isAnnotated) {
				unannotated := "!has(metadata.annotations) || !('" + probe.annotation + "' in metadata.annotations)"
				current += " && (" + unannotated + " || " + probe.applied + ")"
				failed += " && (" + unannotated + " || " + probe.attempted + ")"
			}
		}
		if current != ready {
			checks.Content = append(checks.Content, node.Map("apiVersion", kind.apiVersion, "kind", kind.name, "current", current, "failed", failed))
		}
	}
	return checks
}
