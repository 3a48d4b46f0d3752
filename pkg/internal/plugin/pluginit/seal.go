package pluginit

import (
	"maps"
	"slices"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/plugin"
	"github.com/keelson-fn/keelson/pkg/internal/secret"
	"github.com/keelson-fn/keelson/pkg/internal/secret/seal"
)

// secretVariant is a Secret with one set of data, and the accounts that get that data.
type secretVariant struct {
	*plugin.KeySecret
	accounts []string
	selected bool // whether any selected config has this variant
}

// seal writes a SealedCredential for each Secret that holds a private key. It removes
// the credentials of the Secret's outdated variants, unless keep has their names.
func (r *run) seal(uses []use, keys *keypairs, keep map[string]bool) {
	all := map[string]*secretVariant{}
	for _, u := range uses {
		if u.selected && !u.snapshot {
			for file := range u.TreeFiles() {
				r.packCertificate(u.Plugin, file)
			}
		}
		_, secrets, _ := u.Manifests()
		for _, s := range secrets {
			if all[s.Credential] == nil {
				all[s.Credential] = &secretVariant{KeySecret: s}
			}
			v := all[s.Credential]
			v.accounts = names.SortedUnique(v.accounts, []string{u.Place.Account})
			v.selected = v.selected || u.selected
		}
	}
	isFresh := func(keypair string) bool { return keys.known[keypair] != nil && keys.known[keypair].fresh }
	for _, name := range slices.Sorted(maps.Keys(all)) {
		v := all[name]
		// A fresh key exists only during this run, so it is sealed for unselected configs too.
		if !v.selected && !slices.ContainsFunc(v.Keypairs, isFresh) {
			continue
		}
		if written := r.sealSecret(v, keys); !written {
			continue
		}
		for _, old := range r.Shared.Credentials {
			file := old.Origin.File
			outdated := v.IsVariant(old.Name) && all[old.Name] == nil && !keep[old.Name]
			if _, planned := r.files[file]; outdated && !planned && file == sealedFile(old.Name) {
				r.write("removed", file, nil)
			}
		}
	}
}

func sealedFile(name string) string { return "credentials/" + name + ".sealed.yaml" }

// sealSecret seals a variant unless its credential is up to date, and reports whether it has written a file.
func (r *run) sealSecret(v *secretVariant, keys *keypairs) bool {
	name := kube.Identify(v.Node).Name
	file := sealedFile(v.Credential)
	keyPEMs := map[string]string{}
	missingKey := "" // a keypair whose private key this run does not have
	for _, keypair := range v.Keypairs {
		if pair := keys.get(keypair); pair != nil && pair.key != nil {
			keyPEMs[keypair] = pair.keyPEM
		} else {
			missingKey = keypair
		}
	}
	task := "sealing the Secret " + name + " as it is now"
	for _, old := range r.Shared.Credentials {
		if old.Name != v.Credential {
			continue
		}
		if r.allCanDecrypt(old, v.accounts) && (!r.Renew || missingKey != "") {
			return false
		}
		task = "sealing the Secret " + name + " to a new recipient"
		file = old.Origin.File
	}
	if missingKey != "" {
		r.Errorf(v.Origin, "%s takes the key of %s; %s", task, missingKey, keys.missingKeyAdvice(missingKey))
		return false
	}
	recipients := r.recipients(v.accounts)
	if recipients == nil {
		return false
	}
	data, err := r.encrypt(v, keyPEMs, recipients)
	if err != nil {
		r.Errorf(v.Origin, "%v", err)
		return false
	}
	r.write("sealed the Secret "+name+" in", file, data)
	return true
}

func (r *run) encrypt(v *secretVariant, keyPEMs map[string]string, recipients []string) ([]byte, error) {
	values, err := v.Values(keyPEMs)
	if err != nil {
		return nil, err
	}
	sealed := api.SealedCredential{Name: v.Credential}
	if sealed.Data, sealed.Sops, err = seal.Encrypt(values, recipients, r.Now); err != nil {
		return nil, err
	}
	root, err := sealed.Node()
	if err != nil {
		return nil, err
	}
	return node.Encode(root)
}

// recipients returns Init.Recipients, or else the recipients of all the accounts. It returns nil after reporting an error.
func (r *run) recipients(accounts []string) []string {
	if len(r.Recipients) > 0 {
		return names.SortedUnique(r.Recipients)
	}
	platform := r.Shared.Platform
	recipients, err := seal.AccountRecipients(platform, accounts)
	if err != nil {
		r.Errorf(platform.Origin, "%v", err)
		return nil
	}
	return names.SortedUnique(recipients)
}

// allCanDecrypt reports whether each of Init.Recipients, or else each account that has recipients, can decrypt a credential.
func (r *run) allCanDecrypt(c *api.SealedCredential, accounts []string) bool {
	if len(r.Recipients) > 0 {
		return !slices.ContainsFunc(r.Recipients, func(recipient string) bool { return !secret.SealedTo(c, recipient) })
	}
	return !slices.ContainsFunc(accounts, func(account string) bool { return secret.LocksOut(c, r.Shared.Platform, account) })
}
