// Package versions copies locks, so that whatever changes one leaves the old one to go back to.
package versions

import (
	"maps"
	"slices"

	"github.com/keelson-fn/keelson/pkg/api"
)

// CloneLock returns a copy of a lock, or an empty one for nil. Sets and lists of
// names, keys or times are shared, since they are only ever replaced.
func CloneLock(lock *api.DeliveryLock) *api.DeliveryLock {
	if lock == nil {
		lock = &api.DeliveryLock{}
	}
	c := *lock
	c.Sets = slices.Clone(c.Sets)
	c.Artifacts = cloneMap(c.Artifacts, func(a *api.ArtifactLock) { a.Versions = cloneList(a.Versions) })
	c.Environments = cloneMap(c.Environments, func(e *api.EnvironmentLock) {
		e.Sets = cloneList(e.Sets)
		e.Rollout.Accounts = maps.Clone(e.Rollout.Accounts)
		e.Artifacts = cloneMap(e.Artifacts, func(t *api.Track) {
			t.Current, t.Pin = clonePointer(t.Current), clonePointer(t.Pin)
			t.Vetoes, t.Judgements, t.History = cloneList(t.Vetoes), cloneList(t.Judgements), cloneList(t.History)
			t.Skipped = slices.Clone(t.Skipped)
		})
	})
	c.Previews = cloneMap(c.Previews, func(*api.Preview) {}) // their releases are only ever replaced
	return &c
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

func cloneMap[T any](m map[string]*T, deepen func(*T)) map[string]*T {
	c := make(map[string]*T, len(m))
	for key, value := range m {
		c[key] = clonePointer(value)
		deepen(c[key])
	}
	return c
}
