package overlay

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// annotationHostname has the names that ExternalDNS points at a Service.
const annotationHostname = "external-dns.alpha.kubernetes.io/hostname"

// hosts returns those that an object routes. "" stands for all.
func hosts(object *yaml.Node) (found []string) {
	spec := node.Get(object, "spec")
	var named []*yaml.Node
	switch id := kube.Identify(object); {
	case id.Kind == "Ingress" && kube.BuiltIn(id.Group):
		for _, rule := range node.Items(node.Get(spec, "rules")) {
			named = append(named, node.Get(rule, "host"))
		}
	case id.Group == "gateway.networking.k8s.io" && strings.HasSuffix(id.Kind, "Route"):
		named = node.Items(node.Get(spec, "hostnames"))
	case id.Is("route.openshift.io", "Route") && node.Text(spec, "host") != "":
		named = append(named, node.Get(spec, "host"))
	case id.Is("networking.istio.io", "VirtualService"):
		named = slices.DeleteFunc(slices.Clone(node.Items(node.Get(spec, "hosts"))), func(n *yaml.Node) bool { return !strings.ContainsAny(n.Value, ".*") })
		if len(named) == 0 {
			return nil // short names are within the namespace
		}
	case id.Is("", "Service") && kube.Annotation(object, annotationHostname) != "":
		return strings.Fields(strings.ReplaceAll(kube.Annotation(object, annotationHostname), ",", " "))
	default:
		return nil
	}
	if len(named) == 0 {
		return []string{""}
	}
	for _, n := range named {
		found = append(found, node.Text(n))
	}
	return found
}

// freeAddresses lets the cluster choose what only one Service can have.
func freeAddresses(spec *yaml.Node) {
	for _, field := range []string{"externalIPs", "loadBalancerIP", "healthCheckNodePort"} {
		node.Delete(spec, field)
	}
	if node.Text(spec, "clusterIP") != "None" && !slices.ContainsFunc(node.Items(node.Get(spec, "clusterIPs")), func(ip *yaml.Node) bool { return ip.Value == "None" }) {
		node.Delete(spec, "clusterIP")
		node.Delete(spec, "clusterIPs")
	}
	for _, port := range node.Items(node.Get(spec, "ports")) {
		node.Delete(port, "nodePort")
	}
}

// dropTwins keeps one of the objects that only their namespaces tell apart: that in
// the base's own, or else the first. An error would let a branch hold up production.
func (p preview) dropTwins() {
	type slot struct {
		place krm.Place
		id    kube.ID
	}
	slotOf := func(o *krm.Object) slot {
		id := kube.Identify(o.Node)
		id.Namespace = ""
		return slot{o.Place, id}
	}
	namespace := func(o *krm.Object) string { return kube.Identify(o.Node).Namespace }
	objects := slices.DeleteFunc(p.moving(), func(o *krm.Object) bool { return o.Withheld != "" })
	kept, dropped := map[slot]*krm.Object{}, map[*krm.Object]bool{}
	for _, o := range objects {
		if kept[slotOf(o)] == nil || namespace(o) == home(p.Environment) {
			kept[slotOf(o)] = o
		}
	}
	for _, o := range objects {
		if twin := kept[slotOf(o)]; namespace(twin) != namespace(o) {
			if dropped[o] = true; content(o.Node) != content(twin.Node) {
				p.Warnf(o.Origin, "previews leave out %s, as they have one namespace, and %s takes that name; rename one of the two", kube.Identify(o.Node), kube.Identify(twin.Node))
			}
		}
	}
	p.Objects = slices.DeleteFunc(p.Objects, func(o *krm.Object) bool { return dropped[o] })
}

// content hashes an object without its namespace.
func content(object *yaml.Node) string {
	object = node.Copy(object)
	node.Delete(object, "metadata", "namespace")
	return node.Hash(object)
}
