package source

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/concurrency"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// summary is what the checks across configs need to know of a unit as it was parsed.
type summary struct {
	name                   string
	origin                 api.Origin
	hasLock                bool
	environments, accounts []string
	// deployedFiles are the files of the config's packages.
	deployedFiles []string
	findings      api.Findings
	// conflicts are the errors that the checks across configs have found.
	conflicts api.Findings
	// unit is what the tree keeps in place of the parsed unit.
	unit *krm.Unit
}

func summarise(u *krm.Unit) *summary {
	s := &summary{
		name: u.Config.Name, origin: u.Config.Origin.Detached(), hasLock: u.Lock != nil,
		environments: u.Config.EnvironmentNames(), deployedFiles: DeployedFiles(u.Config), findings: u.Findings,
	}
	for _, e := range u.Config.Environments {
		s.accounts = append(s.accounts, e.Accounts...)
	}
	return s
}

// parseWith parses each family, keeps what transform makes of its units, and then runs the checks across configs.
func (t *Tree) parseWith(transform Transform) error {
	type result struct {
		*family
		summaries []*summary
		err       error
	}
	results := concurrency.Map(t.families, func(parse func() *family) (r result) {
		r.family = parse()
		if t.lockTexts == nil {
			r.lockTexts = nil
		}
		parsedUnits := r.units
		r.units, r.err = transformAll(parsedUnits, transform)
		for i, u := range parsedUnits {
			r.summaries = append(r.summaries, summarise(u))
			r.summaries[i].unit = r.units[i]
		}
		return r
	})
	t.contents = &contents{}
	var summaries []*summary
	var orphans []*api.DeliveryLock
	var standalone []Document
	var failure error
	for _, r := range results {
		summaries = append(summaries, r.summaries...)
		orphans = append(orphans, r.orphans...)
		standalone = append(standalone, r.standalone...)
		t.contents.bare = append(t.contents.bare, r.bare...)
		maps.Copy(t.lockTexts, r.lockTexts)
		failure = errors.Join(failure, r.err)
	}
	slices.SortStableFunc(summaries, func(a, b *summary) int { return cmp.Compare(a.origin.File, b.origin.File) })
	checkNames(summaries)
	for _, lock := range orphans {
		orphan := faultyFile(t.Shared, lock.Origin.File, reportOrphan(lock, summaries))
		s := summarise(orphan)
		var err error
		s.unit, err = transform(orphan)
		summaries = append(summaries, s)
		failure = errors.Join(failure, err)
	}
	for _, s := range summaries {
		if len(s.conflicts) > 0 {
			// What transform has found since may only follow from the conflict, so it is dropped.
			s.unit.Findings = slices.Concat(s.findings, s.conflicts)
		}
		t.contents.units = append(t.contents.units, s.unit)
	}
	t.contents.standalone = groupStandalone(t.Shared, standalone, summaries)
	t.checkScopes(summaries)
	return failure
}

// checkNames refuses two configs that would write to one folder.
func checkNames(summaries []*summary) {
	first := map[string]*summary{}
	for _, s := range summaries {
		name := names.Clean(s.name)
		twin, taken := first[name]
		if !taken || name == "" {
			first[name] = s
			continue
		}
		const message = "the config at %s is also named %q; rename one"
		s.conflicts.Errorf(s.origin, message, twin.origin.Position(), twin.name)
		twin.conflicts.Errorf(twin.origin, message, s.origin.Position(), s.name)
	}
}

// reportOrphan returns the error for a lock without a config. It also gives that error to
// the configs that the lock may belong to: an update would start them afresh, or write over the lock.
func reportOrphan(lock *api.DeliveryLock, summaries []*summary) api.Findings {
	var findings api.Findings
	findings.Errorf(lock.Origin, "the lock of %q has lost its config; move it beside the config, restore the config, or delete the lock if the config is gone for good", lock.Name)
	for _, s := range summaries {
		if !s.hasLock && s.name == lock.Name || LockFile(s.origin.File) == lock.Origin.File {
			s.conflicts = append(s.conflicts, findings...)
		}
	}
	return findings
}

// checkScopes warns of settings for an environment or account that no config has.
// After a slip or a rename, settings of a wider scope would silently stand in for them.
func (t *Tree) checkScopes(summaries []*summary) {
	// A credential's scope has "" for any environment or account.
	environments, accounts := map[string]bool{"": true}, map[string]bool{"": true}
	for _, s := range summaries {
		if s.findings.Has(api.Error) || len(s.conflicts) > 0 {
			return // the faulty config may be the one that has the environment
		}
		for _, environment := range s.environments {
			environments[environment] = true
		}
		for _, account := range s.accounts {
			accounts[account] = true
		}
	}
	if t.Selection.SingleFile {
		return
	}
	platform := t.Shared.Platform
	for _, c := range t.Shared.Credentials {
		if _, listed := platform.Accounts[c.Scope.Account]; !environments[c.Scope.Environment] || !accounts[c.Scope.Account] && !listed {
			t.Findings.Warnf(c.Origin.At("spec"), "no config has this environment or account, so nothing gets this value of %s; correct the name, or delete the file", c.Name)
		}
	}
	// A Platform may list clusters that this tree does not use, so only a near miss counts.
	unlisted := slices.DeleteFunc(slices.Sorted(maps.Keys(accounts)), func(account string) bool {
		_, listed := platform.Accounts[account]
		return listed || account == ""
	})
	for account := range platform.Accounts {
		if meant := names.Closest(account, unlisted); meant != "" && !accounts[account] {
			t.Findings.Warnf(platform.Origin.At("accounts", account), "no config uses the account %s; did you mean %s?", account, meant)
		}
	}
}
