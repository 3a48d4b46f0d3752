package fiaas

import (
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// objects returns all the application's objects, in the order in which FIAAS creates them.
func (a *app) objects(hosts []ingressEntry) []*yaml.Node {
	var objects []*yaml.Node
	if a.options.serviceAccountPerApp {
		serviceAccount := object("v1", "ServiceAccount", a.metadata("service_account", a.name))
		setUnlessEmpty(serviceAccount, "imagePullSecrets", nameList(a.options.pullSecrets))
		objects = append(objects, serviceAccount)
		for _, role := range a.options.roles {
			objects = append(objects, a.roleBinding("Role", role))
		}
		for _, role := range a.options.clusterRoles {
			objects = append(objects, a.roleBinding("ClusterRole", role))
		}
	}
	if len(a.ports) > 0 {
		objects = append(objects, a.service())
	}
	objects = append(objects, a.ingresses(hosts)...)
	objects = append(objects, a.deployment())
	if a.replicas.autoscaled {
		objects = append(objects, a.autoscaler())
	}
	if a.replicas.minimum > 1 {
		objects = append(objects, a.disruptionBudget())
	}
	return objects
}

// roleBinding returns a RoleBinding that is named after its role. A roleRef cannot
// be changed, so another role must get another binding.
func (a *app) roleBinding(kind, role string) *yaml.Node {
	const group = "rbac.authorization.k8s.io"
	name := a.name + "-" + strings.ToLower(kind) + "-" + role
	if !names.IsObject(name) {
		digest := "-" + names.Digest(name)
		name = names.Truncate(names.Clean(name), validation.DNS1123SubdomainMaxLength-len(digest)) + digest
	}
	return object(group+"/v1", "RoleBinding", a.metadata("role_binding", name),
		"roleRef", node.Map("apiGroup", group, "kind", kind, "name", role),
		"subjects", node.Seq(node.Map("kind", "ServiceAccount", "name", a.name, "namespace", a.namespace)))
}

func (a *app) service() *yaml.Node {
	ports := node.Seq()
	var tcp []string
	for _, p := range a.ports {
		appendItems(ports, node.Map("name", p.name, "protocol", "TCP", "port", p.service, "targetPort", p.target))
		if !p.http {
			tcp = append(tcp, p.name)
		}
	}
	annotations := map[string]string{}
	if len(tcp) > 0 {
		annotations["fiaas/tcp_port_names"] = strings.Join(tcp, ",")
	}
	return object("v1", "Service", a.metadata("service", a.name, annotations),
		"spec", node.Map("type", a.options.serviceType, "selector", a.selector(), "ports", ports))
}

func (a *app) autoscaler() *yaml.Node {
	target := node.Map("type", "Utilization", "averageUtilization", a.replicas.cpuThreshold)
	return object("autoscaling/v2", "HorizontalPodAutoscaler", a.metadata("horizontal_pod_autoscaler", a.name), "spec", node.Map(
		"scaleTargetRef", node.Map("apiVersion", "apps/v1", "kind", "Deployment", "name", a.name),
		"minReplicas", a.replicas.minimum,
		"maxReplicas", a.replicas.maximum,
		"metrics", node.Seq(node.Map("type", "Resource", "resource", node.Map("name", "cpu", "target", target)))))
}

func (a *app) disruptionBudget() *yaml.Node {
	unavailable := a.options.pdbMaxUnavailable
	if n, ok := unavailable.(int); ok && n >= a.replicas.minimum {
		unavailable = 1 // otherwise the budget would let every pod be evicted
	}
	return object("policy/v1", "PodDisruptionBudget", a.metadata("pod_disruption_budget", a.name), "spec", node.Map(
		"selector", node.Map("matchLabels", a.selector()),
		"maxUnavailable", unavailable,
		"unhealthyPodEvictionPolicy", a.options.pdbEvictionPolicy))
}
