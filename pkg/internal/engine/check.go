package engine

import (
	"context"
	"slices"
	"strings"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/chart"
	"github.com/keelson-fn/keelson/pkg/internal/model/event"
	"github.com/keelson-fn/keelson/pkg/internal/model/versions"
	"github.com/keelson-fn/keelson/pkg/internal/output"
	"github.com/keelson-fn/keelson/pkg/internal/source"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// Check is Run for an edit under review. It also judges what no lock has seen
// yet, and says what the edit would do to environments that have constraints.
func (r Render) Check(ctx context.Context, tree *source.Tree) (*output.Plan, error) {
	prepare := func(_ context.Context, u *krm.Unit) error {
		if u.Config != nil && !u.Has(api.Error) && tree.Selects(u.Config.Name, u.Config.Origin.File) {
			coverNewArtifacts(u, tree.LocksInOutput())
			noteNewSnapshot(u)
		}
		return nil
	}
	plan, err := r.run(ctx, tree, krm.Chain(prepare, bindToLock))
	if err != nil {
		return nil, err
	}
	if r.Previous != nil {
		for _, u := range plan.Units {
			noteUngatedEdits(u.Config, plan)
		}
	}
	if !slices.ContainsFunc(plan.Units, func(u *output.Rendered) bool { return u.Config.PromoteConfig && !u.Config.Retired }) {
		return plan, nil
	}
	// Environments run snapshots, so the edit itself has not been rendered yet. The guards
	// judge it too, or a deletion would only be refused on its way to production.
	asWritten, err := r.run(ctx, tree, krm.Chain(prepare, bindAsWritten))
	if err != nil {
		return nil, err
	}
	plan.Findings = append(plan.Findings, slices.DeleteFunc(asWritten.Findings, func(f api.Finding) bool { return f.Severity == api.Note })...)
	return plan, nil
}

// bindAsWritten gives every environment the config's shared part as the file has it, in place of a snapshot.
func bindAsWritten(_ context.Context, u *krm.Unit) error {
	if u.Config != nil {
		u.Config = u.Config.At(nil, &u.Findings)
	}
	return nil
}

// coverNewArtifacts lets an artifact wait for its first version where the edit's
// author cannot, or need not, update the lock first.
func coverNewArtifacts(u *krm.Unit, locksInOutput bool) {
	for _, a := range u.Config.Artifacts {
		covered := u.Lock != nil && u.Lock.Artifacts[a.Reference] != nil
		authorMustUpdate := !locksInOutput && a.Type != api.ConfigArtifact
		if covered || authorMustUpdate {
			continue
		}
		repository, _ := u.Shared.Platform.Repository(a) // rendering reports the error
		u.Lock = versions.CloneLock(u.Lock)
		u.Lock.Artifacts[a.Reference] = &api.ArtifactLock{Repository: repository}
		u.Notef(a.Origin, "the lock has no version of %s yet; the next update looks for one", a.Reference)
	}
}

func noteNewSnapshot(u *krm.Unit) {
	snapshot, err := u.Config.Snapshot()
	if err == nil && snapshot != nil && !u.Config.Retired && u.Lock.Artifacts[api.ConfigArtifact].Find(snapshot.Version) == nil {
		u.Notef(u.Config.Origin, "the shared part has no snapshot yet; keelson update will take it as config %s, and promote it", snapshot.Version.Tag)
	}
}

// noteUngatedEdits points out changes that new versions do not account for.
// Constraints gate versions only, so such changes would go out at once.
func noteUngatedEdits(config *api.DeliveryConfig, plan *output.Plan) {
	for _, e := range config.Environments {
		if len(e.Constraints) > 0 && !config.PromoteConfig && isEdited(plan, event.Scope{Config: config.Name, Environment: e.Name}) {
			plan.Findings.Notef(e.Origin, "this edit changes %s at once, although it has constraints: they gate only versions; to promote edits of the shared part too, set promoteConfig: true", e.Name)
		}
	}
}

// isEdited reports whether an environment's workloads change in more than their versions.
func isEdited(plan *output.Plan, environment event.Scope) bool {
	moves := slices.DeleteFunc(slices.Clone(plan.Moves), func(m event.Move) bool { return m.Scope != environment })
	if slices.ContainsFunc(moves, func(m event.Move) bool { return m.From.Tag == "" }) {
		return false // a first version brings whole new objects
	}
	return slices.ContainsFunc(plan.Changes, func(c output.Change) bool {
		if c.Place.Config != environment.Config || c.Place.Environment != environment.Environment || c.Place.Stage != krm.Deploy {
			return false
		}
		return withNewVersions(c.Old, moves) != withNewVersions(c.New, moves)
	})
}

// withNewVersions returns a file's text with each move's old digest and tag replaced by the new ones.
func withNewVersions(data []byte, moves []event.Move) string {
	text := string(data)
	for _, m := range moves {
		text = strings.ReplaceAll(text, m.From.Digest, m.To.Digest)
		text = strings.ReplaceAll(text, m.From.Tag, m.To.Tag)
		if from, to := chart.Tag(m.From.Tag), chart.Tag(m.To.Tag); from != m.From.Tag || to != m.To.Tag {
			text = strings.ReplaceAll(text, from, to)
		}
	}
	return text
}
