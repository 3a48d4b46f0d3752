// Package record writes and reads what one of our Flux Kustomizations says about its place.
// The guards read it from the previous output, and health from the cluster.
package record

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/krm"
)

const (
	labelConfig        = "keelson.dev/config"
	labelEnvironment   = "keelson.dev/environment"
	labelAccount       = "keelson.dev/account"
	labelStage         = "keelson.dev/stage"
	annotationVersions = "keelson.dev/versions"
	annotationRollout  = "keelson.dev/rollout"
	annotationRetired  = "keelson.dev/retired"
	annotationPreview  = "keelson.dev/preview"
)

// Record is what one of our Flux Kustomizations says about its place.
type Record struct {
	Place   krm.Place
	Retired bool
	// Preview is set for a branch's environment, which no guard keeps.
	Preview bool
	// Versions holds, by reference, enough of each release to rank it against a
	// lock that has never heard of it.
	Versions map[string]*api.Release
}

// Write puts the record into a Kustomization.
func (r Record) Write(kustomization *yaml.Node) {
	kube.SetLabel(kustomization, labelConfig, r.Place.Config)
	kube.SetLabel(kustomization, labelEnvironment, r.Place.Environment)
	kube.SetLabel(kustomization, labelAccount, r.Place.Account)
	kube.SetLabel(kustomization, labelStage, string(r.Place.Stage))
	if r.Retired {
		kube.SetAnnotation(kustomization, annotationRetired, "true")
	}
	if r.Preview {
		kube.SetAnnotation(kustomization, annotationPreview, "true")
	}
	var lines strings.Builder
	for _, reference := range slices.Sorted(maps.Keys(r.Versions)) {
		release := r.Versions[reference]
		fmt.Fprintf(&lines, "%s %s %s %d\n", reference, release.Version, release.Repository, release.Serial)
	}
	if lines.Len() > 0 {
		kube.SetAnnotation(kustomization, annotationVersions, lines.String())
	}
	if lines.Len() > 0 && r.Place.Stage == krm.Deploy {
		// Only a change of the spec raises the generation, by which a status for
		// these versions is told from one for those before.
		node.Set(kustomization, node.String(names.Digest(lines.String())), "spec", "commonMetadata", "annotations", annotationRollout)
	}
}

// Read returns the record of one of our Kustomizations.
func Read(kustomization *yaml.Node) (Record, bool) {
	r := Record{
		Place: krm.Place{
			Config:      kube.Label(kustomization, labelConfig),
			Environment: kube.Label(kustomization, labelEnvironment),
			Account:     kube.Label(kustomization, labelAccount),
			Stage:       krm.Stage(kube.Label(kustomization, labelStage)),
		},
		Retired:  kube.Annotation(kustomization, annotationRetired) == "true",
		Preview:  kube.Annotation(kustomization, annotationPreview) == "true",
		Versions: map[string]*api.Release{},
	}
	for line := range strings.Lines(kube.Annotation(kustomization, annotationVersions)) {
		words := strings.Fields(line)
		if len(words) < 4 {
			continue
		}
		serial, err := strconv.Atoi(words[3])
		if release := (api.Release{Repository: words[2], Serial: serial}); err == nil && release.Version.UnmarshalText([]byte(words[1])) == nil {
			r.Versions[words[0]] = &release
		}
	}
	return r, r.Place.Config != "" && r.Place.Stage != ""
}
