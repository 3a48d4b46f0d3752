// Package fluxapi knows which API versions Flux serves today, and rewrites
// objects that were written for older ones. It does no I/O.
package fluxapi

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// Today's apiVersion of the sources, of Kustomization and of HelmRelease.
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

type kind struct {
	apiVersion string
	convert    func(spec field) // nil where only the apiVersion has changed
}

var kinds = map[string]kind{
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

// oldVersions is a closed list, so that a version newer than ours is left alone.
var oldVersions = map[string][]string{
	"v1beta3": {"v1alpha1", "v1beta1", "v1beta2"},
	"v1":      {"v1alpha1", "v1alpha2", "v1beta1", "v1beta2"},
	"v2":      {"v2alpha1", "v2beta1", "v2beta2"},
}

// Upgrade rewrites a Flux object in place to today's API version, and converts
// removed fields also where the object already has that version. Any other
// object is left alone. The object must hold no aliases.
//
// Patches that were objects become strings, so edit them before the call.
func Upgrade(object *yaml.Node) []Problem {
	k, known := upgradeVersion(object)
	if !known {
		return nil
	}
	u := &upgrade{object: object}
	spec := field{upgrade: u}.get("spec")
	upgradeReferences(node.Get(object, "spec"))
	if k.convert != nil {
		k.convert(spec)
	}
	return u.problems
}

// upgradeVersion sets the apiVersion of an object or of a reference to one, and
// reports whether it is now today's version of a Flux kind.
func upgradeVersion(n *yaml.Node) (kind, bool) {
	k, known := kinds[node.Text(n, "kind")]
	written := node.Text(n, "apiVersion")
	if !known || written == k.apiVersion {
		return k, known
	}
	group, current, _ := strings.Cut(k.apiVersion, "/")
	version, inGroup := strings.CutPrefix(written, group+"/")
	if !inGroup || !slices.Contains(oldVersions[current], version) {
		return k, false
	}
	node.Get(n, "apiVersion").Value = k.apiVersion
	return k, true
}

// upgradeReferences covers the fields that name an object in the cluster. The
// targets of patches stay: they select files in the source, which we never see.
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
