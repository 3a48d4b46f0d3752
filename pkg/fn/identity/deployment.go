package identity

import (
	"path"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// dexUser is the image's own. It declares it by name, which runAsNonRoot cannot check.
const dexUser = 1001

func (d *dex) selector() *yaml.Node { return node.Map("app", d.name()) }

// deployment takes a nil theme for none.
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
	apart := node.Map("weight", 2, "podAffinityTerm", node.Map(
		"labelSelector", node.Map("matchExpressions", node.Seq(node.Map("key", "app", "operator", "In", "values", node.Seq(d.name())))),
		"topologyKey", "kubernetes.io/hostname"))
	pod := node.Map(
		"affinity", node.Map("podAntiAffinity", node.Map("preferredDuringSchedulingIgnoredDuringExecution", node.Seq(apart))),
		"securityContext", security,
		"containers", node.Seq(d.container(mounts)),
		"volumes", list(volumes))
	if d.config.Storage.Postgres == nil {
		setText(pod, d.name(), "serviceAccountName")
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
	for _, v := range [][2]string{{"HTTPS_PROXY", proxy.HTTPSProxy}, {"HTTP_PROXY", proxy.HTTPProxy}, {"NO_PROXY", proxy.NoProxy}} {
		if !d.hasVariable(v[0]) {
			d.setVariable(v[0], v[1])
		}
	}
	health := func() *yaml.Node {
		return node.Map("path", path.Join("/", d.issuer.EscapedPath(), "healthz"), "port", port)
	}
	container := node.Map(
		"name", "dex",
		// overlay mirrors only artifacts, and only in an environment.
		"image", d.account.Mirror.Image(d.image),
		"imagePullPolicy", "IfNotPresent",
		"command", node.Seq("/usr/local/bin/dex", "serve", path.Join(configFolder, configFile)),
		"ports", node.Seq(node.Map("name", "http", "containerPort", port)),
		"env", list(d.env),
		"volumeMounts", list(mounts),
		"resources", node.Map("requests", node.Map("cpu", "100m", "memory", "50Mi")),
		"livenessProbe", node.Map("httpGet", health()),
		"readinessProbe", node.Map("httpGet", health(), "initialDelaySeconds", 5, "timeoutSeconds", 1),
		"securityContext", node.Map(
			"runAsNonRoot", true, "allowPrivilegeEscalation", false,
			"capabilities", node.Map("drop", node.Seq("ALL")), "seccompProfile", node.Map("type", "RuntimeDefault")))
	if len(d.envFrom) > 0 {
		node.Set(container, list(d.envFrom), "envFrom")
	}
	return container
}
