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

// kindRules are what Kubernetes checks in code, and so no schema tells.
type kindRules struct {
	name  nameForm
	check func(c *check, spec *yaml.Node) // may be nil
}

const rbac = "rbac.authorization.k8s.io"

var kinds = map[groupKind]kindRules{
	{"", "ConfigMap"}:                          {subdomain, (*check).configMap},
	{"", "Endpoints"}:                          {subdomain, nil},
	{"", "LimitRange"}:                         {subdomain, nil},
	{"", "Namespace"}:                          {dnsLabel, nil},
	{"", "PersistentVolume"}:                   {subdomain, nil},
	{"", "PersistentVolumeClaim"}:              {subdomain, (*check).claim},
	{"", "Pod"}:                                {subdomain, (*check).barePod},
	{"", "PodTemplate"}:                        {subdomain, (*check).barePodTemplate},
	{"", "ReplicationController"}:              {subdomain, (*check).replicationController},
	{"", "ResourceQuota"}:                      {subdomain, nil},
	{"", "Secret"}:                             {subdomain, (*check).secret},
	{"", "Service"}:                            {dnsLabel, (*check).service},
	{"", "ServiceAccount"}:                     {subdomain, nil},
	{"apps", "DaemonSet"}:                      {subdomain, (*check).workload},
	{"apps", "Deployment"}:                     {subdomain, (*check).deployment},
	{"apps", "ReplicaSet"}:                     {subdomain, (*check).workload},
	{"apps", "StatefulSet"}:                    {subdomain, (*check).statefulSet},
	{"autoscaling", "HorizontalPodAutoscaler"}: {subdomain, (*check).autoscaler},
	{"batch", "CronJob"}:                       {subdomain, (*check).cronJob},
	{"batch", "Job"}:                           {subdomain, (*check).job},
	{"networking.k8s.io", "Ingress"}:           {subdomain, (*check).ingress},
	{"networking.k8s.io", "IngressClass"}:      {subdomain, nil},
	{"networking.k8s.io", "NetworkPolicy"}:     {subdomain, (*check).networkPolicy},
	{"policy", "PodDisruptionBudget"}:          {pathSegment, (*check).disruptionBudget},
	{rbac, "ClusterRole"}:                      {pathSegment, (*check).role},
	{rbac, "ClusterRoleBinding"}:               {pathSegment, (*check).binding},
	{rbac, "Role"}:                             {pathSegment, (*check).role},
	{rbac, "RoleBinding"}:                      {pathSegment, (*check).binding},
	{"scheduling.k8s.io", "PriorityClass"}:     {subdomain, nil},
	{"storage.k8s.io", "StorageClass"}:         {subdomain, nil},
}

// rules runs all checks but those of the schema and the API version.
func (c *check) rules() {
	rules, known := kinds[groupKind{c.id.Group, c.id.Kind}]
	if !known {
		// An aggregated API server has its own rule for names, so a kind must be known to be a CRD's.
		if rules.name = pathSegment; !subdomain.accepts(c.id.Name) && c.isCustomResource() {
			rules.name = subdomain
		}
	}
	c.objectName(rules.name)
	c.metadata(node.Get(c.object.Node, "metadata"))
	// Encrypted values cannot be compared, but a Secret's keys and lengths can be read.
	if rules.check != nil && (!kube.Encrypted(c.object.Node) || c.id.Group == "" && (c.id.Kind == "Secret" || c.id.Kind == "ConfigMap")) {
		rules.check(c, node.Get(c.object.Node, "spec"))
	}
	c.storedSize()
}

func (c *check) isCustomResource() bool {
	return strings.HasSuffix(c.id.Group, ".toolkit.fluxcd.io") || slices.ContainsFunc(c.unit.Shared.CRDs, func(crd *yaml.Node) bool {
		return c.id.Is(node.Text(crd, "spec", "group"), node.Text(crd, "spec", "names", "kind"))
	})
}

// since reports whether the cluster is of Kubernetes 1.minor or later.
func (c *check) since(minor int) bool { return kube.Minor(c.settings.KubernetesVersion) >= minor }

func (c *check) claim(spec *yaml.Node) {
	c.require(c.object.Node, "spec", "give accessModes and resources.requests.storage")
	if isEmpty(spec) {
		return
	}
	c.require(spec, "accessModes", "write [ReadWriteOnce], for example")
	c.require(spec, "resources", "give the size as requests.storage")
	if resources := node.Get(spec, "resources"); !isEmpty(resources) {
		c.require(resources, "requests", "give the size as storage")
		c.require(node.Get(resources, "requests"), "storage", "give the size")
		c.quantity(node.Get(resources, "requests", "storage"))
	}
}

func (c *check) disruptionBudget(spec *yaml.Node) {
	c.exclusive(spec, "minAvailable", "maxUnavailable")
	c.countOrPercent(node.Get(spec, "minAvailable"))
	c.countOrPercent(node.Get(spec, "maxUnavailable"))
	c.selector(node.Get(spec, "selector"))
}

func (c *check) role(*yaml.Node) {
	for _, rule := range node.Items(node.Get(c.object.Node, "rules")) {
		c.require(rule, "verbs", "list what is allowed, such as get")
		if isEmpty(node.Get(rule, "nonResourceURLs")) {
			c.require(rule, "apiGroups", `write [""] for the core group`)
			c.require(rule, "resources", "list them, such as pods")
		}
	}
}

func (c *check) binding(*yaml.Node) {
	forCluster := c.id.Kind == "ClusterRoleBinding"
	if kind := node.Get(c.object.Node, "roleRef", "kind"); forCluster {
		c.oneOf(kind, "ClusterRole")
	} else {
		c.oneOf(kind, "Role", "ClusterRole")
	}
	c.oneOf(node.Get(c.object.Node, "roleRef", "apiGroup"), rbac)
	for _, subject := range node.Items(node.Get(c.object.Node, "subjects")) {
		c.oneOf(node.Get(subject, "kind"), "ServiceAccount", "User", "Group")
		if text(subject, "kind") != "ServiceAccount" {
			continue
		}
		c.name(node.Get(subject, "name"), subdomain)
		if text(subject, "apiGroup") != "" {
			c.refuse(api.RuleValue, node.Get(subject, "apiGroup"), "a ServiceAccount is of the core group; remove this")
		}
		if forCluster {
			c.require(subject, "namespace", "say where the ServiceAccount is")
		}
	}
}
