package pluginit

import (
	"crypto/x509"
	"time"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/plugin"
	"github.com/keelson-fn/keelson/pkg/krm"
)

const expiryNotice = 30 * 24 * time.Hour

// ExpiryWarnings warns of each certificate that expires soon or has expired, among the keypairs and signers of the units' plugins.
func ExpiryWarnings(units []*krm.Unit, now time.Time) api.Findings {
	var findings api.Findings
	seen := map[string]bool{"": true} // "" is the signer of a self-signed keypair
	for _, u := range units {
		if u.Has(api.Error) {
			continue
		}
		// The new unit discards the plugins' findings, which a render reports.
		for _, i := range running(&krm.Unit{Config: u.Config, Lock: u.Lock, Shared: u.Shared}) {
			for _, declared := range i.Spec.Cluster.PKI.Keypairs {
				for _, template := range []string{declared.Name, declared.Signer} {
					name, _ := i.RenderText(declared.Origin, template)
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
	verb := "expires"
	if now.After(c.NotAfter) {
		verb = "expired"
	}
	advice := "run keelson plugin init --renew"
	if !madeByInit(c) {
		advice = "supply a new one, and " + advice
	}
	if c.NotAfter.Sub(now) <= expiryNotice {
		f.Warnf(api.Origin{File: file}, "this certificate %s on %s; %s", verb, c.NotAfter.UTC().Format(time.DateOnly), advice)
	}
}
