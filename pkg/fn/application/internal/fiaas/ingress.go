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

// override returns the value for the longest domain of the first host that has one.
func override(byDomain map[string]string, fallback string, hosts ...string) string {
	for _, domain := range hosts {
		for ; domain != ""; _, domain, _ = strings.Cut(domain, ".") {
			if value, ok := byDomain[domain]; ok {
				return value
			}
		}
	}
	return fallback
}

// groups sorts the hosts into Ingresses. The first is the main one, and may be empty.
func (a *app) groups(hosts []ingressEntry) []hostGroup {
	o := a.options
	key, name := override(o.issuerTypes, o.issuer.key, o.suffixes...), cmp.Or(a.issuer, o.issuer.name)
	groups := []hostGroup{{issuer: issuer{key, override(o.issuerNames, name, o.suffixes...)}}}
	for _, entry := range hosts {
		own := issuer{override(o.issuerTypes, key, entry.host), override(o.issuerNames, name, entry.host)}
		i := slices.IndexFunc(groups, func(g hostGroup) bool { return g.issuer == own && len(g.annotations) == 0 })
		if i < 0 || len(entry.annotations) > 0 {
			i, groups = len(groups), append(groups, hostGroup{issuer: own, annotations: entry.annotations})
		}
		groups[i].hosts = append(groups[i].hosts, entry)
	}
	return groups
}

func (a *app) ingresses(hosts []ingressEntry) []*yaml.Node {
	public := slices.ContainsFunc(a.ingress, func(e ingressEntry) bool { return e.host != "" && len(e.annotations) == 0 })
	var objects []*yaml.Node
	for i, g := range a.groups(hosts) {
		if len(g.hosts) == 0 {
			continue
		}
		name := a.name
		if i > 0 {
			name += "-" + strconv.Itoa(i)
		}
		generated := map[string]string{"fiaas/expose": strconv.FormatBool(public || len(g.annotations) > 0)}
		spec := node.Map()
		if class := a.options.ingressClass; class != "" && !a.choosesClass(g) {
			node.Set(spec, node.String(class), "ingressClassName")
		}
		put(spec, "rules", listOf(g.hosts, a.rule))
		if a.tls {
			put(spec, "tls", a.certificates(name, g.hosts))
			if g.issuer.name == "" {
				generated["kubernetes.io/tls-acme"] = "true"
			} else {
				generated[g.issuer.key] = g.issuer.name
			}
		}
		objects = append(objects, object("networking.k8s.io/v1", "Ingress", a.metadata("ingress", name, g.annotations, generated), "spec", spec))
	}
	return objects
}

// choosesClass reports whether the Ingress has the older annotation, which the
// API server refuses beside another ingressClassName.
func (a *app) choosesClass(g hostGroup) bool {
	return node.Get(a.metadata("ingress", a.name, g.annotations), "annotations", "kubernetes.io/ingress.class") != nil
}

func (a *app) rule(entry ingressEntry) *yaml.Node {
	paths := node.Seq()
	for i, r := range entry.paths {
		if slices.Index(entry.paths, r) == i {
			push(paths, node.Map("path", r.path, "pathType", "ImplementationSpecific",
				"backend", node.Map("service", node.Map("name", a.name, "port", node.Map("number", r.port)))))
		}
	}
	return node.Map("host", entry.host, "http", node.Map("paths", paths))
}

// maxCommonName is the longest host that can be a certificate's first.
const maxCommonName = 63

func (a *app) certificates(ingress string, entries []ingressEntry) *yaml.Node {
	var hosts []string
	if short := a.shortHost(); short != "" && ingress == a.name {
		hosts = append(hosts, short)
	}
	list := node.Seq()
	for _, entry := range entries {
		hosts = append(hosts, entry.host)
		// A wildcard cannot name a Secret; the shared entry covers it.
		if a.options.tlsEntryPerHost && len(entry.host) <= maxCommonName && names.IsObject(entry.host) {
			push(list, node.Map("hosts", node.Seq(entry.host), "secretName", entry.host))
		}
	}
	push(list, node.Map("hosts", textList(hosts), "secretName", ingress+"-ingress-tls"))
	return list
}

// shortHost returns a host that fits a common name, or "".
func (a *app) shortHost() string {
	if len(a.options.suffixes) == 0 {
		return ""
	}
	suffix := slices.MinFunc(a.options.suffixes, func(x, y string) int { return len(x) - len(y) })
	room := maxCommonName - len(".") - len(suffix)
	if room <= 0 {
		return ""
	}
	sum := sha1.Sum([]byte(a.name + a.namespace)) // a name that must match FIAAS's, and no secret
	prefix := strings.ToLower(base32.StdEncoding.EncodeToString(sum[:]))
	return prefix[:min(len(prefix), room)] + "." + suffix
}
