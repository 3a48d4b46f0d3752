package identity

import (
	"path"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// dexUser is the ID of the image's user. The image declares its user by name,
// which runAsNonRoot cannot check.
const dexUser = 1001

func (d *dex) selector() *yaml.Node { return node.Map("app", d.name()) }

// deployment returns Dex's Deployment. theme is the theme's ConfigMap, or nil.
func (d *dex) deployment(configuration string, theme *yaml.Node) *yaml.Node {
	volumes := []*yaml.Node{node.Map("name", "config", "secret", node.Map("secretName", d.name()))}
	mounts := []*yaml.Node{node.Map("name", "config", "mountPath", configFolder)}
	if theme != nil {
		volumes = append(volumes, node.Map("name", "theme", "configMap", node.Map("name", kube.Identify(theme).Name)))
		mounts = append(mounts, node.Map("name", "theme", "mountPath", path.Join(webFolder, "themes", themeName)))
	}
	security := node.Map()
	if !d.account.IsOpenShift() {
		security = node.Map("runAsUser", dexUser)
	}
	preferOtherNode := node.Map("weight", 2, "podAffinityTerm", node.Map(
		"labelSelector", node.Map("matchExpressions", node.Seq(node.Map("key", "app", "operator", "In", "values", node.Seq(d.name())))),
		"topologyKey", "kubernetes.io/hostname"))
	pod := node.Map(
		"affinity", node.Map("podAntiAffinity", node.Map("preferredDuringSchedulingIgnoredDuringExecution", node.Seq(preferOtherNode))),
		"securityContext", security,
		"containers", node.Seq(d.container(mounts)),
		"volumes", listOf(volumes))
	if d.config.Storage.Postgres == nil {
		setUnlessEmpty(pod, d.name(), "serviceAccountName")
	}
	kube.AddPullSecret(pod, d.account.Mirror.PullSecret)
	annotations := node.Map("kots.io/dex-secret-checksum", d.checksum(configuration, theme, pod))
	return d.object("apps/v1", "Deployment", d.name(), "spec", node.Map(
		"replicas", 2,
		"selector", node.Map("matchLabels", d.selector()),
		"template", node.Map("metadata", node.Map("labels", d.selector(), "annotations", annotations), "spec", pod)))
}

func (d *dex) container(mounts []*yaml.Node) *yaml.Node {
	proxy := d.account.Proxy
	for _, variable := range []struct{ name, value string }{
		{"HTTPS_PROXY", proxy.HTTPSProxy}, {"HTTP_PROXY", proxy.HTTPProxy}, {"NO_PROXY", proxy.NoProxy},
	} {
		if !d.hasVariable(variable.name) {
			d.setVariable(variable.name, variable.value)
		}
	}
	health := func() *yaml.Node {
		return node.Map("path", path.Join("/", d.issuer.EscapedPath(), "healthz"), "port", dexPort)
	}
	container := node.Map(
		"name", "dex",
		// The mirror is applied here, because overlay mirrors only the images of
		// artifacts, and only within an environment.
		"image", d.account.Mirror.Image(d.image),
		"imagePullPolicy", "IfNotPresent",
		"command", node.Seq("/usr/local/bin/dex", "serve", path.Join(configFolder, configFile)),
		"ports", node.Seq(node.Map("name", "http", "containerPort", dexPort)),
		"env", listOf(d.env),
		"volumeMounts", listOf(mounts),
		"resources", node.Map("requests", node.Map("cpu", "100m", "memory", "50Mi")),
		"livenessProbe", node.Map("httpGet", health()),
		"readinessProbe", node.Map("httpGet", health(), "initialDelaySeconds", 5, "timeoutSeconds", 1),
		"securityContext", node.Map(
			"runAsNonRoot", true, "allowPrivilegeEscalation", false,
			"capabilities", node.Map("drop", node.Seq("ALL")), "seccompProfile", node.Map("type", "RuntimeDefault")))
	if len(d.envFrom) > 0 {
		node.Set(container, listOf(d.envFrom), "envFrom")
	}
	return container
}
