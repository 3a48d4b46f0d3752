package seal

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// usage is what a source tree says about a credential. Each list is a sorted set.
type usage struct {
	environments, accounts []string // all environments and accounts of the tree
	accountsInScope        []string // the accounts of the requested environment, or of all if none is requested
	accountsUsing          []string // the accounts in scope in which a resource asks for the credential
	types                  []string // the types that those resources give the credential
}

func findUsage(tree Tree, r Request) usage {
	u := usage{accounts: slices.Collect(maps.Keys(tree.Shared.Platform.Accounts))}
	for _, unit := range tree.Units {
		for _, e := range unit.Config.Environments {
			u.environments = append(u.environments, e.Name)
			u.accounts = append(u.accounts, e.Accounts...)
			if r.Scope.Environment != "" && r.Scope.Environment != e.Name {
				continue
			}
			u.accountsInScope = append(u.accountsInScope, e.Accounts...)
			for _, resource := range e.Resources {
				data := node.Get(resource.Spec.Template, "data")
				if resource.Kind == api.ResourceCredential && node.Text(data, "account") == r.Name {
					u.accountsUsing = append(u.accountsUsing, resource.Spec.Locations.Accounts...)
					u.types = append(u.types, node.Text(data, "type"))
				}
				if resource.IdentityUses(r.Name) {
					u.accountsUsing = append(u.accountsUsing, resource.Spec.Locations.Accounts...)
				}
			}
		}
	}
	return usage{names.SortedUnique(u.environments), names.SortedUnique(u.accounts), names.SortedUnique(u.accountsInScope), names.SortedUnique(u.accountsUsing), names.SortedUnique(u.types)}
}

// checkScope refuses an unknown environment or account. A misspelt scope would match no place, and a
// credential of wider scope would silently be used. A tree with no environments yet accepts any valid name.
func (u usage) checkScope(scope api.CredentialScope) error {
	check := func(what, name string, known []string) error {
		if name == "" || slices.Contains(known, name) || len(u.environments) == 0 && names.IsLabel(name) {
			return nil
		}
		return fmt.Errorf("there is no %s %q; %s", what, name, names.Suggest(name, known))
	}
	return errors.Join(check("environment", scope.Environment, u.environments), check("account", scope.Account, u.accounts))
}

// recipients returns the recipients of every account that will get the credential, and no others.
func (u usage) recipients(platform *api.Platform, scope api.CredentialScope) ([]string, error) {
	accounts := u.accountsUsing
	switch {
	case scope.Account != "":
		accounts = []string{scope.Account}
	case len(accounts) > 0: // keep the accounts that use the credential
	case scope.Environment != "":
		accounts = u.accountsInScope
	case len(u.accounts) == 1:
		accounts = u.accounts
	}
	if len(accounts) == 0 {
		return nil, errors.New("no config uses this credential yet, so its recipients are not known; pass --account, --env or --recipient")
	}
	return AccountRecipients(platform, accounts)
}

// AccountRecipients returns the recipients that the Platform lists for the accounts. Each account must have at least one.
func AccountRecipients(platform *api.Platform, accounts []string) ([]string, error) {
	var recipients []string
	for _, account := range accounts {
		listed := platform.Accounts[account].Recipients
		if len(listed) == 0 {
			return nil, fmt.Errorf("the account %s has no recipients; list its age public key under the Platform's spec.accounts.%s.recipients, or pass --recipient", account, account)
		}
		recipients = append(recipients, listed...)
	}
	return recipients, nil
}
