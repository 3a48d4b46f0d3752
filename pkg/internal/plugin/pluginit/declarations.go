package pluginit

import (
	"cmp"
	"maps"
	"net"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/plugin"
)

// clusterCA is the signer that needs no declaration.
const clusterCA = "ca"

var usages = []string{"ca", "client", "server"}

// declaration is a keypair with its templates rendered. Its lists are sorted sets.
type declaration struct {
	plugin.Keypair
	plugin   string
	lifetime time.Duration
	selected bool
}

// declarations returns the keypairs that the plugins declare, by name. A keypair
// has one certificate, which gets the DNS names of all its places.
func declarations(uses []use) map[string]*declaration {
	all := map[string]*declaration{}
	for _, u := range uses {
		for _, k := range u.Spec.Cluster.PKI.Keypairs {
			d := declare(u, k)
			if d == nil {
				continue
			}
			switch first := all[d.Name]; {
			case first == nil:
				all[d.Name] = d
			case u.snapshot: // the files are newer
			case first.agrees(d):
				first.DNSNames, first.selected = names.Set(first.DNSNames, d.DNSNames), first.selected || d.selected
			case first.Origin.Position() == d.Origin.Position() && first.Origin.Field == d.Origin.Field:
				u.Findings.Errorf(k.Origin, "the keypair %s differs between clusters, and has one certificate; give each its own, with {{ .Account }} in the name", d.Name)
			default:
				u.Findings.Errorf(k.Origin, "%s declares the keypair %s differently; rename one", first.Origin.Position(), d.Name)
			}
		}
	}
	for _, d := range slices.Collect(maps.Values(all)) {
		if d.Signer == clusterCA && all[clusterCA] == nil {
			const tenYears = 10 * 365 * 24 * time.Hour
			all[clusterCA] = &declaration{Keypair: plugin.Keypair{Origin: api.Origin{File: plugin.CertificateFile(clusterCA)}, Name: clusterCA, Usages: []string{"ca"}}, lifetime: tenYears}
		}
	}
	return all
}

func (d *declaration) agrees(other *declaration) bool {
	return d.CommonName == other.CommonName && d.Organization == other.Organization && d.Signer == other.Signer && d.lifetime == other.lifetime &&
		slices.Equal(d.Usages, other.Usages) && slices.Equal(d.IPAddresses, other.IPAddresses) &&
		(d.plugin == other.plugin && d.Origin.Field == other.Origin.Field || slices.Equal(d.DNSNames, other.DNSNames))
}

// declare returns nil after an error.
func declare(u use, k *plugin.Keypair) *declaration {
	i, at := *u.Instance, k.Origin
	var f api.Findings
	i.Findings = &f
	text := func(at api.Origin, template string) string {
		rendered, _ := i.Text(at, template)
		return rendered
	}
	d := &declaration{plugin: u.Plugin.Name, selected: u.selected, Keypair: plugin.Keypair{
		Origin: at, Name: text(at.At("name"), k.Name), Signer: text(at.At("signer"), k.Signer), Usages: names.Set(k.Usages),
		CommonName: text(at.At("commonName"), k.CommonName), Organization: text(at.At("organization"), k.Organization),
	}}
	// A name that ends in -key would put a certificate where a key is expected.
	isName := func(name string) bool { return names.IsLabel(name) && !strings.HasSuffix(name, "-key") }
	if !f.Has(api.Error) && (!isName(d.Name) || d.Signer != "" && !isName(d.Signer)) {
		f.Errorf(at, "name and signer must be at most 63 letters, digits, '-', '_' and '.', and not end in -key")
	}
	for n, template := range k.DNSNames {
		name := text(at.At("dnsNames").Item(n), template)
		if strings.ContainsFunc(name, func(r rune) bool { return r <= ' ' || r >= unicode.MaxASCII }) {
			f.Errorf(at.At("dnsNames").Item(n), "%q is not a DNS name; write it in ASCII, without spaces", name)
		} else if name != "" {
			d.DNSNames = names.Set(d.DNSNames, []string{name})
		}
	}
	for n, address := range k.IPAddresses {
		ip := net.ParseIP(address)
		if ip == nil {
			f.Errorf(at.At("ipAddresses").Item(n), "%q is not an IP address; a name goes under dnsNames", address)
		}
		d.IPAddresses = names.Set(d.IPAddresses, []string{ip.String()})
	}
	for n, usage := range k.Usages {
		if !slices.Contains(usages, usage) {
			f.Errorf(at.At("usages").Item(n), "%q is not a usage; %s", usage, names.Choices(usage, usages))
		}
	}
	var err error
	if d.lifetime, err = time.ParseDuration(k.Duration); err != nil || d.lifetime <= 0 {
		f.Errorf(at.At("duration"), "%q is not a positive duration; write it like 8760h", k.Duration)
	}
	if *u.Findings = append(*u.Findings, f...); f.Has(api.Error) {
		return nil
	}
	return d
}

// commonName is never empty where X.509 needs a subject.
func (d *declaration) commonName() string {
	if d.Signer == "" || slices.Contains(d.Usages, "ca") || len(d.DNSNames)+len(d.IPAddresses) == 0 {
		return cmp.Or(d.CommonName, d.Name)
	}
	return d.CommonName
}

// chain returns a keypair's name and those of its signers, nearest first. ok is
// false if they sign each other.
func chain(declared map[string]*declaration, name string) (signers []string, ok bool) {
	for name != "" && !slices.Contains(signers, name) {
		signers = append(signers, name)
		if declared[name] == nil {
			return signers, true
		}
		name = declared[name].Signer
	}
	return signers, name == ""
}
