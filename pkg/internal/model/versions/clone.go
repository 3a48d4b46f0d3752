package versions

import (
	"maps"
	"slices"

	"github.com/keelson-fn/keelson/pkg/api"
)

// CloneLock returns a copy of a lock that can be changed without affecting the original, or an empty
// lock for nil. The copy shares each api.Set, the releases of previews, and the lists of names,
// fingerprints and times, so callers must replace those instead of changing them in place.
func CloneLock(lock *api.DeliveryLock) *api.DeliveryLock {
	if lock == nil {
		lock = &api.DeliveryLock{}
	}
	clone := *lock
	clone.Sets = slices.Clone(clone.Sets)
	clone.Artifacts = cloneMap(clone.Artifacts, func(a *api.ArtifactLock) { a.Versions = cloneList(a.Versions) })
	clone.Environments = cloneMap(clone.Environments, func(e *api.EnvironmentLock) {
		e.Sets = cloneList(e.Sets)
		e.Rollout.Accounts = maps.Clone(e.Rollout.Accounts)
		e.Artifacts = cloneMap(e.Artifacts, func(t *api.Track) {
			t.Current = clonePointer(t.Current)
			t.Pin = clonePointer(t.Pin)
			t.Vetoes = cloneList(t.Vetoes)
			t.Judgements = cloneList(t.Judgements)
			t.History = cloneList(t.History)
			t.Skipped = slices.Clone(t.Skipped)
		})
	})
	clone.Previews = cloneMap(clone.Previews, func(*api.Preview) {})
	return &clone
}

func clonePointer[T any](p *T) *T {
	if p == nil {
		return nil
	}
	return new(*p)
}

func cloneList[T any](list []*T) []*T {
	list = slices.Clone(list)
	for i := range list {
		list[i] = clonePointer(list[i])
	}
	return list
}

// cloneMap copies a map and the structs that it points to. It calls cloneFields on each new struct, to
// copy what that points to in turn. The result is never nil.
func cloneMap[T any](m map[string]*T, cloneFields func(*T)) map[string]*T {
	clone := make(map[string]*T, len(m))
	for key, value := range m {
		clone[key] = clonePointer(value)
		cloneFields(clone[key])
	}
	return clone
}
