package pluginit

import (
	"crypto/x509"
	"time"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/plugin"
	"github.com/keelson-fn/keelson/pkg/krm"
)

const expiryNotice = 30 * 24 * time.Hour

// Expiring warns of the certificates of the units' keypairs and signers that end soon, or have ended.
func Expiring(units []*krm.Unit, now time.Time) api.Findings {
	var findings api.Findings
	seen := map[string]bool{"": true}
	for _, u := range units {
		if u.Has(api.Error) {
			continue
		}
		// What keeps a plugin from rendering is for render to say.
		for _, i := range running(&krm.Unit{Config: u.Config, Lock: u.Lock, Shared: u.Shared}) {
			for _, k := range i.Spec.Cluster.PKI.Keypairs {
				for _, template := range []string{k.Name, k.Signer} {
					name, _ := i.Text(k.Origin, template)
					if seen[name] {
						continue
					}
					seen[name] = true
					file := plugin.CertificateFile(name)
					text, _ := i.ReadFile(file)
					if certificate, err := parseCertificate([]byte(text)); err == nil {
						warnOfExpiry(&findings, file, certificate, now)
					}
				}
			}
		}
	}
	return findings
}

func warnOfExpiry(f *api.Findings, file string, c *x509.Certificate, now time.Time) {
	verb, wayOut := "expires", "run keelson plugin init --renew"
	if now.After(c.NotAfter) {
		verb = "expired"
	}
	if !isOurs(c) {
		wayOut = "supply a new one, and " + wayOut
	}
	if c.NotAfter.Sub(now) <= expiryNotice {
		f.Warnf(api.Origin{File: file}, "this certificate %s on %s; %s", verb, c.NotAfter.UTC().Format(time.DateOnly), wayOut)
	}
}
