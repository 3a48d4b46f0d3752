package status

import "github.com/keelson-fn/keelson/pkg/api"

// previewStatus returns the status of a branch's preview environment.
func previewStatus(environment *api.Environment, lock *api.DeliveryLock) Environment {
	state := lock.Previews[environment.Name]
	e := Environment{Name: environment.Name, Preview: state.Head.Tag, Health: healthOf(state.Result), Reason: state.Reason, Artifacts: []Artifact{}}
	for _, artifact := range environment.Artifacts {
		a := Artifact{Reference: artifact.Reference}
		if current := lock.Current(e.Name, a.Reference); current != nil {
			a.Current = &Version{Tag: current.Version.Tag, Digest: current.Version.Digest, name: current.Version.Tag}
			a.Since = state.Since
		}
		e.Artifacts = append(e.Artifacts, a)
	}
	return e
}
