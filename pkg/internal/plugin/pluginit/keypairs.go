package pluginit

import (
	"crypto/tls"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"time"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/plugin"
)

// keypairs has those that a run has read or made. One is nil if it is absent or at fault.
type keypairs struct {
	*run
	declared map[string]*declaration
	known    map[string]*keypair
}

// makeKeypairs sees to the selected keypairs, and to all that share a root with
// one: a new signer voids whatever the old one has signed.
func (r *run) makeKeypairs(declared map[string]*declaration) *keypairs {
	k := &keypairs{r, declared, map[string]*keypair{}}
	chains, roots := map[string][]string{}, map[string]bool{}
	for name, d := range declared {
		signers, ok := chain(declared, name)
		if !ok {
			r.Errorf(d.Origin.At("signer"), "the signers of %s form a circle; leave signer out of the one that signs itself", name)
			continue
		}
		root := signers[len(signers)-1]
		chains[name], roots[root] = signers, roots[root] || d.selected
	}
	order := slices.Sorted(maps.Keys(chains))
	slices.SortStableFunc(order, func(a, b string) int { return len(chains[a]) - len(chains[b]) })
	for _, name := range order {
		if signers := chains[name]; roots[signers[len(signers)-1]] {
			k.known[name] = k.ensure(declared[name])
		}
	}
	return k
}

// ensure returns a declared keypair, which it makes if need be. Its signer has had its turn.
func (k *keypairs) ensure(d *declaration) *keypair {
	file := plugin.CertificateFile(d.Name)
	old := k.get(d.Name)
	if old != nil && (old.key != nil || !isOurs(old.certificate)) {
		if k.Renew {
			k.Notef(api.Origin{File: file}, "this certificate was supplied, and is not renewed; replace it, or delete it and its key to get a new one")
		}
		warnOfExpiry(&k.Findings, file, old.certificate, k.Now)
		return old
	}
	var signer *keypair
	if d.Signer != "" {
		if signer = k.get(d.Signer); signer == nil && k.declared[d.Signer] == nil {
			k.Errorf(d.Origin.At("signer"), "no plugin declares the keypair %s; declare it, or supply %s and %s", d.Signer, plugin.CertificateFile(d.Signer), plugin.KeyFile(d.Signer))
		}
		if signer == nil {
			return nil
		}
	}
	if old != nil && !k.Renew && (signer == nil || !signer.fresh) {
		if difference := d.difference(old.certificate, signer); difference != "" {
			k.Errorf(d.Origin, "%s does not have the %s declared here; run keelson plugin init --renew", file, difference)
		}
		warnOfExpiry(&k.Findings, file, old.certificate, k.Now)
		return old
	}
	if signer != nil && !k.canSign(d, signer) {
		return nil
	}
	made, err := d.issue(signer, k.Now)
	if err != nil {
		k.Errorf(d.Origin, "making the keypair %s: %v", d.Name, err)
		return nil
	}
	did := "created"
	if old != nil {
		did = "renewed"
	}
	k.write(did, file, encode("CERTIFICATE", made.certificate.Raw))
	return made
}

func (k *keypairs) canSign(d *declaration, signer *keypair) bool {
	switch at, c := d.Origin.At("signer"), signer.certificate; {
	case !c.IsCA:
		k.Errorf(at, "%s is not a CA; give it the usage ca, or choose another signer", d.Signer)
	case signer.key == nil:
		k.Errorf(at, "signing %s takes the key of %s; %s", d.Name, d.Signer, k.wayToKey(d.Signer))
	case k.Now.After(c.NotAfter):
		k.Errorf(at, "%s expired on %s; replace it", plugin.CertificateFile(d.Signer), c.NotAfter.Format(time.DateOnly))
	default:
		return true
	}
	return false
}

// wayToKey says what to do for a key that is not at hand.
func (k *keypairs) wayToKey(name string) string {
	if pair := k.get(name); pair != nil && isOurs(pair.certificate) && k.declared[name] != nil {
		return "it is not kept, so run keelson plugin init --renew"
	}
	return "put it at " + plugin.KeyFile(name) + " for this run"
}

// get returns a keypair that the run has made, or else reads it.
func (k *keypairs) get(name string) *keypair {
	if _, known := k.known[name]; !known {
		k.known[name] = k.load(name)
	}
	return k.known[name]
}

func (k *keypairs) load(name string) *keypair {
	at, keyAt := api.Origin{File: plugin.CertificateFile(name)}, api.Origin{File: plugin.KeyFile(name)}
	data, err := fs.ReadFile(k.FS, at.File)
	key, errKey := fs.ReadFile(k.FS, keyAt.File)
	data, key = node.UTF8(data), node.UTF8(key)
	hasKey := !errors.Is(errKey, fs.ErrNotExist)
	if errors.Is(err, fs.ErrNotExist) {
		if hasKey {
			k.Errorf(keyAt, "this key has no certificate; add %s, or remove the key", at.File)
		}
		return nil
	}
	pair := &keypair{}
	if err == nil {
		pair.certificate, err = parseCertificate(data)
	}
	if err != nil {
		k.Errorf(at, "%v; restore the file, or delete it", err)
		return nil
	}
	if !hasKey {
		return pair
	}
	both, err := tls.X509KeyPair(data, key)
	if errKey != nil || err != nil {
		k.Errorf(keyAt, "this cannot be read as the key of %s; supply that key in PEM, without a passphrase", at.File)
		return nil
	}
	k.Warnf(keyAt, "a private key must not be in git; only keelson plugin init reads this one, so move it out of the source tree now")
	pair.key, pair.keyPEM = both.PrivateKey, string(key)
	return pair
}
