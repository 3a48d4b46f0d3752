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
	e := d.config.Exposure
	http := node.Map("name", "http", "port", port, "targetPort", port)
	service := d.object("v1", "Service", d.name(), "spec", node.Map("type", "ClusterIP", "selector", d.selector(), "ports", node.Seq(http)))
	switch asked := e.Ingress != nil || e.NodePort.Port != 0; {
	case asked && !e.Enabled:
		d.Warnf(e.Origin.At("enabled"), "ingress and nodePort have no effect without enabled: true; add it, or remove them")
		return []*yaml.Node{service}
	case e.Enabled && !asked:
		d.Warnf(e.Origin, "this exposes nothing; add ingress or nodePort")
	}
	if number := e.NodePort.Port; number != 0 {
		if at := e.Origin.At("nodePort", "port"); number < 0 || number > 65535 {
			d.Errorf(at, "%d is not a port; choose one from 30000 to 32767", number)
		} else if number < 30000 || number > 32767 {
			d.Warnf(at, "a cluster refuses %d unless its range of node ports was changed; choose one from 30000 to 32767", number)
		}
		setText(service, "NodePort", "spec", "type")
		node.Set(http, node.From(number), "nodePort")
	}
	if e.Ingress == nil {
		return []*yaml.Node{service}
	}
	if d.checkIngress(e.Ingress) && d.issuer != nil {
		d.checkAgreement(e.Ingress)
	}
	return []*yaml.Node{service, d.ingress(e.Ingress)}
}

func (d *dex) ingress(in *ingressSpec) *yaml.Node {
	route, rule, spec := node.Map(), node.Map(), node.Map()
	setText(route, in.Path, "path")
	setText(route, "ImplementationSpecific", "pathType")
	node.Set(route, node.Map("name", d.name(), "port", node.Map("number", port)), "backend", "service")
	setText(rule, in.Host, "host")
	node.Set(rule, node.Seq(route), "http", "paths")
	setText(spec, in.ClassName, "ingressClassName")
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

// checkIngress reports whether Kubernetes accepts its fields.
func (d *dex) checkIngress(in *ingressSpec) bool {
	before := len(d.Findings)
	if in.Host != "" && (!names.IsObject(strings.TrimPrefix(in.Host, "*.")) || net.ParseIP(in.Host) != nil) {
		d.Errorf(in.Origin.At("host"), "%q cannot be the host of an Ingress; write a DNS name in lower case, with no scheme or port", in.Host)
	}
	if in.Path != "" && in.Path[0] != '/' {
		d.Errorf(in.Origin.At("path"), "a path starts with a slash; write /%s", in.Path)
	}
	for _, field := range [][2]string{{"tlsSecretName", in.TLSSecretName}, {"ingressClassName", in.ClassName}} {
		if field[1] != "" && !names.IsObject(field[1]) {
			d.Errorf(in.Origin.At(field[0]), "%q cannot name an object; use lower-case letters, digits, '-' and '.'", field[1])
		}
	}
	return len(d.Findings) == before
}

// checkAgreement refuses an Ingress by which the issuer's URLs do not reach Dex.
func (d *dex) checkAgreement(in *ingressSpec) {
	issuer, host := d.identity.IssuerURL, strings.ToLower(d.issuer.Hostname())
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
	// The reverse is fine: a load balancer in front may end TLS.
	if in.TLSSecretName != "" && d.issuer.Scheme == "http" {
		d.Errorf(in.Origin.At("tlsSecretName"), "the issuer %s disagrees with the Ingress, which has TLS; start the issuer with https", issuer)
	}
}
