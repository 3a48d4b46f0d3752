// Package fluxapi knows the current API versions of Flux, and rewrites objects that were
// written for older ones. It does no I/O.
package fluxapi

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// These are the current API versions of Flux's sources, Kustomizations and HelmReleases.
const (
	SourceVersion    = "source.toolkit.fluxcd.io/v1"
	KustomizeVersion = "kustomize.toolkit.fluxcd.io/v1"
	HelmVersion      = "helm.toolkit.fluxcd.io/v2"
)

const (
	alertVersion    = "notification.toolkit.fluxcd.io/v1beta3"
	receiverVersion = "notification.toolkit.fluxcd.io/v1"
	imageVersion    = "image.toolkit.fluxcd.io/v1"
)

// Problem is something that Upgrade dropped or, if Fatal, could not convert.
type Problem struct {
	// Path leads to the field in the object as it was written. A position in a
	// list is its decimal index.
	Path    []string
	Message string
	Fatal   bool
}

type fluxKind struct {
	apiVersion string
	convert    func(spec field) // nil where only the apiVersion has changed
}

var kinds = map[string]fluxKind{
	"GitRepository":         {SourceVersion, convertGitRepository},
	"OCIRepository":         {SourceVersion, nil},
	"HelmRepository":        {SourceVersion, nil},
	"HelmChart":             {SourceVersion, convertHelmChart},
	"Bucket":                {SourceVersion, dropAccessFrom},
	"Kustomization":         {KustomizeVersion, convertKustomization},
	"HelmRelease":           {HelmVersion, convertHelmRelease},
	"Provider":              {alertVersion, nil},
	"Alert":                 {alertVersion, nil},
	"Receiver":              {receiverVersion, convertReceiver},
	"ImageRepository":       {imageVersion, nil},
	"ImagePolicy":           {imageVersion, nil},
	"ImageUpdateAutomation": {imageVersion, convertImageUpdateAutomation},
}

// oldVersions maps a current version to the versions that it replaces. They are listed one by
// one, so that a version newer than Keelson knows is left alone.
var oldVersions = map[string][]string{
	"v1beta3": {"v1alpha1", "v1beta1", "v1beta2"},
	"v1":      {"v1alpha1", "v1alpha2", "v1beta1", "v1beta2"},
	"v2":      {"v2alpha1", "v2beta1", "v2beta2"},
}

// Upgrade rewrites a Flux object in place to the current API version. It converts removed
// fields even if the object already has that version. Any other object is left alone. The
// object must hold no aliases.
//
// Patches that were objects become strings, so edit them before the call.
func Upgrade(object *yaml.Node) []Problem {
	kind, known := upgradeVersion(object)
	if !known {
		return nil
	}
	u := &upgrade{object: object}
	spec := field{upgrade: u}.get("spec")
	upgradeReferences(node.Get(object, "spec"))
	if kind.convert != nil {
		kind.convert(spec)
	}
	return u.problems
}

// upgradeVersion updates the apiVersion of an object, or of a reference to one. It reports
// whether n ends up as a Flux kind at its current version.
func upgradeVersion(n *yaml.Node) (fluxKind, bool) {
	kind, known := kinds[node.Text(n, "kind")]
	written := node.Text(n, "apiVersion")
	if !known || written == kind.apiVersion {
		return kind, known
	}
	group, current, _ := strings.Cut(kind.apiVersion, "/")
	version, inGroup := strings.CutPrefix(written, group+"/")
	if !inGroup || !slices.Contains(oldVersions[current], version) {
		return kind, false
	}
	node.Get(n, "apiVersion").Value = kind.apiVersion
	return kind, true
}

// upgradeReferences updates the fields that refer to an object in the cluster. It leaves the
// targets of patches alone: they select objects in the Flux source, which Keelson never sees
// or upgrades.
func upgradeReferences(spec *yaml.Node) {
	upgradeVersion(node.Get(spec, "sourceRef"))
	upgradeVersion(node.Get(spec, "chartRef"))
	upgradeVersion(node.Get(spec, "chart", "spec", "sourceRef"))
	for _, list := range []string{"healthChecks", "healthCheckExprs", "eventSources", "resources"} {
		for _, reference := range node.Items(node.Get(spec, list)) {
			upgradeVersion(reference)
		}
	}
}

// intervalSyntax is the pattern in Flux's CRDs.
var intervalSyntax = regexp.MustCompile(`^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$`)

// ValidInterval reports whether Flux accepts the text as an interval or time-out.
func ValidInterval(text string) bool {
	_, err := time.ParseDuration(text)
	return err == nil && intervalSyntax.MatchString(text)
}
