package overlay

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// annotationHostname lists the DNS names that ExternalDNS points at a Service.
const annotationHostname = "external-dns.alpha.kubernetes.io/hostname"

// routedHosts returns the hosts whose traffic an object takes. "" stands for any host.
func routedHosts(object *yaml.Node) (found []string) {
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
		// A short name refers to a Service of the same namespace, so it cannot clash.
		isShort := func(host *yaml.Node) bool { return !strings.ContainsAny(host.Value, ".*") }
		named = slices.DeleteFunc(slices.Clone(node.Items(node.Get(spec, "hosts"))), isShort)
		if len(named) == 0 {
			return nil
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

// dropFixedAddresses removes the IP addresses and node ports from a Service's spec,
// since only one Service can have each. A headless Service stays headless.
func dropFixedAddresses(spec *yaml.Node) {
	for _, field := range []string{"externalIPs", "loadBalancerIP", "healthCheckNodePort"} {
		node.Delete(spec, field)
	}
	headless := node.Text(spec, "clusterIP") == "None" ||
		slices.ContainsFunc(node.Items(node.Get(spec, "clusterIPs")), func(ip *yaml.Node) bool { return ip.Value == "None" })
	if !headless {
		node.Delete(spec, "clusterIP")
		node.Delete(spec, "clusterIPs")
	}
	for _, port := range node.Items(node.Get(spec, "ports")) {
		node.Delete(port, "nodePort")
	}
}

// dropNameClashes handles objects that only their namespaces tell apart, and that
// would clash in the preview's one namespace. It keeps the object from the base's
// namespace, or else the first. An error would let a branch hold up production.
func (p preview) dropNameClashes() {
	type clashKey struct {
		place krm.Place
		id    kube.ID
	}
	keyOf := func(o *krm.Object) clashKey {
		id := kube.Identify(o.Node)
		id.Namespace = ""
		return clashKey{o.Place, id}
	}
	namespace := func(o *krm.Object) string { return kube.Identify(o.Node).Namespace }
	objects := slices.DeleteFunc(p.objectsToMove(), func(o *krm.Object) bool { return o.Withheld != "" })
	kept := map[clashKey]*krm.Object{}
	dropped := map[*krm.Object]bool{}
	for _, o := range objects {
		if kept[keyOf(o)] == nil || namespace(o) == baseNamespace(p.Environment) {
			kept[keyOf(o)] = o
		}
	}
	for _, o := range objects {
		if winner := kept[keyOf(o)]; namespace(winner) != namespace(o) {
			dropped[o] = true
			if hashWithoutNamespace(o.Node) != hashWithoutNamespace(winner.Node) {
				p.Warnf(o.Origin, "previews leave out %s, as they have one namespace, and %s takes that name; rename one of the two", kube.Identify(o.Node), kube.Identify(winner.Node))
			}
		}
	}
	p.Objects = slices.DeleteFunc(p.Objects, func(o *krm.Object) bool { return dropped[o] })
}

func hashWithoutNamespace(object *yaml.Node) string {
	object = node.Copy(object)
	node.Delete(object, "metadata", "namespace")
	return node.Hash(object)
}
