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

// wanted is one variant of a Secret, with the accounts that get it.
type wanted struct {
	*plugin.KeySecret
	accounts []string
	selected bool
}

// seal gives each Secret that holds a key its SealedCredential, and removes those
// that it replaces unless they are to be kept.
func (r *run) seal(uses []use, keys *keypairs, keep map[string]bool) {
	all := map[string]*wanted{}
	for _, u := range uses {
		if u.selected && !u.snapshot {
			for file := range u.TreeFiles() {
				r.pack(u.Plugin, file)
			}
		}
		_, secrets, _ := u.Manifests()
		for _, s := range secrets {
			if all[s.Credential] == nil {
				all[s.Credential] = &wanted{KeySecret: s}
			}
			w := all[s.Credential]
			w.accounts, w.selected = names.Set(w.accounts, []string{u.Place.Account}), w.selected || u.selected
		}
	}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		w := all[name]
		isFresh := func(keypair string) bool { return keys.known[keypair] != nil && keys.known[keypair].fresh }
		if !w.selected && !slices.ContainsFunc(w.Keypairs, isFresh) || !r.sealSecret(w, keys) {
			continue
		}
		for _, old := range r.Shared.Credentials {
			file := old.Origin.File
			if _, gone := r.files[file]; !gone && !keep[old.Name] && w.IsVariant(old.Name) && all[old.Name] == nil && file == sealedFile(old.Name) {
				r.write("removed", file, nil)
			}
		}
	}
}

func sealedFile(name string) string { return "credentials/" + name + ".sealed.yaml" }

// sealSecret reports whether it has written a credential.
func (r *run) sealSecret(w *wanted, keys *keypairs) bool {
	name, file := kube.Identify(w.Node).Name, sealedFile(w.Credential)
	texts, lacking := map[string]string{}, ""
	for _, keypair := range w.Keypairs {
		if pair := keys.get(keypair); pair != nil && pair.key != nil {
			texts[keypair] = pair.keyPEM
		} else {
			lacking = keypair
		}
	}
	need := "sealing the Secret " + name + " as it is now"
	for _, old := range r.Shared.Credentials {
		if old.Name != w.Credential {
			continue
		}
		if r.readable(old, w.accounts) && (!r.Renew || lacking != "") {
			return false
		}
		need, file = "sealing the Secret "+name+" to a new recipient", old.Origin.File
	}
	if lacking != "" {
		r.Errorf(w.Origin, "%s takes the key of %s; %s", need, lacking, keys.wayToKey(lacking))
		return false
	}
	recipients := r.recipients(w.accounts)
	if recipients == nil {
		return false
	}
	data, err := r.encrypt(w, texts, recipients)
	if err != nil {
		r.Errorf(w.Origin, "%v", err)
		return false
	}
	r.write("sealed the Secret "+name+" in", file, data)
	return true
}

func (r *run) encrypt(w *wanted, keys map[string]string, recipients []string) ([]byte, error) {
	values, err := w.Values(keys)
	if err != nil {
		return nil, err
	}
	sealed := api.SealedCredential{Name: w.Credential}
	if sealed.Data, sealed.Sops, err = seal.Encrypt(values, recipients, r.Now); err != nil {
		return nil, err
	}
	root, err := sealed.Node()
	if err != nil {
		return nil, err
	}
	return node.Encode(root)
}

// recipients returns nil after an error.
func (r *run) recipients(accounts []string) []string {
	if len(r.Recipients) > 0 {
		return names.Set(r.Recipients)
	}
	var all []string
	platform := r.Shared.Platform
	for _, account := range accounts {
		own := platform.Accounts[account].Recipients
		if len(own) == 0 {
			r.Errorf(platform.Origin, "the account %s has no recipients; list its age public key under the Platform's spec.accounts.%s.recipients, or pass --recipient", account, account)
			return nil
		}
		all = names.Set(all, own)
	}
	return all
}

// readable reports whether all who were asked for can decrypt a credential.
func (r *run) readable(c *api.SealedCredential, accounts []string) bool {
	if len(r.Recipients) > 0 {
		return !slices.ContainsFunc(r.Recipients, func(recipient string) bool { return !secret.SealedTo(c, recipient) })
	}
	return !slices.ContainsFunc(accounts, func(account string) bool {
		own := r.Shared.Platform.Accounts[account].Recipients
		return len(own) > 0 && !secret.SealedTo(c, own...)
	})
}
