package api

import (
	"slices"
	"strings"

	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/base/signkey"
)

// Signable reports whether the artifact is in a registry, where cosign keeps signatures.
func (a *Artifact) Signable() bool {
	rules, known := lookUp(artifactTypes, a.Type)
	return known && rules.inRegistry(a)
}

// Covers reports whether the constraint asks for a signature of an artifact.
// The config's own snapshot is as trusted as the key that is written beside it.
func (k *Constraint) Covers(a *Artifact) bool {
	return k.Type == Signed && a.isReleased() && (len(k.Artifacts) == 0 || slices.Contains(k.Artifacts, a.Reference))
}

// Address returns the repository of an image or a chart in a registry, as cosign takes it.
func (r *Release) Address() string { return strings.TrimPrefix(r.Repository, "oci://") }

func (k *Constraint) checkSigned(c *DeliveryConfig, e *Environment, f *Findings) {
	if key, err := signkey.Parse(k.PublicKey); err == nil {
		k.Fingerprint = key.Fingerprint
	} else if k.PublicKey != "" {
		f.Errorf(k.Origin.At("publicKey"), "%v", err)
	}
	for i, reference := range k.Artifacts {
		switch at, a := k.Origin.At("artifacts").Item(i), c.Artifact(reference); {
		case a == nil:
			f.Errorf(at, "no artifact has the reference %q; %s", reference, names.Suggest(reference, c.References()))
		case !a.Signable():
			f.Errorf(at, "%s is not in a registry, so it can have no cosign signature; remove it from this list", reference)
		}
	}
	if e.Retired {
		return
	}
	var signable, others []string
	for _, a := range e.Artifacts {
		if k.Covers(a) && a.Signable() {
			signable = append(signable, a.Reference)
		} else if k.Covers(a) {
			others = append(others, a.Reference)
		}
	}
	switch {
	case len(others) > 0 && len(k.Artifacts) > 0: // reported above
	case len(others) > 0 && len(signable) > 0:
		f.Errorf(k.Origin, "%s uses %s, and only what is in a registry can have a cosign signature; to check the rest alone, add artifacts: [%s]",
			e.Name, strings.Join(others, " and "), strings.Join(signable, ", "))
	case len(others) > 0:
		f.Errorf(k.Origin, "%s uses only %s, and only what is in a registry can have a cosign signature; remove this constraint", e.Name, strings.Join(others, " and "))
	case len(signable) == 0:
		f.Warnf(k.Origin, "this checks nothing, as %s uses no artifact that it covers; make each image an artifact, or remove it", e.Name)
	}
}
