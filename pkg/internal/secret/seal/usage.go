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

// usage is what a tree says about a credential.
type usage struct {
	environments, accounts []string // all that the tree knows
	inScope                []string // the accounts of the request's environment
	users                  []string // the accounts in which a resource asks for it
	types                  []string
}

func survey(tree Tree, r Request) usage {
	u := usage{accounts: slices.Collect(maps.Keys(tree.Shared.Platform.Accounts))}
	for _, unit := range tree.Units {
		for _, e := range unit.Config.Environments {
			u.environments, u.accounts = append(u.environments, e.Name), append(u.accounts, e.Accounts...)
			if r.Scope.Environment != "" && r.Scope.Environment != e.Name {
				continue
			}
			u.inScope = append(u.inScope, e.Accounts...)
			for _, resource := range e.Resources {
				if data := node.Get(resource.Spec.Template, "data"); resource.Kind == api.ResourceCredential && node.Text(data, "account") == r.Name {
					u.users, u.types = append(u.users, resource.Spec.Locations.Accounts...), append(u.types, node.Text(data, "type"))
				}
				if resource.IdentityUses(r.Name) {
					u.users = append(u.users, resource.Spec.Locations.Accounts...)
				}
			}
		}
	}
	return usage{names.Set(u.environments), names.Set(u.accounts), names.Set(u.inScope), names.Set(u.users), names.Set(u.types)}
}

// checkScope refuses a slip, after which a wider credential would silently be used.
func (u usage) checkScope(scope api.CredentialScope) error {
	check := func(what, name string, known []string) error {
		if name == "" || slices.Contains(known, name) || len(u.environments) == 0 && names.IsLabel(name) {
			return nil
		}
		return fmt.Errorf("there is no %s %q; %s", what, name, names.Choices(name, known))
	}
	return errors.Join(check("environment", scope.Environment, u.environments), check("account", scope.Account, u.accounts))
}

// recipients returns those of every account that will get the credential, and no others.
func (u usage) recipients(platform *api.Platform, scope api.CredentialScope) ([]string, error) {
	accounts := u.users
	switch {
	case scope.Account != "":
		accounts = []string{scope.Account}
	case len(accounts) > 0:
	case scope.Environment != "":
		accounts = u.inScope
	case len(u.accounts) == 1:
		accounts = u.accounts
	}
	if len(accounts) == 0 {
		return nil, errors.New("no config uses this credential yet, so its recipients are not known; pass --account, --env or --recipient")
	}
	var recipients []string
	for _, account := range accounts {
		own := platform.Accounts[account].Recipients
		if len(own) == 0 {
			return nil, fmt.Errorf("the account %s has no recipients; list its age public key under the Platform's spec.accounts.%s.recipients, or pass --recipient", account, account)
		}
		recipients = append(recipients, own...)
	}
	return recipients, nil
}
