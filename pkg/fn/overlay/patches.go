package overlay

import (
	"slices"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/fn/overlay/internal/patch"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/model/manifest"
	"github.com/keelson-fn/keelson/pkg/internal/model/versions"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// applyPatches applies an environment's patches in order. With mustMatch, a patch
// that matches no object is an error, so all the objects must have been made.
func applyPatches(u *krm.Unit, environment *api.Environment, mustMatch bool) {
	for _, entry := range environment.Patches {
		if entry.Patch == nil || environment.Retired {
			continue
		}
		patches, err := patch.Parse(entry.Patch.Value, (*patch.Target)(entry.Target))
		if err != nil {
			u.Errorf(entry.Origin, "%v", err)
		}
		for _, p := range patches {
			if !applyPatch(u, environment, entry.Origin, p) && mustMatch {
				u.Errorf(entry.Origin, "this patch (%s) matches nothing in %s; correct its target, or remove it", p, environment.Name)
			}
		}
	}
}

func applyPatch(u *krm.Unit, environment *api.Environment, at api.Origin, p *patch.Patch) (matchedAny bool) {
	u.Objects = slices.DeleteFunc(u.Objects, func(o *krm.Object) bool {
		if o.Request != nil || o.Place.Environment != environment.Name {
			return false
		}
		result, matched, err := p.Apply(o.Node)
		matchedAny = matchedAny || matched || err != nil
		switch {
		case !matched && err == nil || o.Withheld == krm.Retired:
		case err != nil:
			u.Errorf(at, "patching %s: %v", kube.Identify(o.Node), err)
		case result == nil:
			return true // the patch deletes the object
		case o.Verbatim:
			u.Errorf(at, "this patch matches %s, which is encrypted and must stay as it is; narrow its target", kube.Identify(o.Node))
		default:
			o.Patches = append(slices.Clip(o.Patches), krm.Patch{Origin: at, Changed: node.Changed(o.Node, result)})
			o.Node = result
			manifest.CheckMetadata(&u.Findings, at, result)
			manifest.CheckKindAndName(&u.Findings, at, result)
		}
		return false
	})
	return matchedAny
}

// hasAllJobs reports whether all of an environment's Jobs are in the unit. A Job's
// name depends on every version, so while an artifact waits for its first version,
// the Jobs are not there at all, not even as withheld objects.
func hasAllJobs(u *krm.Unit, environment *api.Environment) bool {
	_, waiting := versions.PinnedImages(u.Lock, environment.Name, environment.Required...)
	return len(waiting) == 0 || len(environment.Jobs()) == 0
}
