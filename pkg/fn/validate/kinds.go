package validate

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

type groupKind struct{ group, kind string }

// kindRules are the rules for a kind that Kubernetes enforces in code, and that its schema therefore lacks.
type kindRules struct {
	name  nameForm
	check func(c *checker, spec *yaml.Node) // may be nil
}

const rbac = "rbac.authorization.k8s.io"

var rulesByKind = map[groupKind]kindRules{
	{"", "ConfigMap"}:                          {subdomain, (*checker).checkConfigMap},
	{"", "Endpoints"}:                          {subdomain, nil},
	{"", "LimitRange"}:                         {subdomain, nil},
	{"", "Namespace"}:                          {dnsLabel, nil},
	{"", "PersistentVolume"}:                   {subdomain, nil},
	{"", "PersistentVolumeClaim"}:              {subdomain, (*checker).checkClaim},
	{"", "Pod"}:                                {subdomain, (*checker).checkBarePod},
	{"", "PodTemplate"}:                        {subdomain, (*checker).checkBarePodTemplate},
	{"", "ReplicationController"}:              {subdomain, (*checker).checkReplicationController},
	{"", "ResourceQuota"}:                      {subdomain, nil},
	{"", "Secret"}:                             {subdomain, (*checker).checkSecret},
	{"", "Service"}:                            {dnsLabel, (*checker).checkService},
	{"", "ServiceAccount"}:                     {subdomain, nil},
	{"apps", "DaemonSet"}:                      {subdomain, (*checker).checkWorkload},
	{"apps", "Deployment"}:                     {subdomain, (*checker).checkDeployment},
	{"apps", "ReplicaSet"}:                     {subdomain, (*checker).checkWorkload},
	{"apps", "StatefulSet"}:                    {subdomain, (*checker).checkStatefulSet},
	{"autoscaling", "HorizontalPodAutoscaler"}: {subdomain, (*checker).checkAutoscaler},
	{"batch", "CronJob"}:                       {subdomain, (*checker).checkCronJob},
	{"batch", "Job"}:                           {subdomain, (*checker).checkJob},
	{"networking.k8s.io", "Ingress"}:           {subdomain, (*checker).checkIngress},
	{"networking.k8s.io", "IngressClass"}:      {subdomain, nil},
	{"networking.k8s.io", "NetworkPolicy"}:     {subdomain, (*checker).checkNetworkPolicy},
	{"policy", "PodDisruptionBudget"}:          {pathSegment, (*checker).checkDisruptionBudget},
	{rbac, "ClusterRole"}:                      {pathSegment, (*checker).checkRole},
	{rbac, "ClusterRoleBinding"}:               {pathSegment, (*checker).checkBinding},
	{rbac, "Role"}:                             {pathSegment, (*checker).checkRole},
	{rbac, "RoleBinding"}:                      {pathSegment, (*checker).checkBinding},
	{"scheduling.k8s.io", "PriorityClass"}:     {subdomain, nil},
	{"storage.k8s.io", "StorageClass"}:         {subdomain, nil},
}

// checkRules checks the object's name, metadata and size, and the rules of its kind.
func (c *checker) checkRules() {
	rules, known := rulesByKind[groupKind{c.id.Group, c.id.Kind}]
	if !known {
		// An aggregated API server has its own rule for names, so the stricter form is
		// demanded only of a kind that is known to come from a CRD.
		rules.name = pathSegment
		if !subdomain.accepts(c.id.Name) && c.isCustomResource() {
			rules.name = subdomain
		}
	}
	c.checkObjectName(rules.name)
	c.checkMetadata(node.Get(c.object.Node, "metadata"))
	// Encrypted values cannot be compared, but the rules for Secrets and ConfigMaps need only keys and lengths.
	if rules.check != nil && (!kube.Encrypted(c.object.Node) || c.isSecretOrConfigMap()) {
		rules.check(c, node.Get(c.object.Node, "spec"))
	}
	c.checkStoredSize()
}

func (c *checker) isSecretOrConfigMap() bool {
	return c.id.Is("", "Secret") || c.id.Is("", "ConfigMap")
}

func (c *checker) isCustomResource() bool {
	return strings.HasSuffix(c.id.Group, ".toolkit.fluxcd.io") || slices.ContainsFunc(c.unit.Shared.CRDs, func(crd *yaml.Node) bool {
		return c.id.Is(node.Text(crd, "spec", "group"), node.Text(crd, "spec", "names", "kind"))
	})
}

// kubernetesAtLeast reports whether the cluster runs Kubernetes 1.minor or later.
func (c *checker) kubernetesAtLeast(minor int) bool {
	return kube.MinorVersion(c.settings.KubernetesVersion) >= minor
}

func (c *checker) checkClaim(spec *yaml.Node) {
	c.require(c.object.Node, "spec", "give accessModes and resources.requests.storage")
	if isEmpty(spec) {
		return
	}
	c.require(spec, "accessModes", "write [ReadWriteOnce], for example")
	c.require(spec, "resources", "give the size as requests.storage")
	if resources := node.Get(spec, "resources"); !isEmpty(resources) {
		c.require(resources, "requests", "give the size as storage")
		c.require(node.Get(resources, "requests"), "storage", "give the size")
		c.checkQuantity(node.Get(resources, "requests", "storage"))
	}
}

func (c *checker) checkDisruptionBudget(spec *yaml.Node) {
	c.checkExclusive(spec, "minAvailable", "maxUnavailable")
	c.checkCountOrPercent(node.Get(spec, "minAvailable"))
	c.checkCountOrPercent(node.Get(spec, "maxUnavailable"))
	c.checkSelector(node.Get(spec, "selector"))
}

func (c *checker) checkRole(*yaml.Node) {
	for _, rule := range node.Items(node.Get(c.object.Node, "rules")) {
		c.require(rule, "verbs", "list what is allowed, such as get")
		if isEmpty(node.Get(rule, "nonResourceURLs")) {
			c.require(rule, "apiGroups", `write [""] for the core group`)
			c.require(rule, "resources", "list them, such as pods")
		}
	}
}

func (c *checker) checkBinding(*yaml.Node) {
	forCluster := c.id.Kind == "ClusterRoleBinding"
	if kind := node.Get(c.object.Node, "roleRef", "kind"); forCluster {
		c.checkOneOf(kind, "ClusterRole")
	} else {
		c.checkOneOf(kind, "Role", "ClusterRole")
	}
	c.checkOneOf(node.Get(c.object.Node, "roleRef", "apiGroup"), rbac)
	for _, subject := range node.Items(node.Get(c.object.Node, "subjects")) {
		c.checkOneOf(node.Get(subject, "kind"), "ServiceAccount", "User", "Group")
		if stringAt(subject, "kind") != "ServiceAccount" {
			continue
		}
		c.checkName(node.Get(subject, "name"), subdomain)
		if stringAt(subject, "apiGroup") != "" {
			c.refuse(api.RuleValue, node.Get(subject, "apiGroup"), "a ServiceAccount is of the core group; remove this")
		}
		if forCluster {
			c.require(subject, "namespace", "say where the ServiceAccount is")
		}
	}
}
