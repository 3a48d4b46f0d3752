package api

import (
	"slices"
	"strings"

	"github.com/keelson-fn/keelson/pkg/internal/base/signkey"
)

// Signable reports whether the artifact is in a registry, where cosign keeps signatures.
func (a *Artifact) Signable() bool {
	rules, known := lookUp(artifactTypes, a.Type)
	return known && rules.inRegistry(a)
}

// Covers reports whether the constraint asks for a signature of an artifact. It never covers the
// config's own snapshot: whoever can change that can also change the key.
func (c *Constraint) Covers(a *Artifact) bool {
	return c.Type == Signed && a.isExternal() && (len(c.Artifacts) == 0 || slices.Contains(c.Artifacts, a.Reference))
}

// Address returns the repository of an image or of a chart in a registry, in the form that cosign takes.
func (r *Release) Address() string { return strings.TrimPrefix(r.Repository, "oci://") }

func (c *Constraint) checkSigned(config *DeliveryConfig, e *Environment, f *Findings) {
	if key, err := signkey.Parse(c.PublicKey); err == nil {
		c.Fingerprint = key.Fingerprint
	} else if c.PublicKey != "" {
		f.Errorf(c.Origin.At("publicKey"), "%v", err)
	}
	for i, reference := range c.Artifacts {
		at := c.Origin.At("artifacts").Item(i)
		switch a := config.Artifact(reference); {
		case a == nil:
			config.reportNoArtifact(f, at, reference)
		case !a.Signable():
			f.Errorf(at, "%s is not in a registry, so it can have no cosign signature; remove it from this list", reference)
		}
	}
	if e.Retired {
		return
	}
	var signable, unsignable []string
	for _, a := range e.Artifacts {
		if c.Covers(a) && a.Signable() {
			signable = append(signable, a.Reference)
		} else if c.Covers(a) {
			unsignable = append(unsignable, a.Reference)
		}
	}
	switch {
	case len(unsignable) > 0 && len(c.Artifacts) > 0: // reported above
	case len(unsignable) > 0 && len(signable) > 0:
		f.Errorf(c.Origin, "%s uses %s, and only what is in a registry can have a cosign signature; to check the rest alone, add artifacts: [%s]",
			e.Name, strings.Join(unsignable, " and "), strings.Join(signable, ", "))
	case len(unsignable) > 0:
		f.Errorf(c.Origin, "%s uses only %s, and only what is in a registry can have a cosign signature; remove this constraint", e.Name, strings.Join(unsignable, " and "))
	case len(signable) == 0:
		f.Warnf(c.Origin, "this checks nothing, as %s uses no artifact that it covers; make each image an artifact, or remove it", e.Name)
	}
}
