package source

import (
	"maps"
	"slices"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
)

// checkScopes warns of settings for an environment or account that no config
// has. After a slip or a rename, wider ones would silently stand in for them.
func (t *Tree) checkScopes() {
	environments, accounts := map[string]bool{"": true}, map[string]bool{"": true}
	for _, u := range t.Units {
		if u.Has(api.Error) {
			return // it may be the one that has them
		}
		for _, e := range u.Config.Environments {
			environments[e.Name] = true
			for _, account := range e.Accounts {
				accounts[account] = true
			}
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
