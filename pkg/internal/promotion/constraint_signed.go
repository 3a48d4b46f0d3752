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
	hold:             holdEachChange(group.signed),
	precedesApproval: true,
}

// unsigned says which signature a version lacks for a constraint, and how to
// mend that, or "". Only resolve looks for signatures, so this goes by its record.
func (d *Round) unsigned(c *api.Constraint, reference string, v api.Version) string {
	release := d.release(reference, v)
	if !c.Covers(d.config.Artifact(reference)) || slices.Contains(release.SignedBy, c.Fingerprint) {
		return ""
	}
	return fmt.Sprintf("has no known signature by the key %.19s; sign it, and run keelson update: cosign sign --key KEY %s@%s", c.Fingerprint, release.Address(), v.Digest)
}

func (g group) signed(c *api.Constraint, reference string, v api.Version) []Wait {
	if lack := g.unsigned(c, reference, v); lack != "" {
		return waitf(c.Type, never, "%s%s", g.subject(reference), lack)
	}
	return nil
}

// warnOfUnsigned speaks of what a pin or a rollback has let in, or what was here before the key.
func (e environment) warnOfUnsigned(f *api.Findings, reference string, v api.Version) {
	for _, c := range e.Gates(api.Signed) {
		if lack := e.unsigned(c, reference, v); lack != "" {
			f.Warnf(c.Origin, "%s runs %s %s, which %s", e.Name, reference, e.name(reference, v), lack)
		}
	}
}
