package validate

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// pod checks a pod spec. The claims are a StatefulSet's, which become volumes.
func (c *check) pod(pod *yaml.Node, claims []*yaml.Node) {
	if !node.IsMap(pod) || isEmpty(pod) {
		return
	}
	c.require(pod, "containers", "list at least one")
	c.name(node.Get(pod, "serviceAccountName"), subdomain)
	c.labels(node.Get(pod, "nodeSelector"))
	claimed := func(name string) bool {
		return slices.ContainsFunc(claims, func(claim *yaml.Node) bool { return node.Text(claim, "metadata", "name") == name })
	}
	volumes := node.Items(node.Get(pod, "volumes"))
	c.unique(volumes, "name")
	for _, volume := range volumes {
		if !claimed(node.Text(volume, "name")) {
			c.name(node.Get(volume, "name"), dnsLabel)
			c.exclusive(volume, "configMap", "secret", "emptyDir", "persistentVolumeClaim", "hostPath", "projected", "downwardAPI", "nfs", "csi", "ephemeral")
		}
	}
	containers := kube.Containers(pod)
	c.unique(containers, "name")
	for _, container := range containers {
		c.container(container)
		for _, mount := range node.Items(node.Get(container, "volumeMounts")) {
			name := text(mount, "name")
			if name != "" && !c.malformed && !claimed(name) && !slices.ContainsFunc(volumes, func(v *yaml.Node) bool { return node.Text(v, "name") == name }) {
				c.refuse(api.RuleVolume, node.Get(mount, "name"), "the pod has no volume %q; add it to volumes, or use the name of one", name)
			}
		}
	}
}

func (c *check) container(container *yaml.Node) {
	c.require(container, "name", "name the container")
	c.name(node.Get(container, "name"), dnsLabel)
	c.require(container, "image", "say what the container runs")
	c.unique(node.Items(node.Get(container, "volumeMounts")), "mountPath")
	c.resources(node.Get(container, "resources"))

	ports := node.Items(node.Get(container, "ports"))
	c.unique(ports, "name")
	c.uniquePorts(ports, "containerPort")
	for _, port := range ports {
		c.name(node.Get(port, "name"), portName)
		c.portNumber(node.Get(port, "containerPort"), 1)
		c.portNumber(node.Get(port, "hostPort"), 0)
	}

	// kubectl create lets a repeated variable through; server-side apply does not.
	env := node.Items(node.Get(container, "env"))
	c.unique(env, "name")
	for _, variable := range env {
		if from := node.Get(variable, "valueFrom"); !node.IsNull(from) && text(variable, "value") != "" {
			c.exclusive(variable, "value", "valueFrom")
		}
	}
	for _, key := range []string{"livenessProbe", "readinessProbe", "startupProbe"} {
		if probe := node.Get(container, key); node.IsMap(probe) {
			c.probe(key, probe)
		}
	}
}

var probeActions = []string{"httpGet", "tcpSocket", "exec", "grpc"}

func (c *check) probe(key string, probe *yaml.Node) {
	c.exclusive(probe, probeActions...)
	if !c.malformed && !slices.ContainsFunc(probeActions, func(action string) bool { return !node.IsNull(node.Get(probe, action)) }) {
		c.refuse(api.RuleRequired, probe, "this does not say how to probe; add one of %s", strings.Join(probeActions, ", "))
	}
	c.portOrName(node.Get(probe, "httpGet", "port"), 1)
	c.portOrName(node.Get(probe, "tcpSocket", "port"), 1)
	if successes, _ := integer(node.Get(probe, "successThreshold")); successes > 1 && key != "readinessProbe" {
		c.refuse(api.RuleValue, node.Get(probe, "successThreshold"), "only a readinessProbe can have more than 1; remove this")
	}
}

func (c *check) resources(resources *yaml.Node) {
	limits, requests := node.Get(resources, "limits"), node.Get(resources, "requests")
	for key, value := range node.Fields(limits) {
		if node.Get(requests, key.Value) == nil {
			c.quantity(value)
		}
	}
	for key, value := range node.Fields(requests) {
		request, requested := c.quantity(value)
		if limit, limited := c.quantity(node.Get(limits, key.Value)); requested && limited && request.Cmp(limit) > 0 {
			c.refuse(api.RuleResources, value, "%s is above the limit of %s; lower the request, or raise the limit", value.Value, node.Text(limits, key.Value))
		}
	}
}

// quantity checks an amount of a resource, and returns it as the server rounds it.
func (c *check) quantity(n *yaml.Node) (resource.Quantity, bool) {
	if node.IsNull(n) || n.Kind != yaml.ScalarNode {
		return resource.Quantity{}, false
	}
	_, value := node.Scalar(n)
	q, err := resource.ParseQuantity(strings.TrimSpace(value))
	if err != nil || q.Sign() < 0 {
		c.refuse(api.RuleValue, n, "%q is not an amount; write it like 500m, 2, 512Mi or 1G", value)
		return q, false
	}
	q.RoundUp(resource.Milli)
	return q, true
}

// images reports the images whose content can change without a commit.
func (c *check) images(pod *yaml.Node) {
	if c.object.Withheld != "" {
		return // its artifacts may not be filled in yet
	}
	for _, container := range kube.Containers(pod) {
		image := node.Get(container, "image")
		if s := text(image); strings.TrimSpace(s) == "" || strings.Contains(s, "@sha256:") || strings.Contains(s, "@sha512:") {
			continue
		}
		const advice = "%q is not pinned, so what runs can change without a commit; make it an artifact, or add @sha256:DIGEST"
		if required := c.settings.RequirePinnedImages; required != nil && *required {
			c.refuse(api.RuleUnpinnedImage, image, advice, image.Value)
		} else {
			c.warnf(api.RuleUnpinnedImage, pathTo(c.object.Node, image), advice, image.Value)
		}
	}
}
