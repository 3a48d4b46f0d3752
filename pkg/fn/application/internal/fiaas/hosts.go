package fiaas

import (
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

// ingressEntry is a host with the paths that it serves. An entry of a fiaas.yml
// may have no host; its paths are then served only on the platform's hosts.
type ingressEntry struct {
	host        string
	paths       []route
	annotations map[string]string
	source      field
}

type route struct {
	path string
	port int // the Service's port, not the container's
}

func (c *config) readIngress(f field, o *Options) {
	if !slices.ContainsFunc(c.ports, func(p port) bool { return p.http }) {
		if len(f.items()) > 0 {
			f.warnf("ingress is ignored, as no port has the protocol http; add one, or remove it")
		}
		return
	}
	for _, item := range f.itemsOrDefault() {
		item.withKeys("host", "paths", "annotations")
		entry := ingressEntry{host: readHost(item.get("host"), o), annotations: item.get("annotations").stringMap(readAnnotation), source: item}
		for _, p := range item.get("paths").itemsOrDefault() {
			p.withKeys("path", "port")
			entry.paths = append(entry.paths, route{readPath(p.get("path")), c.servicePort(p.get("port"))})
		}
		switch {
		case entry.host != "" && len(entry.paths) == 0:
			item.get("paths").errorf("a host needs at least one path; remove paths to serve /")
		case entry.host == "" && len(entry.annotations) > 0:
			item.get("annotations").warnf("an entry with annotations and no host is ignored; add a host, or move them to annotations.ingress")
		case entry.host == "" && len(o.suffixes) == 0 && item.hasEntries():
			item.warnf("an entry with no host is ignored, as the platform has no ingress-suffix; add a host")
		}
		c.ingress = append(c.ingress, entry)
	}
}

// readHost returns the host as the platform rewrites it.
func readHost(f field, o *Options) string {
	written := f.text("")
	if written == "" {
		return ""
	}
	host, what := o.rewriteHost(written), "host"
	if host != written {
		what = "host (host-rewrite-rule made it of " + written + ")"
	}
	f.check(what, host, hostProblems)
	return host
}

func hostProblems(host string) []string {
	if _, err := netip.ParseAddr(host); err == nil {
		return []string{"an Ingress takes a DNS name, not an address"}
	}
	if strings.Contains(host, "*") {
		return validation.IsWildcardDNS1123Subdomain(host)
	}
	return validation.IsDNS1123Subdomain(host)
}

func readPath(f field) string {
	path := f.text("/")
	if !strings.HasPrefix(path, "/") {
		f.errorf("the path %q must start with /", path)
	}
	return path
}

// servicePort returns the Service's port number for the http port that f names.
func (c *config) servicePort(f field) int {
	reference := f.portReference("http")
	var choices []string
	for _, p := range c.ports {
		if !p.http {
			continue
		}
		if reference == p.name || reference == p.service {
			return p.service
		}
		choices = append(choices, p.name, strconv.Itoa(p.service))
	}
	f.errorf("the ingress port %#v is no http port's name or service port; set ingress[].paths[].port to one of: %s", reference, strings.Join(choices, ", "))
	return 0
}

// hosts lists the hosts of the fiaas.yml, then one for each ingress-suffix of the
// platform, and then the hosts that ingress-host-pair adds to those.
func (a *app) hosts() []ingressEntry {
	if len(a.ingress) == 0 {
		return nil
	}
	var hosts []ingressEntry
	var platformPaths []route
	for _, entry := range a.ingress {
		if entry.host != "" {
			hosts = append(hosts, entry)
		}
		if len(entry.annotations) == 0 {
			platformPaths = append(platformPaths, entry.paths...)
		}
	}
	source := a.ingress[0].source
	if len(platformPaths) == 0 && len(a.options.suffixes) > 0 {
		if p := a.portNamed("http"); p != nil && p.http {
			platformPaths = []route{{"/", p.service}}
		} else {
			source.errorf("the platform's hosts have no path to serve; add an ingress entry with paths and no annotations, or name an http port http")
		}
	}
	for _, suffix := range a.options.suffixes {
		hosts = append(hosts, ingressEntry{host: a.name + "." + suffix, paths: platformPaths})
	}
	for _, entry := range slices.Clone(hosts) {
		for _, p := range a.options.hostPairs {
			if p.key == entry.host && !slices.ContainsFunc(hosts, func(e ingressEntry) bool { return e.host == p.value }) {
				hosts = append(hosts, ingressEntry{host: p.value, paths: entry.paths, annotations: entry.annotations})
			}
		}
	}
	return hosts
}
