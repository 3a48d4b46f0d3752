package promotion

import (
	"fmt"
	"slices"
	"strings"

	"github.com/keelson-fn/keelson/pkg/api"
)

// signedConstraint lets a version in once a key has signed its digest.
var signedConstraint = constraintType{
	describe: func(c *api.Constraint) string {
		return strings.TrimSpace(fmt.Sprintf("%s signed by the key %.19s", strings.Join(c.Artifacts, " and "), c.Fingerprint))
	},
	hold:             holdEachChange(holdUntilSigned),
	precedesApproval: true,
}

// describeMissingSignature says which signature a version lacks for a constraint, and how to add it.
// It returns "" if none is missing. It goes by the signatures that resolve has recorded in the lock.
func (r *Round) describeMissingSignature(c *api.Constraint, reference string, v api.Version) string {
	release := r.release(reference, v)
	if !c.Covers(r.config.Artifact(reference)) || slices.Contains(release.SignedBy, c.Fingerprint) {
		return ""
	}
	return fmt.Sprintf("has no known signature by the key %.19s; sign it, and run keelson update: cosign sign --key KEY %s@%s", c.Fingerprint, release.Address(), v.Digest)
}

func holdUntilSigned(g group, c *api.Constraint, reference string, v api.Version) []Wait {
	if problem := g.describeMissingSignature(c, reference, v); problem != "" {
		return waitf(c.Type, indefinitely, "%s%s", g.reasonPrefix(reference), problem)
	}
	return nil
}

// warnOfUnsigned warns of a current version that lacks a signature. A pin or a
// rollback may have let it in, or it may have entered before the key was required.
func (e environment) warnOfUnsigned(f *api.Findings, reference string, v api.Version) {
	for _, c := range e.Gates(api.Signed) {
		if problem := e.describeMissingSignature(c, reference, v); problem != "" {
			f.Warnf(c.Origin, "%s runs %s %s, which %s", e.Name, reference, e.versionName(reference, v), problem)
		}
	}
}
