// Package record writes and reads the labels and annotations by which a Flux Kustomization that
// Keelson generates says which place it applies, and with which versions. The guards read this record
// from the previous output, and package health reads it from the cluster.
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

// Record is what a Flux Kustomization that Keelson generates says about its place.
type Record struct {
	Place   krm.Place
	Retired bool
	// Preview is set for a branch's environment, which the guards allow to be removed.
	Preview bool
	// Versions has the deployed releases, by reference. Only Version, Repository and Serial are stored,
	// which is enough to rank a release against those of a lock that does not list it.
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
		// Only a change of the spec raises the generation. With a hash of the versions in the spec, the
		// observedGeneration shows whether a status is about these versions or earlier ones.
		node.Set(kustomization, node.String(names.Digest(lines.String())), "spec", "commonMetadata", "annotations", annotationRollout)
	}
}

// Read returns the record in a Kustomization. It returns false if Keelson did not generate the Kustomization.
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
		columns := strings.Fields(line) // reference, version, repository and serial
		if len(columns) < 4 {
			continue
		}
		serial, err := strconv.Atoi(columns[3])
		var version api.Version
		if err != nil || version.UnmarshalText([]byte(columns[1])) != nil {
			continue
		}
		r.Versions[columns[0]] = &api.Release{Version: version, Repository: columns[2], Serial: serial}
	}
	return r, r.Place.Config != "" && r.Place.Stage != ""
}
