package source

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/chart"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// FitToLock prepares a unit that has just been given its lock. The lock's state follows
// renamed artifacts, and the config gets the snapshots and previews that the lock has.
func FitToLock(u *krm.Unit) {
	if u.Lock != nil && !u.Has(api.Error) {
		followRenames(u)
		u.Config = u.Config.At(u.Lock, &u.Findings)
	}
}

// followRenames hands an artifact's state to its new reference. In Keel's usual
// form the reference is the image's name, so moving the image changes both. Only
// a repository whose path ends in the same name counts: another could be other software.
func followRenames(u *krm.Unit) {
	typeAndName := func(repository string) string {
		if at, ok := chart.Parse(repository); ok {
			return api.Helm + " " + at.Name
		}
		kind := api.Docker
		if strings.Contains(repository, "://") {
			kind = api.Git
		}
		return kind + " " + strings.TrimSuffix(path.Base(repository), ".git")
	}
	gone, added := map[string][]string{}, map[string][]string{}
	for reference, a := range u.Lock.Artifacts {
		if u.Config.Artifact(reference) == nil && a.Repository != api.ConfigArtifact {
			gone[typeAndName(a.Repository)] = append(gone[typeAndName(a.Repository)], reference)
		}
	}
	for _, a := range u.Config.Artifacts {
		if repository, err := u.Shared.Platform.Repository(a); err == nil && u.Lock.Artifacts[a.Reference] == nil {
			added[typeAndName(repository)] = append(added[typeAndName(repository)], a.Reference)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(gone)) {
		if len(gone[name]) != 1 || len(added[name]) != 1 {
			continue
		}
		from, to := gone[name][0], added[name][0]
		u.Notef(u.Config.Artifact(to).Origin, "%s takes over the versions, pins and vetoes that the lock has for %s", to, from)
		rekey(u.Lock.Artifacts, from, to)
		for _, set := range u.Lock.Sets {
			rekey(set, from, to)
		}
		for _, state := range u.Lock.Environments {
			rekey(state.Artifacts, from, to)
			for _, run := range state.Sets {
				rekey(run.Versions, from, to)
			}
		}
	}
}

func rekey[V any](m map[string]V, from, to string) {
	if value, ok := m[from]; ok {
		delete(m, from)
		m[to] = value
	}
}
