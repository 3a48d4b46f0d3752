package identity

import (
	"maps"
	"net"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// expose returns the Service, and the Ingress if there is one.
func (d *dex) expose() []*yaml.Node {
	exposure := d.config.Exposure
	httpPort := node.Map("name", "http", "port", dexPort, "targetPort", dexPort)
	service := d.object("v1", "Service", d.name(), "spec", node.Map("type", "ClusterIP", "selector", d.selector(), "ports", node.Seq(httpPort)))
	switch configured := exposure.Ingress != nil || exposure.NodePort.Port != 0; {
	case configured && !exposure.Enabled:
		d.Warnf(exposure.Origin.At("enabled"), "ingress and nodePort have no effect without enabled: true; add it, or remove them")
		return []*yaml.Node{service}
	case exposure.Enabled && !configured:
		d.Warnf(exposure.Origin, "this exposes nothing; add ingress or nodePort")
	}
	if number := exposure.NodePort.Port; number != 0 {
		if at := exposure.Origin.At("nodePort", "port"); number < 0 || number > 65535 {
			d.Errorf(at, "%d is not a port; choose one from 30000 to 32767", number)
		} else if number < 30000 || number > 32767 {
			d.Warnf(at, "a cluster refuses %d unless its range of node ports was changed; choose one from 30000 to 32767", number)
		}
		setUnlessEmpty(service, "NodePort", "spec", "type")
		node.Set(httpPort, node.From(number), "nodePort")
	}
	if exposure.Ingress == nil {
		return []*yaml.Node{service}
	}
	if d.checkIngress(exposure.Ingress) && d.issuer != nil {
		d.checkIngressMatchesIssuer(exposure.Ingress)
	}
	return []*yaml.Node{service, d.ingress(exposure.Ingress)}
}

func (d *dex) ingress(in *ingressSpec) *yaml.Node {
	route, rule, spec := node.Map(), node.Map(), node.Map()
	setUnlessEmpty(route, in.Path, "path")
	setUnlessEmpty(route, "ImplementationSpecific", "pathType")
	node.Set(route, node.Map("name", d.name(), "port", node.Map("number", dexPort)), "backend", "service")
	setUnlessEmpty(rule, in.Host, "host")
	node.Set(rule, node.Seq(route), "http", "paths")
	setUnlessEmpty(spec, in.ClassName, "ingressClassName")
	node.Set(spec, node.Seq(rule), "rules")
	if in.TLSSecretName != "" {
		tls := node.Map("secretName", in.TLSSecretName)
		if in.Host != "" {
			node.Set(tls, node.Seq(in.Host), "hosts")
		}
		node.Set(spec, node.Seq(tls), "tls")
	}
	ingress := d.object("networking.k8s.io/v1", "Ingress", d.name(), "spec", spec)
	kube.SetAnnotation(ingress, "nginx.ingress.kubernetes.io/proxy-body-size", "100m")
	for _, key := range slices.Sorted(maps.Keys(in.Annotations)) {
		kube.SetAnnotation(ingress, key, in.Annotations[key])
	}
	return ingress
}

// checkIngress reports the fields that Kubernetes would refuse, and returns true if there are none.
func (d *dex) checkIngress(in *ingressSpec) bool {
	before := len(d.Findings)
	if in.Host != "" && (!names.IsObject(strings.TrimPrefix(in.Host, "*.")) || net.ParseIP(in.Host) != nil) {
		d.Errorf(in.Origin.At("host"), "%q cannot be the host of an Ingress; write a DNS name in lower case, with no scheme or port", in.Host)
	}
	if in.Path != "" && in.Path[0] != '/' {
		d.Errorf(in.Origin.At("path"), "a path starts with a slash; write /%s", in.Path)
	}
	for _, field := range []struct{ name, value string }{{"tlsSecretName", in.TLSSecretName}, {"ingressClassName", in.ClassName}} {
		if field.value != "" && !names.IsObject(field.value) {
			d.Errorf(in.Origin.At(field.name), "%q cannot name an object; use lower-case letters, digits, '-' and '.'", field.value)
		}
	}
	return len(d.Findings) == before
}

// checkIngressMatchesIssuer refuses an Ingress through which the issuer's URLs would not reach Dex.
func (d *dex) checkIngressMatchesIssuer(in *ingressSpec) {
	issuer := d.identity.IssuerURL
	host := strings.ToLower(d.issuer.Hostname())
	if _, domain, _ := strings.Cut(host, "."); in.Host != "" && in.Host != host && in.Host != "*."+domain {
		d.Errorf(in.Origin.At("host"), "the issuer %s disagrees with the Ingress, whose host is %s; give both the same host", issuer, in.Host)
	}
	// Some controllers take a pattern, such as /dex/* or /dex(/|$)(.*).
	prefix := in.Path
	if i := strings.IndexAny(prefix, "(*"); i >= 0 {
		prefix = strings.TrimSuffix(prefix[:i], ".")
	}
	if !strings.HasPrefix(d.issuer.Path+"/", strings.TrimSuffix(prefix, "/")+"/") {
		d.Errorf(in.Origin.At("path"), "the issuer %s disagrees with the Ingress, whose path is %s; Dex serves only below the issuer's path, so give both the same one", issuer, in.Path)
	}
	// An https issuer without TLS on the Ingress is fine: a load balancer in front may terminate TLS.
	if in.TLSSecretName != "" && d.issuer.Scheme == "http" {
		d.Errorf(in.Origin.At("tlsSecretName"), "the issuer %s disagrees with the Ingress, which has TLS; start the issuer with https", issuer)
	}
}
