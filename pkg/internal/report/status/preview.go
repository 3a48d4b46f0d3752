package status

import (
	"cmp"

	"github.com/keelson-fn/keelson/pkg/api"
)

// preview returns the status of a branch's environment.
func preview(environment *api.Environment, lock *api.DeliveryLock) Environment {
	state := lock.Previews[environment.Name]
	e := Environment{Name: environment.Name, Preview: state.Head.Tag, Health: cmp.Or(string(state.Result), "unknown"), Reason: state.Reason, Artifacts: []Artifact{}}
	for _, artifact := range environment.Artifacts {
		a := Artifact{Reference: artifact.Reference}
		if current := lock.Current(e.Name, a.Reference); current != nil {
			a.Current, a.Since = &Version{Tag: current.Version.Tag, Digest: current.Version.Digest, name: current.Version.Tag}, state.Since
		}
		e.Artifacts = append(e.Artifacts, a)
	}
	return e
}
