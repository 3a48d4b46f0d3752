package expand

import (
	"cmp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/fluxapi"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/model/manifest"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// fluxKind describes a kind of resource whose template is a Flux object.
type fluxKind struct {
	apiVersion, kind string
	required         []string // the fields below spec that Flux requires, as dotted paths
	sourceRef        []string // the path of the object's sourceRef
}

var fluxKinds = map[string]fluxKind{
	api.ResourceKustomize: {fluxapi.KustomizeVersion, "Kustomization", []string{"interval", "prune"}, []string{"spec", "sourceRef"}},
	api.ResourceHelm:      {fluxapi.HelmVersion, "HelmRelease", []string{"interval", "chart.spec.chart"}, []string{"spec", "chart", "spec", "sourceRef"}},
}

// fluxSources has the types of artifact that an artifactSpec may name.
var fluxSources = map[string]struct {
	// noun is what messages call the source.
	noun string
	// build points the resource's Flux object at its source, and returns that source.
	build func(expansion, *api.Resource, *krm.Object) *yaml.Node
}{
	api.Git:  {"GitRepository", expansion.gitSource},
	api.Helm: {"chart source", expansion.chartSource},
}

// fluxObjects completes and checks the Flux object o, which was made from a resource's template. It
// returns o, preceded by its Flux source if the resource has an artifactSpec.
func (e expansion) fluxObjects(kind fluxKind, r *api.Resource, o *krm.Object) []*krm.Object {
	// The template may leave out apiVersion and kind. Either way they go first.
	header := node.Map(
		"apiVersion", cmp.Or(node.Text(node.Delete(o.Node, "apiVersion")), kind.apiVersion),
		"kind", cmp.Or(node.Text(node.Delete(o.Node, "kind")), kind.kind))
	o.Node.Content = append(header.Content, o.Node.Content...)

	hasChartRef := r.Kind == api.ResourceHelm && node.Get(o.Node, "spec", "chartRef") != nil
	if hasChartRef && r.Spec.ArtifactSpec != nil {
		e.Errorf(o.Origin.At("spec", "chartRef"), "a chart comes from artifactSpec or from chartRef; remove one")
	}
	// With a chartRef or a helm artifact, the template need not name the chart.
	chartIsGiven := hasChartRef || r.Source != nil && r.Source.Type == api.Helm
	for _, field := range kind.required {
		path := append([]string{"spec"}, strings.Split(field, ".")...)
		if node.IsNull(node.Get(o.Node, path...)) && (!chartIsGiven || path[1] != "chart") {
			e.Errorf(o.Origin.At(path...), "Flux requires spec.%s; add it", field)
		}
	}
	if interval := node.Text(o.Node, "spec", "interval"); interval != "" && !fluxapi.ValidInterval(interval) {
		e.Errorf(o.Origin.At("spec", "interval"), "Flux does not read %q as an interval; write it like 30s, 5m or 1h", interval)
	}

	if r.Spec.ArtifactSpec == nil && !hasChartRef && node.Get(o.Node, kind.sourceRef...) == nil {
		e.Warnf(o.Origin.At(kind.sourceRef...), "Flux refuses a %s without a source; add sourceRef, or artifactSpec beside the template", kind.kind)
	}

	var objects []*krm.Object
	if r.Source != nil {
		source := o.With(fluxSources[r.Source.Type].build(e, r, o))
		source.Origin = r.Origin.At("spec", "artifactSpec")
		source.Application = e.Config.Application // the same for all resources that share it
		source.Exclusive = "give one of the artifacts a sourceName, or the same interval to the resources of one artifact"
		objects = append(objects, source)
		e.checkSourceName(r)
	}
	if r.Kind == api.ResourceHelm && node.Text(node.Get(o.Node, kind.sourceRef...), "kind") == "GitRepository" {
		// By default Flux upgrades only when the version in Chart.yaml changes.
		node.SetDefault(o.Node, "Revision", "spec", "chart", "spec", "reconcileStrategy")
	}
	if manifest.Objects(&e.Findings, o) == nil {
		return nil
	}
	e.expectCommit(r, o)
	return append(objects, o)
}

// gitSource points a Flux object at the GitRepository of the resource's artifact, and returns that GitRepository.
func (e expansion) gitSource(r *api.Resource, o *krm.Object) *yaml.Node {
	sourceRef := node.Map("kind", "GitRepository", "name", e.sourceName(r.Source), "namespace", sourceNamespace(r))
	node.Set(o.Node, sourceRef, fluxKinds[r.Kind].sourceRef...)
	return e.gitRepository(r)
}

// expectCommit annotates a Flux object with the commit that it should apply, for judging its health.
// Its Ready condition is not enough: when only the GitRepository changes, it stays Ready for the old
// commit.
func (e expansion) expectCommit(r *api.Resource, o *krm.Object) {
	if r.Source == nil || r.Source.Type != api.Git || o.Verbatim || node.Text(o.Node, "spec", "suspend") == "true" {
		return
	}
	// A HelmRelease shows its commit in its status only under the strategy Revision.
	showsCommit := r.Kind != api.ResourceHelm || node.Text(o.Node, "spec", "chart", "spec", "reconcileStrategy") == "Revision"
	if current := e.Lock.Current(e.environment.Name, r.Source.Reference); current != nil && showsCommit {
		kube.SetAnnotation(o.Node, kube.AnnotationCommit, current.Version.Digest)
	}
}

// sourceName returns the name of an artifact's Flux source. It includes the environment, since each
// has its own version.
func (e expansion) sourceName(a *api.Artifact) string {
	name := a.SourceName
	switch {
	case name != "":
	case a.Type == api.Helm:
		name = "chart-" + e.Config.Application + "-" + a.Reference
	case a.GitType != "" && a.Project != "" && a.RepoName != "":
		name = "git-" + a.GitType + "-" + a.Project + "-" + a.RepoName
	default:
		name = "git-" + e.Config.Application + "-" + a.Reference
	}
	return names.TruncateUnique(names.Clean(name+"-"+e.environment.Name), 253)
}

func sourceNamespace(r *api.Resource) string {
	return cmp.Or(r.Spec.ArtifactSpec.Namespace, r.Source.Namespace, "flux-system")
}

// checkSourceName adds an error if an earlier resource gives a different artifact the same Flux
// source. It does so even while the two sources are equal, since the next release of either would make
// them differ.
func (e expansion) checkSourceName(r *api.Resource) {
	for _, other := range e.environment.Resources {
		if other == r {
			return
		}
		if other.Source == nil || other.Source == r.Source || other.Source.Type != r.Source.Type || other.Retired || r.Retired {
			continue
		}
		sameAccount := slices.ContainsFunc(r.Spec.Locations.Accounts, func(account string) bool {
			return slices.Contains(other.Spec.Locations.Accounts, account)
		})
		if sameAccount && sourceNamespace(other) == sourceNamespace(r) && e.sourceName(other.Source) == e.sourceName(r.Source) {
			e.Errorf(r.Source.Origin, "this artifact and %q at %s would share the %s %s; give one of them a sourceName",
				other.Source.Reference, other.Source.Origin.Position(), fluxSources[r.Source.Type].noun, e.sourceName(r.Source))
		}
	}
}

func (e expansion) gitRepository(r *api.Resource) *yaml.Node {
	a := r.Source
	spec := node.Map("interval", cmp.Or(r.Spec.ArtifactSpec.Interval, a.Interval, "1m"))
	if current := e.Lock.Current(e.environment.Name, a.Reference); current != nil {
		node.Set(spec, node.String(current.Repository), "url")
		node.Set(spec, gitRef(a, current), "ref")
	}
	if a.SecretRef != "" {
		node.Set(spec, node.Map("name", a.SecretRef), "secretRef")
	}
	return node.Map(
		"apiVersion", fluxapi.SourceVersion,
		"kind", "GitRepository",
		"metadata", node.Map("name", e.sourceName(a), "namespace", sourceNamespace(r)),
		"spec", spec)
}

// gitRef returns a GitRepository's spec.ref, pinned to the release's commit. Given a commit, Flux
// fetches tags only if name is a tag's ref. Even then, source-controller 1.9 cannot fetch a commit
// that is on no branch. FetchByTag leaves out the commit for such tags.
func gitRef(a *api.Artifact, r *api.Release) *yaml.Node {
	if r.Branch {
		return node.Map("branch", r.Version.Tag, "commit", r.Version.Digest)
	}
	ref := node.Map("tag", r.Version.Tag, "name", "refs/tags/"+r.Version.Tag)
	if !a.FetchByTag {
		node.Set(ref, node.String(r.Version.Digest), "commit")
	}
	return ref
}
