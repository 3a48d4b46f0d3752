package emit

import (
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/fluxapi"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// pin is an annotation that says what a nested object should come to run, with
// the CEL that tells whether it has applied that, and whether it has tried to.
type pin struct{ annotation, applied, attempted string }

const (
	wantedCommit = "metadata.annotations['" + kube.AnnotationCommit + "']"
	wantedChart  = "metadata.annotations['" + kube.AnnotationChart + "']"
)

var nestedKinds = []struct {
	apiVersion, name string
	pins             []pin
}{
	{fluxapi.KustomizeVersion, "Kustomization", []pin{{
		kube.AnnotationCommit,
		"has(status.lastAppliedRevision) && status.lastAppliedRevision.endsWith(" + wantedCommit + ")",
		"has(status.lastAttemptedRevision) && status.lastAttemptedRevision.endsWith(" + wantedCommit + ")",
	}}},
	{fluxapi.HelmVersion, "HelmRelease", []pin{releasePin(kube.AnnotationCommit, isOfCommit), releasePin(kube.AnnotationChart, isOfChart)}},
}

// releasePin judges a HelmRelease by the chart version that it reports.
func releasePin(annotation string, matches func(version string) string) pin {
	return pin{
		annotation,
		"has(status.history) && size(status.history) > 0 && " + matches("status.history[0].chartVersion"),
		"has(status.lastAttemptedRevision) && " + matches("status.lastAttemptedRevision"),
	}
}

// The version of a chart from git holds the first twelve characters of its commit.
func isOfCommit(version string) string {
	return version + ".contains(" + wantedCommit + ".substring(0, 12))"
}

// Flux replaces a version's build metadata: from a registry by twelve characters of
// the digest, and with valuesFiles by a counter. Doing so drops a leading v.
func isOfChart(version string) string {
	return "(" + wantedChart + ".contains(':') ? " + version + ".endsWith('+' + " + wantedChart + ".split(':')[1].substring(0, 12)) : " +
		"[" + version + ", 'v' + " + version + "].exists(v, v == " + wantedChart + " || v == 'v' + " + wantedChart +
		" || has(spec.chart.spec.valuesFiles) && v.startsWith(" + wantedChart + ".split('+')[0] + '+')))"
}

// nestedChecks makes Flux wait until nested objects have applied their commit or chart.
// They read it from the object, since a Kustomization's own spec may reach the
// cluster later than the objects that it applies.
func nestedChecks(objects []*krm.Object) *yaml.Node {
	const (
		ready   = "has(status.conditions) && status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')"
		stalled = "has(status.conditions) && status.conditions.exists(c, c.type == 'Stalled' && c.status == 'True')"
	)
	checks := node.Seq()
	for _, kind := range nestedKinds {
		current, failed := ready, stalled
		for _, p := range kind.pins {
			if slices.ContainsFunc(objects, func(o *krm.Object) bool {
				return node.Text(o.Node, "kind") == kind.name && kube.Annotation(o.Node, p.annotation) != ""
			}) {
				unpinned := "!has(metadata.annotations) || !('" + p.annotation + "' in metadata.annotations)"
				current += " && (" + unpinned + " || " + p.applied + ")"
				failed += " && (" + unpinned + " || " + p.attempted + ")"
			}
		}
		if current != ready {
			checks.Content = append(checks.Content, node.Map("apiVersion", kind.apiVersion, "kind", kind.name, "current", current, "failed", failed))
		}
	}
	return checks
}
