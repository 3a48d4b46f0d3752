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

// keypairs reads and makes the keypairs of one run.
type keypairs struct {
	*run
	declared map[string]*declaration
	// known has the keypairs read or made so far. An entry is nil if the keypair is missing or has an error.
	known map[string]*keypair
}

// makeKeypairs ensures that the selected keypairs exist. It includes every keypair with the same
// root as a selected keypair, because a new signer invalidates all that the old signer has signed.
func (r *run) makeKeypairs(declared map[string]*declaration) *keypairs {
	k := &keypairs{run: r, declared: declared, known: map[string]*keypair{}}
	chains := map[string][]string{}
	selectedRoots := map[string]bool{}
	for name, d := range declared {
		signers, ok := signingChain(declared, name)
		if !ok {
			r.Errorf(d.Origin.At("signer"), "the signers of %s form a circle; leave signer out of the one that signs itself", name)
			continue
		}
		chains[name] = signers
		if d.selected {
			selectedRoots[signers[len(signers)-1]] = true
		}
	}
	// A shorter chain comes first, which puts each signer before the keypairs that it signs.
	order := slices.Sorted(maps.Keys(chains))
	slices.SortStableFunc(order, func(a, b string) int { return len(chains[a]) - len(chains[b]) })
	for _, name := range order {
		if signers := chains[name]; selectedRoots[signers[len(signers)-1]] {
			k.known[name] = k.ensure(declared[name])
		}
	}
	return k
}

// ensure returns a declared keypair, which it makes or renews if need be, or nil after an error.
// The keypair's signer must have been ensured first.
func (k *keypairs) ensure(d *declaration) *keypair {
	file := plugin.CertificateFile(d.Name)
	old := k.get(d.Name)
	if old != nil && (old.key != nil || !madeByInit(old.certificate)) {
		if k.Renew {
			k.Notef(api.Origin{File: file}, "this certificate was supplied, and is not renewed; replace it, or delete it and its key to get a new one")
		}
		warnOfExpiry(&k.Findings, file, old.certificate, k.Now)
		return old
	}
	var signer *keypair
	if d.Signer != "" {
		signer = k.get(d.Signer)
		if signer == nil && k.declared[d.Signer] == nil {
			k.Errorf(d.Origin.At("signer"), "no plugin declares the keypair %s; declare it, or supply %s and %s", d.Signer, plugin.CertificateFile(d.Signer), plugin.KeyFile(d.Signer))
		}
		if signer == nil {
			return nil
		}
	}
	if old != nil && !k.Renew && (signer == nil || !signer.fresh) {
		if field := d.differingField(old.certificate, signer); field != "" {
			k.Errorf(d.Origin, "%s does not have the %s declared here; run keelson plugin init --renew", file, field)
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
	k.write(did, file, encodePEM("CERTIFICATE", made.certificate.Raw))
	return made
}

func (k *keypairs) canSign(d *declaration, signer *keypair) bool {
	at := d.Origin.At("signer")
	switch c := signer.certificate; {
	case !c.IsCA:
		k.Errorf(at, "%s is not a CA; give it the usage ca, or choose another signer", d.Signer)
	case signer.key == nil:
		k.Errorf(at, "signing %s takes the key of %s; %s", d.Name, d.Signer, k.missingKeyAdvice(d.Signer))
	case k.Now.After(c.NotAfter):
		k.Errorf(at, "%s expired on %s; replace it", plugin.CertificateFile(d.Signer), c.NotAfter.Format(time.DateOnly))
	default:
		return true
	}
	return false
}

// missingKeyAdvice tells the user what to do about a private key that this run needs and does not have.
func (k *keypairs) missingKeyAdvice(name string) string {
	if pair := k.get(name); pair != nil && madeByInit(pair.certificate) && k.declared[name] != nil {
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

// load reads a keypair's certificate, and its key if the user has supplied one. It returns
// nil if there is no certificate, or after reporting an error.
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
