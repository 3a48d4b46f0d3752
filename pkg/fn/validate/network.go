package validate

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

const maxPort = 65535

var portName = nameForm{
	func(s string) bool {
		return len(s) <= 15 && names.IsNamespace(s) && !strings.Contains(s, "--") && strings.Trim(s, "-0123456789") != ""
	},
	"use at most 15 lower-case letters, digits and single inner '-', with at least one letter",
}

// portNumber checks a port. least is 0 where that stands for the default.
func (c *check) portNumber(n *yaml.Node, least int) {
	if port, ok := integer(n); ok && (port < least || port > maxPort) {
		c.refuse(api.RulePort, n, "%d is not a port; use 1 to %d", port, maxPort)
	}
}

func (c *check) portOrName(n *yaml.Node, least int) {
	c.portNumber(n, least)
	if s := text(n); s != "" && strings.Trim(s, "0123456789") == "" {
		c.refuse(api.RulePort, n, "in quotes, %q is taken as a port's name; remove them", s)
	}
	c.name(n, portName)
}

func (c *check) uniquePorts(ports []*yaml.Node, key string) {
	protocol := func(port *yaml.Node) string { return cmp.Or(node.Text(port, "protocol"), "TCP") }
	for i, port := range ports {
		number := node.Text(port, key)
		if number != "" && slices.ContainsFunc(ports[:i], func(p *yaml.Node) bool { return node.Text(p, key) == number && protocol(p) == protocol(port) }) {
			c.refuse(api.RuleDuplicate, node.Get(port, key), "an earlier entry has %s/%s too; change or remove one", number, protocol(port))
		}
	}
}

func (c *check) service(spec *yaml.Node) {
	if !c.since(36) { // from which a name may start with a digit
		c.objectName(serviceName)
	}
	c.require(c.object.Node, "spec", "give the ports")
	c.labels(node.Get(spec, "selector"))
	kind := cmp.Or(text(spec, "type"), "ClusterIP")
	headless := text(spec, "clusterIP") == "None" || slices.ContainsFunc(node.Items(node.Get(spec, "clusterIPs")), func(ip *yaml.Node) bool { return ip.Value == "None" })
	switch {
	case kind == "ExternalName":
		c.require(spec, "externalName", "give the host that the Service stands for")
	case !headless && !isEmpty(spec):
		c.require(spec, "ports", "list at least one, or set clusterIP: None")
	case headless && (kind == "NodePort" || kind == "LoadBalancer"):
		c.refuse(api.RuleConflict, node.Get(spec, "type"), "a %s needs a cluster IP; remove the type, or clusterIP: None", kind)
	}
	ports := node.Items(node.Get(spec, "ports"))
	c.unique(ports, "name")
	c.uniquePorts(ports, "port")
	for _, port := range ports {
		if len(ports) > 1 {
			c.require(port, "name", "a Service with several ports names each")
		}
		c.name(node.Get(port, "name"), dnsLabel)
		c.portNumber(node.Get(port, "port"), 1)
		c.portOrName(node.Get(port, "targetPort"), 0)
		c.portNumber(node.Get(port, "nodePort"), 0)
		if number, _ := integer(node.Get(port, "nodePort")); number != 0 && kind == "ClusterIP" {
			c.refuse(api.RuleConflict, node.Get(port, "nodePort"), "a ClusterIP Service has no node ports; remove this, or set the type NodePort")
		}
	}
}

func (c *check) ingress(spec *yaml.Node) {
	if node.Text(c.object.Node, "apiVersion") != "networking.k8s.io/v1" {
		return
	}
	if node.IsNull(node.Get(spec, "defaultBackend")) {
		c.require(spec, "rules", "list at least one, or give a defaultBackend")
	}
	c.backend(node.Get(spec, "defaultBackend"))
	for _, rule := range node.Items(node.Get(spec, "rules")) {
		if host := text(rule, "host"); host != "" {
			if _, err := netip.ParseAddr(host); err == nil || !names.IsObject(strings.TrimPrefix(host, "*.")) {
				c.refuse(api.RuleValue, node.Get(rule, "host"), "%q is not a host name; write it in lower case, with no scheme, port or path", host)
			}
		}
		for _, route := range node.Items(node.Get(rule, "http", "paths")) {
			kind, path := text(route, "pathType"), text(route, "path")
			if kind == "Exact" || kind == "Prefix" {
				c.require(route, "path", "write / for all")
			}
			if path != "" && path[0] != '/' {
				c.refuse(api.RuleValue, node.Get(route, "path"), "%q is not a path; start it with /", path)
			}
			c.backend(node.Get(route, "backend"))
		}
	}
}

func (c *check) backend(backend *yaml.Node) {
	service := node.Get(backend, "service")
	c.name(node.Get(service, "name"), dnsLabel)
	c.require(service, "port", "give its number or its name")
	c.name(node.Get(service, "port", "name"), portName)
	c.portNumber(node.Get(service, "port", "number"), 0)
}

func (c *check) networkPolicy(spec *yaml.Node) { c.selector(node.Get(spec, "podSelector")) }
