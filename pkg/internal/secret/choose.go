// Package secret finds the source of a named credential, and makes a Secret or an
// ExternalSecret of it. It needs no key, and never sees a decrypted value.
package secret

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// Source is where a credential's data comes from. Exactly one field is set.
type Source struct {
	Sealed   *api.SealedCredential
	External *api.ExternalSecret
}

func (s Source) origin() api.Origin {
	if s.Sealed != nil {
		return s.Sealed.Origin
	}
	return s.External.Origin
}

// Choose returns the source of a credential whose scope fits a place most closely. It reports an
// error if there is no source, or a tie. keys are the Secret's keys, for the command that the error suggests.
func Choose(u *krm.Unit, at api.Origin, name string, place krm.Place, keys ...string) (Source, bool) {
	values := "--from-env " + strings.Join(keys, "=VAR --from-env ") + "=VAR"
	place = CredentialPlace(u, place)
	sources := ClosestSources(u.Shared, name, place)
	switch {
	case len(sources) == 1:
		return sources[0], true
	case len(sources) > 1 && place.Account == "":
		u.Errorf(at, "both %s and %s give %q here; remove one", sources[0].origin().Position(), sources[1].origin().Position(), name)
	case len(sources) > 1:
		u.Errorf(at, "both %s and %s give %q here; remove one, or run: keelson seal %s --env %s --account %s",
			sources[0].origin().Position(), sources[1].origin().Position(), name, name, place.Environment, place.Account)
	case place.Account == "":
		u.Errorf(at, "no SealedCredential and none of the Platform's externalSecrets gives %q outside an environment; run: keelson seal %s --recipient AGE_KEY %s",
			name, name, values)
	default:
		u.Errorf(at, "no SealedCredential and none of the Platform's externalSecrets gives %q in %s; run: keelson seal %s --account %s %s",
			name, place.Environment, name, place.Account, values)
	}
	return Source{}, false
}

// CredentialPlace returns the place whose credentials a place gets. A preview gets the
// credentials of its base environment, and any other place gets its own.
func CredentialPlace(u *krm.Unit, place krm.Place) krm.Place {
	if u.Config != nil {
		if e := u.Config.Environment(place.Environment); e != nil && e.PreviewOf != nil {
			place.Environment = e.PreviewOf.Name
		}
	}
	return place
}

// ClosestSources returns the sources of a credential whose scope fits a place most closely.
func ClosestSources(shared *krm.Shared, name string, place krm.Place) []Source {
	var byCloseness [3][]Source // by how many of environment and account a source names
	for _, s := range shared.Credentials {
		if closeness, fits := scopeCloseness(s.Scope, place); fits && s.Name == name {
			byCloseness[closeness] = append(byCloseness[closeness], Source{Sealed: s})
		}
	}
	platform := shared.Platform
	for closeness, list := range [][]*api.ExternalSecret{platform.ExternalSecrets, platform.Accounts[place.Account].ExternalSecrets} {
		for _, s := range list {
			if s.Name == name {
				byCloseness[closeness] = append(byCloseness[closeness], Source{External: s})
			}
		}
	}
	for _, sources := range slices.Backward(byCloseness[:]) {
		if len(sources) > 0 {
			return sources
		}
	}
	return nil
}

// scopeCloseness returns how many of environment and account a scope names, and whether they are those of a place.
func scopeCloseness(scope api.CredentialScope, place krm.Place) (closeness int, fits bool) {
	fits = true
	if scope.Environment != "" {
		closeness++
		fits = scope.Environment == place.Environment
	}
	if scope.Account != "" {
		closeness++
		fits = fits && scope.Account == place.Account
	}
	return closeness, fits
}

// SealedTo reports whether any of the recipients can decrypt a credential.
func SealedTo(sealed *api.SealedCredential, recipients ...string) bool {
	return slices.ContainsFunc(node.Items(node.Get(sealed.Sops, "age")), func(key *yaml.Node) bool {
		return slices.Contains(recipients, node.Text(key, "recipient"))
	})
}

// LocksOut reports whether an account lists recipients, and a credential is sealed to none of them.
func LocksOut(sealed *api.SealedCredential, platform *api.Platform, account string) bool {
	recipients := platform.Accounts[account].Recipients
	return len(recipients) > 0 && !SealedTo(sealed, recipients...)
}

// CheckRecipients warns of sealed data that an account may be unable to decrypt.
func (s Source) CheckRecipients(u *krm.Unit, at api.Origin, account string) {
	if s.Sealed != nil && LocksOut(s.Sealed, u.Shared.Platform, account) {
		u.Warnf(at, "%s is sealed to none of the recipients of %s, so Flux may fail to decrypt it there; run: keelson seal %s --account %s",
			s.Sealed.Origin.File, account, s.Sealed.Name, account)
	}
}
