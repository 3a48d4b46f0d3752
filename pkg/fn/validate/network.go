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

// checkPortNumber checks the range of a port. Pass 0 as least for a field in which 0 means the default.
func (c *checker) checkPortNumber(n *yaml.Node, least int) {
	if port, ok := intValue(n); ok && (port < least || port > maxPort) {
		c.refuse(api.RulePort, n, "%d is not a port; use 1 to %d", port, maxPort)
	}
}

func (c *checker) checkPortOrName(n *yaml.Node, least int) {
	c.checkPortNumber(n, least)
	if s := stringAt(n); s != "" && strings.Trim(s, "0123456789") == "" {
		c.refuse(api.RulePort, n, "in quotes, %q is taken as a port's name; remove them", s)
	}
	c.checkName(n, portName)
}

func (c *checker) checkUniquePorts(ports []*yaml.Node, key string) {
	protocol := func(port *yaml.Node) string { return cmp.Or(node.Text(port, "protocol"), "TCP") }
	for i, port := range ports {
		number := node.Text(port, key)
		samePort := func(earlier *yaml.Node) bool {
			return node.Text(earlier, key) == number && protocol(earlier) == protocol(port)
		}
		if number != "" && slices.ContainsFunc(ports[:i], samePort) {
			c.refuse(api.RuleDuplicate, node.Get(port, key), "an earlier entry has %s/%s too; change or remove one", number, protocol(port))
		}
	}
}

func (c *checker) checkService(spec *yaml.Node) {
	if !c.kubernetesAtLeast(36) { // From Kubernetes 1.36, a Service's name may start with a digit.
		c.checkObjectName(serviceName)
	}
	c.require(c.object.Node, "spec", "give the ports")
	c.checkLabels(node.Get(spec, "selector"))
	kind := cmp.Or(stringAt(spec, "type"), "ClusterIP")
	headless := stringAt(spec, "clusterIP") == "None" ||
		slices.ContainsFunc(node.Items(node.Get(spec, "clusterIPs")), func(ip *yaml.Node) bool { return ip.Value == "None" })
	switch {
	case kind == "ExternalName":
		c.require(spec, "externalName", "give the host that the Service stands for")
	case !headless && !isEmpty(spec):
		c.require(spec, "ports", "list at least one, or set clusterIP: None")
	case headless && (kind == "NodePort" || kind == "LoadBalancer"):
		c.refuse(api.RuleConflict, node.Get(spec, "type"), "a %s needs a cluster IP; remove the type, or clusterIP: None", kind)
	}
	ports := node.Items(node.Get(spec, "ports"))
	c.checkUnique(ports, "name")
	c.checkUniquePorts(ports, "port")
	for _, port := range ports {
		if len(ports) > 1 {
			c.require(port, "name", "a Service with several ports names each")
		}
		c.checkName(node.Get(port, "name"), dnsLabel)
		c.checkPortNumber(node.Get(port, "port"), 1)
		c.checkPortOrName(node.Get(port, "targetPort"), 0)
		c.checkPortNumber(node.Get(port, "nodePort"), 0)
		if number, _ := intValue(node.Get(port, "nodePort")); number != 0 && kind == "ClusterIP" {
			c.refuse(api.RuleConflict, node.Get(port, "nodePort"), "a ClusterIP Service has no node ports; remove this, or set the type NodePort")
		}
	}
}

func (c *checker) checkIngress(spec *yaml.Node) {
	if node.Text(c.object.Node, "apiVersion") != "networking.k8s.io/v1" {
		return
	}
	if node.IsNull(node.Get(spec, "defaultBackend")) {
		c.require(spec, "rules", "list at least one, or give a defaultBackend")
	}
	c.checkBackend(node.Get(spec, "defaultBackend"))
	for _, rule := range node.Items(node.Get(spec, "rules")) {
		if host := stringAt(rule, "host"); host != "" {
			if _, err := netip.ParseAddr(host); err == nil || !names.IsObject(strings.TrimPrefix(host, "*.")) {
				c.refuse(api.RuleValue, node.Get(rule, "host"), "%q is not a host name; write it in lower case, with no scheme, port or path", host)
			}
		}
		for _, route := range node.Items(node.Get(rule, "http", "paths")) {
			kind, path := stringAt(route, "pathType"), stringAt(route, "path")
			if kind == "Exact" || kind == "Prefix" {
				c.require(route, "path", "write / for all")
			}
			if path != "" && path[0] != '/' {
				c.refuse(api.RuleValue, node.Get(route, "path"), "%q is not a path; start it with /", path)
			}
			c.checkBackend(node.Get(route, "backend"))
		}
	}
}

func (c *checker) checkBackend(backend *yaml.Node) {
	service := node.Get(backend, "service")
	c.checkName(node.Get(service, "name"), dnsLabel)
	c.require(service, "port", "give its number or its name")
	c.checkName(node.Get(service, "port", "name"), portName)
	c.checkPortNumber(node.Get(service, "port", "number"), 0)
}

func (c *checker) checkNetworkPolicy(spec *yaml.Node) { c.checkSelector(node.Get(spec, "podSelector")) }
