package fiaas

import (
	"cmp"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

const (
	secretsPath = "/var/run/secrets/fiaas/"
	configPath  = "/var/run/config/fiaas/"
)

func (a *app) deployment() *yaml.Node {
	surge, unavailable := a.options.maxSurge, a.options.maxUnavailable
	if a.replicas.maximum == 1 && a.replicas.singleton {
		surge, unavailable = 0, 1
	}
	annotations := []map[string]string{a.prometheus}
	for _, source := range a.secrets {
		annotations = append(annotations, source.annotations)
	}
	metadata := a.metadata("pod", a.name, annotations...)
	node.Set(metadata, node.String("active"), "labels", "fiaas/status")
	spec := node.Map(
		"replicas", a.replicas.minimum,
		"revisionHistoryLimit", 5,
		"selector", node.Map("matchLabels", a.selector()),
		"strategy", node.Map("type", "RollingUpdate", "rollingUpdate", node.Map("maxSurge", surge, "maxUnavailable", unavailable)),
		"template", node.Map("metadata", metadata, "spec", a.pod()))
	if a.replicas.autoscaled {
		node.Delete(spec, "replicas") // otherwise each sync would undo the autoscaler's work
	}
	return object("apps/v1", "Deployment", a.metadata("deployment", a.name), "spec", spec)
}

func (a *app) pod() *yaml.Node {
	o := a.options
	serviceAccount := "default"
	mountToken := a.adminAccess
	if o.serviceAccountPerApp {
		serviceAccount = a.name
	}
	if len(a.secrets) > 0 {
		serviceAccount = cmp.Or(o.secretsServiceAccount, serviceAccount)
		mountToken = mountToken || o.secretsNeedToken
	}
	pod := node.Map(
		"serviceAccountName", serviceAccount,
		"automountServiceAccountToken", mountToken,
		"terminationGracePeriodSeconds", 30+o.preStopDelay)
	if o.noServiceLinks {
		node.Set(pod, node.From(false), "enableServiceLinks")
	}
	if len(o.searchDomains) > 0 {
		node.Set(pod, textList(o.searchDomains), "dnsConfig", "searches")
	}
	if o.restricted {
		setUnlessEmpty(pod, "securityContext", node.Map("runAsNonRoot", true, "seccompProfile", node.Map("type", "RuntimeDefault")))
	}
	if o.runAsUser >= 0 {
		node.Set(pod, node.From(o.runAsUser), "securityContext", "runAsUser")
	}
	setUnlessEmpty(pod, "imagePullSecrets", nameList(o.pullSecrets))
	setUnlessEmpty(pod, "initContainers", a.initContainers())
	containers := node.Seq(a.container())
	if a.datadog {
		appendItems(containers, a.datadogContainer())
	}
	setUnlessEmpty(pod, "containers", containers)
	volumes := a.secretVolumes()
	appendItems(volumes, configVolume(a.name), a.emptyDir("tmp"))
	setUnlessEmpty(pod, "volumes", volumes)
	return pod
}

func (a *app) container() *yaml.Node {
	c := node.Map("name", a.name, "image", a.image, "imagePullPolicy", pullPolicy(a.image))
	setUnlessEmpty(c, "command", textList(a.command))
	setUnlessEmpty(c, "args", textList(a.args))
	ports := node.Seq()
	for _, p := range a.ports {
		if a.containerDeclares(p) {
			appendItems(ports, node.Map("name", p.name, "containerPort", p.target, "protocol", "TCP"))
		}
	}
	setUnlessEmpty(c, "ports", ports)
	setUnlessEmpty(c, "env", a.containerEnv())
	sources := node.Seq(node.Map("configMapRef", optionalRef(a.name)))
	if a.secretsInEnv {
		appendItems(sources, node.Map("secretRef", optionalRef(a.name)))
	}
	setUnlessEmpty(c, "envFrom", sources)
	resources := node.Map()
	setUnlessEmpty(resources, "limits", textMap(a.limits))
	setUnlessEmpty(resources, "requests", textMap(a.requests))
	setUnlessEmpty(c, "resources", resources)
	setUnlessEmpty(c, "livenessProbe", a.liveness)
	setUnlessEmpty(c, "readinessProbe", a.readiness)
	if delay := a.options.preStopDelay; delay > 0 {
		setUnlessEmpty(c, "lifecycle", sleepBeforeStop(delay))
	}
	setUnlessEmpty(c, "volumeMounts", node.Seq(
		readOnlyMount(a.name+"-secret", secretsPath), readOnlyMount(a.name+"-config", configPath), writableMount("tmp", "/tmp")))
	return a.withSecurityContext(c)
}

func (a *app) datadogContainer() *yaml.Node {
	o := a.options
	table := merged(o.datadogTags, a.datadogTags, map[string]string{"app": a.name, "k8s_namespace": a.namespace})
	var tags []string
	for _, key := range sortedKeys(table) {
		tags = append(tags, key+":"+table[key])
	}
	c := node.Map(
		"name", "fiaas-datadog-container", "image", o.datadogImage, "imagePullPolicy", pullPolicy(o.datadogImage),
		"env", node.Seq(
			namedValue("DD_TAGS", strings.Join(tags, ",")),
			valueFrom("DD_API_KEY", "secretKeyRef", node.Map("name", "datadog", "key", "apikey")),
			namedValue("NON_LOCAL_TRAFFIC", "false"),
			namedValue("DD_LOGS_STDOUT", "yes"),
			namedValue("DD_EXPVAR_PORT", "42622"),
			namedValue("DD_CMD_PORT", "42623")),
		"resources", node.Map(
			"limits", node.Map("cpu", "400m", "memory", o.datadogMemory),
			"requests", node.Map("cpu", "200m", "memory", o.datadogMemory)))
	if o.datadogSleep {
		setUnlessEmpty(c, "lifecycle", sleepBeforeStop(o.preStopDelay+5))
	}
	return a.withSecurityContext(c)
}

// withSecurityContext adds what the restricted Pod Security Standard asks of each
// container, if the platform has chosen that standard.
func (a *app) withSecurityContext(container *yaml.Node) *yaml.Node {
	if a.options.restricted {
		setUnlessEmpty(container, "securityContext", node.Map("allowPrivilegeEscalation", false, "capabilities", node.Map("drop", node.Seq("ALL"))))
	}
	return container
}

func pullPolicy(image string) string {
	if !strings.Contains(image, ":") || strings.Contains(image, ":latest") {
		return "Always"
	}
	return "IfNotPresent"
}

func sleepBeforeStop(seconds int) *yaml.Node {
	return node.Map("preStop", node.Map("exec", node.Map("command", node.Seq("sleep", strconv.Itoa(seconds)))))
}

func (a *app) emptyDir(name string) *yaml.Node {
	if a.options.memoryEmptyDirs {
		return node.Map("name", name, "emptyDir", node.Map("medium", "Memory"))
	}
	return node.Map("name", name, "emptyDir", node.Map())
}

func configVolume(name string) *yaml.Node {
	return node.Map("name", name+"-config", "configMap", optionalRef(name))
}

func optionalRef(name string) *yaml.Node { return node.Map("name", name, "optional", true) }

func writableMount(volume, path string) *yaml.Node {
	return node.Map("name", volume, "mountPath", path)
}

func readOnlyMount(volume, path string) *yaml.Node {
	return node.Map("name", volume, "mountPath", path, "readOnly", true)
}
