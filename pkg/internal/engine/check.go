package engine

import (
	"bytes"
	"context"
	"slices"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/chart"
	"github.com/keelson-fn/keelson/pkg/internal/model/versions"
	"github.com/keelson-fn/keelson/pkg/internal/output"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// Check is Run for an edit under review. It also judges what no lock has seen
// yet, and says what the edit would do to environments that have gates.
func (r Render) Check(ctx context.Context) (*output.Plan, error) {
	var notes api.Findings
	unsnapshotted := false
	for _, u := range r.Tree.Selected() {
		if u.Has(api.Error) {
			continue
		}
		r.coverNewArtifacts(u, &notes)
		if snapshot, err := u.Config.Snapshot(); err == nil && snapshot != nil && !u.Config.Retired {
			unsnapshotted = true // even a known one may not have reached every environment
			if u.Lock.Artifacts[api.ConfigArtifact].Find(snapshot.Version) == nil {
				notes.Notef(u.Config.Origin, "the shared part has no snapshot yet; keelson update will take it as config %s, and promote it", snapshot.Version.Tag)
			}
		}
	}
	plan, err := r.Run(ctx)
	if err != nil {
		return nil, err
	}
	if r.Previous != nil {
		for _, u := range r.Tree.Selected() {
			noteUngatedEdits(u, plan, &notes)
		}
	}
	if unsnapshotted {
		r.AsWritten = true
		// The guards too, or a deletion would only be refused on its way to production.
		written, err := r.Run(ctx)
		if err != nil {
			return nil, err
		}
		notes = append(notes, slices.DeleteFunc(written.Findings, func(f api.Finding) bool { return f.Severity == api.Note })...)
	}
	plan.Findings = append(plan.Findings, notes...)
	return plan, nil
}

// coverNewArtifacts lets an artifact wait for its first version where the edit's
// author cannot, or need not, update the lock first.
func (r Render) coverNewArtifacts(u *krm.Unit, notes *api.Findings) {
	for _, a := range u.Config.Artifacts {
		if u.Lock != nil && u.Lock.Artifacts[a.Reference] != nil || !r.Tree.LocksInOutput() && a.Type != api.ConfigArtifact {
			continue
		}
		repository, _ := u.Shared.Platform.Repository(a) // rendering reports the error
		u.Lock = versions.CloneLock(u.Lock)
		u.Lock.Artifacts[a.Reference] = &api.ArtifactLock{Repository: repository}
		notes.Notef(a.Origin, "the lock has no version of %s yet; the next update looks for one", a.Reference)
	}
}

// noteUngatedEdits points out changes that new versions do not account for.
// Constraints gate versions only, so these would go out at once.
func noteUngatedEdits(u *krm.Unit, plan *output.Plan, notes *api.Findings) {
	for _, e := range u.Config.Environments {
		if len(e.Constraints) == 0 || u.Config.PromoteConfig {
			continue
		}
		var renames [][2]string
		first := false
		for _, m := range plan.Moves {
			if m.Config == u.Config.Name && m.Environment == e.Name {
				first = first || m.From.Tag == ""
				renames = append(renames, [2]string{m.From.Digest, m.To.Digest}, [2]string{m.From.Tag, m.To.Tag})
				if from, to := chart.Tag(m.From.Tag), chart.Tag(m.To.Tag); from != m.From.Tag || to != m.To.Tag {
					renames = append(renames, [2]string{from, to})
				}
			}
		}
		edited := slices.ContainsFunc(plan.Changes, func(c output.Change) bool {
			if c.Place.Config != u.Config.Name || c.Place.Environment != e.Name || c.Place.Stage != krm.Deploy || first {
				return false
			}
			before, after := c.Old, c.New
			for _, pair := range renames {
				before, after = bytes.ReplaceAll(before, []byte(pair[0]), []byte(pair[1])), bytes.ReplaceAll(after, []byte(pair[0]), []byte(pair[1]))
			}
			return !bytes.Equal(before, after)
		})
		if edited {
			notes.Notef(e.Origin, "this edit changes %s at once, although it has constraints: they gate only versions; to promote edits of the shared part too, set promoteConfig: true", e.Name)
		}
	}
}
