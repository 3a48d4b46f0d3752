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
	pluginName string
	lifetime   time.Duration
	selected   bool
}

// declarations returns the keypairs that the plugins declare, by name. A keypair
// has one certificate, which gets the DNS names of all its places.
func declarations(uses []use) map[string]*declaration {
	all := map[string]*declaration{}
	for _, u := range uses {
		for _, written := range u.Spec.Cluster.PKI.Keypairs {
			d := declare(u, written)
			if d == nil {
				continue
			}
			switch first := all[d.Name]; {
			case first == nil:
				all[d.Name] = d
			case u.snapshot: // the earlier declaration wins, since a snapshot is older than the files
			case first.agrees(d):
				first.DNSNames = names.SortedUnique(first.DNSNames, d.DNSNames)
				first.selected = first.selected || d.selected
			case first.Origin.Position() == d.Origin.Position() && first.Origin.Field == d.Origin.Field:
				u.Findings.Errorf(written.Origin, "the keypair %s differs between clusters, and has one certificate; give each its own, with {{ .Account }} in the name", d.Name)
			default:
				u.Findings.Errorf(written.Origin, "%s declares the keypair %s differently; rename one", first.Origin.Position(), d.Name)
			}
		}
	}
	for _, d := range slices.Collect(maps.Values(all)) {
		if d.Signer == clusterCA && all[clusterCA] == nil {
			const tenYears = 10 * 365 * 24 * time.Hour
			at := api.Origin{File: plugin.CertificateFile(clusterCA)}
			all[clusterCA] = &declaration{Keypair: plugin.Keypair{Origin: at, Name: clusterCA, Usages: []string{"ca"}}, lifetime: tenYears}
		}
	}
	return all
}

// agrees reports whether one certificate can serve both declarations. Their DNS names
// may differ only if they are the same entry of one plugin, rendered for two places.
func (d *declaration) agrees(other *declaration) bool {
	sameEntry := d.pluginName == other.pluginName && d.Origin.Field == other.Origin.Field
	sameSubject := d.CommonName == other.CommonName && d.Organization == other.Organization
	sameHosts := slices.Equal(d.IPAddresses, other.IPAddresses) && (sameEntry || slices.Equal(d.DNSNames, other.DNSNames))
	return sameSubject && sameHosts && d.Signer == other.Signer && d.lifetime == other.lifetime && slices.Equal(d.Usages, other.Usages)
}

// declare renders and checks a keypair as a plugin writes it. It returns nil after reporting an error.
func declare(u use, written *plugin.Keypair) *declaration {
	at := written.Origin
	var f api.Findings
	i := *u.Instance
	i.Findings = &f
	render := func(at api.Origin, template string) string {
		rendered, _ := i.RenderText(at, template)
		return rendered
	}
	d := &declaration{pluginName: u.Plugin.Name, selected: u.selected, Keypair: plugin.Keypair{
		Origin:       at,
		Name:         render(at.At("name"), written.Name),
		Signer:       render(at.At("signer"), written.Signer),
		Usages:       names.SortedUnique(written.Usages),
		CommonName:   render(at.At("commonName"), written.CommonName),
		Organization: render(at.At("organization"), written.Organization),
	}}
	// A name that ends in -key would put a certificate where a key is expected.
	isName := func(name string) bool { return names.IsLabel(name) && !strings.HasSuffix(name, "-key") }
	if !f.Has(api.Error) && (!isName(d.Name) || d.Signer != "" && !isName(d.Signer)) {
		f.Errorf(at, "name and signer must be at most 63 letters, digits, '-', '_' and '.', and not end in -key")
	}
	for n, template := range written.DNSNames {
		name := render(at.At("dnsNames").Item(n), template)
		if strings.ContainsFunc(name, func(r rune) bool { return r <= ' ' || r >= unicode.MaxASCII }) {
			f.Errorf(at.At("dnsNames").Item(n), "%q is not a DNS name; write it in ASCII, without spaces", name)
		} else if name != "" {
			d.DNSNames = names.SortedUnique(d.DNSNames, []string{name})
		}
	}
	for n, address := range written.IPAddresses {
		ip := net.ParseIP(address)
		if ip == nil {
			f.Errorf(at.At("ipAddresses").Item(n), "%q is not an IP address; a name goes under dnsNames", address)
		}
		d.IPAddresses = names.SortedUnique(d.IPAddresses, []string{ip.String()})
	}
	for n, usage := range written.Usages {
		if !slices.Contains(usages, usage) {
			f.Errorf(at.At("usages").Item(n), "%q is not a usage; %s", usage, names.Suggest(usage, usages))
		}
	}
	var err error
	if d.lifetime, err = time.ParseDuration(written.Duration); err != nil || d.lifetime <= 0 {
		f.Errorf(at.At("duration"), "%q is not a positive duration; write it like 8760h", written.Duration)
	}
	*u.Findings = append(*u.Findings, f...)
	if f.Has(api.Error) {
		return nil
	}
	return d
}

// commonName falls back to the keypair's name where X.509 needs a subject: in a
// certificate that is self-signed, is a CA, or has neither DNS names nor IP addresses.
func (d *declaration) commonName() string {
	if d.Signer == "" || slices.Contains(d.Usages, "ca") || len(d.DNSNames)+len(d.IPAddresses) == 0 {
		return cmp.Or(d.CommonName, d.Name)
	}
	return d.CommonName
}

// signingChain returns a keypair's name, followed by the names of its signers up
// to the root. ok is false if the signers form a cycle.
func signingChain(declared map[string]*declaration, name string) (signers []string, ok bool) {
	for name != "" && !slices.Contains(signers, name) {
		signers = append(signers, name)
		if declared[name] == nil {
			return signers, true
		}
		name = declared[name].Signer
	}
	return signers, name == ""
}
