package fiaas

import (
	"cmp"
	"crypto/sha1"
	"encoding/base32"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// issuer is the annotation that tells cert-manager who signs a certificate.
type issuer struct{ key, name string }

// hostGroup is the hosts of one Ingress.
type hostGroup struct {
	issuer      issuer
	annotations map[string]string
	hosts       []ingressEntry
}

// domainOverride looks up each host in turn, and then its parent domains, in
// byDomain. It returns the first value that it finds, or else the fallback.
func domainOverride(byDomain map[string]string, fallback string, hosts ...string) string {
	for _, domain := range hosts {
		for ; domain != ""; _, domain, _ = strings.Cut(domain, ".") {
			if value, ok := byDomain[domain]; ok {
				return value
			}
		}
	}
	return fallback
}

// groupHosts divides the hosts among Ingresses. Hosts with the same issuer share
// an Ingress, and a host with annotations gets its own. The first group is the
// main Ingress, and may be empty.
func (a *app) groupHosts(hosts []ingressEntry) []hostGroup {
	o := a.options
	key := domainOverride(o.issuerTypes, o.issuer.key, o.suffixes...)
	name := cmp.Or(a.issuer, o.issuer.name)
	groups := []hostGroup{{issuer: issuer{key, domainOverride(o.issuerNames, name, o.suffixes...)}}}
	for _, entry := range hosts {
		hostIssuer := issuer{domainOverride(o.issuerTypes, key, entry.host), domainOverride(o.issuerNames, name, entry.host)}
		i := slices.IndexFunc(groups, func(g hostGroup) bool { return g.issuer == hostIssuer && len(g.annotations) == 0 })
		if i < 0 || len(entry.annotations) > 0 {
			i = len(groups)
			groups = append(groups, hostGroup{issuer: hostIssuer, annotations: entry.annotations})
		}
		groups[i].hosts = append(groups[i].hosts, entry)
	}
	return groups
}

func (a *app) ingresses(hosts []ingressEntry) []*yaml.Node {
	public := slices.ContainsFunc(a.ingress, func(e ingressEntry) bool { return e.host != "" && len(e.annotations) == 0 })
	var objects []*yaml.Node
	for i, g := range a.groupHosts(hosts) {
		if len(g.hosts) == 0 {
			continue
		}
		name := a.name
		if i > 0 {
			name += "-" + strconv.Itoa(i)
		}
		generated := map[string]string{"fiaas/expose": strconv.FormatBool(public || len(g.annotations) > 0)}
		spec := node.Map()
		if class := a.options.ingressClass; class != "" && !a.hasClassAnnotation(g) {
			node.Set(spec, node.String(class), "ingressClassName")
		}
		setUnlessEmpty(spec, "rules", listOf(g.hosts, a.rule))
		if a.tls {
			setUnlessEmpty(spec, "tls", a.certificates(name, g.hosts))
			if g.issuer.name == "" {
				generated["kubernetes.io/tls-acme"] = "true"
			} else {
				generated[g.issuer.key] = g.issuer.name
			}
		}
		metadata := a.metadata("ingress", name, g.annotations, generated)
		objects = append(objects, object("networking.k8s.io/v1", "Ingress", metadata, "spec", spec))
	}
	return objects
}

// hasClassAnnotation reports whether the Ingress chooses its class by the older
// annotation. The API server refuses that beside a different ingressClassName.
func (a *app) hasClassAnnotation(g hostGroup) bool {
	return node.Get(a.metadata("ingress", a.name, g.annotations), "annotations", "kubernetes.io/ingress.class") != nil
}

func (a *app) rule(entry ingressEntry) *yaml.Node {
	paths := node.Seq()
	for i, r := range entry.paths {
		if slices.Index(entry.paths, r) == i {
			appendItems(paths, node.Map("path", r.path, "pathType", "ImplementationSpecific",
				"backend", node.Map("service", node.Map("name", a.name, "port", node.Map("number", r.port)))))
		}
	}
	return node.Map("host", entry.host, "http", node.Map("paths", paths))
}

// maxCommonName limits a certificate's first host, which becomes its common name.
const maxCommonName = 63

func (a *app) certificates(ingress string, entries []ingressEntry) *yaml.Node {
	var hosts []string
	if short := a.shortHost(); short != "" && ingress == a.name {
		hosts = append(hosts, short)
	}
	list := node.Seq()
	for _, entry := range entries {
		hosts = append(hosts, entry.host)
		// A wildcard host cannot name a Secret, so only the last entry covers it.
		if a.options.tlsEntryPerHost && len(entry.host) <= maxCommonName && names.IsObject(entry.host) {
			appendItems(list, node.Map("hosts", node.Seq(entry.host), "secretName", entry.host))
		}
	}
	appendItems(list, node.Map("hosts", textList(hosts), "secretName", ingress+"-ingress-tls"))
	return list
}

// shortHost returns a hashed host under the platform's shortest suffix, to serve
// as a certificate's common name. It returns "" if no suffix leaves room.
func (a *app) shortHost() string {
	if len(a.options.suffixes) == 0 {
		return ""
	}
	suffix := slices.MinFunc(a.options.suffixes, func(x, y string) int { return len(x) - len(y) })
	room := maxCommonName - len(".") - len(suffix)
	if room <= 0 {
		return ""
	}
	sum := sha1.Sum([]byte(a.name + a.namespace)) // SHA-1 gives the same host as FIAAS; it protects nothing
	prefix := strings.ToLower(base32.StdEncoding.EncodeToString(sum[:]))
	return prefix[:min(len(prefix), room)] + "." + suffix
}
