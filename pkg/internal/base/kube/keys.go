package kube

// Labels that Spinnaker's plugin set, on which users' dashboards and policies rely.
const (
	LabelPlugin            = "md.spinnaker.io/plugin"
	LabelName              = "app.kubernetes.io/name"
	LabelVerifyEnvironment = "md.spinnaker.io/verify-environment"
	LabelVerifyArtifact    = "md.spinnaker.io/verify-artifact"
)

// AnnotationGeneratedBy names the source tree that an object was rendered from.
const AnnotationGeneratedBy = "keelson.dev/generated-by"

// AnnotationCommit is the commit that a Kustomization or HelmRelease from a git
// artifact must have applied to count as healthy.
const AnnotationCommit = "keelson.dev/commit"

// AnnotationChart is what a HelmRelease from a helm artifact must have installed
// to count as healthy: the chart's digest in a registry, or its version in an index.
const AnnotationChart = "keelson.dev/chart"

// Labels by which Flux marks what a Kustomization has applied.
const (
	LabelOwnerName      = "kustomize.toolkit.fluxcd.io/name"
	LabelOwnerNamespace = "kustomize.toolkit.fluxcd.io/namespace"
)

// Annotations that Flux obeys.
const (
	AnnotationPrune = "kustomize.toolkit.fluxcd.io/prune"
	AnnotationForce = "kustomize.toolkit.fluxcd.io/force"
)

// Flux's API groups.
const (
	GroupSource    = "source.toolkit.fluxcd.io"
	GroupKustomize = "kustomize.toolkit.fluxcd.io"
	GroupHelm      = "helm.toolkit.fluxcd.io"
)
