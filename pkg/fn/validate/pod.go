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

// checkPod checks a pod spec. The claims are a StatefulSet's volumeClaimTemplates, which the pod gets as volumes too.
func (c *checker) checkPod(pod *yaml.Node, claims []*yaml.Node) {
	if !node.IsMap(pod) || isEmpty(pod) {
		return
	}
	c.require(pod, "containers", "list at least one")
	c.checkName(node.Get(pod, "serviceAccountName"), subdomain)
	c.checkLabels(node.Get(pod, "nodeSelector"))
	claimed := func(name string) bool {
		return slices.ContainsFunc(claims, func(claim *yaml.Node) bool { return node.Text(claim, "metadata", "name") == name })
	}
	volumes := node.Items(node.Get(pod, "volumes"))
	c.checkUnique(volumes, "name")
	for _, volume := range volumes {
		if !claimed(node.Text(volume, "name")) {
			c.checkName(node.Get(volume, "name"), dnsLabel)
			c.checkExclusive(volume, "configMap", "secret", "emptyDir", "persistentVolumeClaim", "hostPath", "projected", "downwardAPI", "nfs", "csi", "ephemeral")
		}
	}
	containers := kube.Containers(pod)
	c.checkUnique(containers, "name")
	for _, container := range containers {
		c.checkContainer(container)
		for _, mount := range node.Items(node.Get(container, "volumeMounts")) {
			name := stringAt(mount, "name")
			hasName := func(volume *yaml.Node) bool { return node.Text(volume, "name") == name }
			if name != "" && !c.malformed && !claimed(name) && !slices.ContainsFunc(volumes, hasName) {
				c.refuse(api.RuleVolume, node.Get(mount, "name"), "the pod has no volume %q; add it to volumes, or use the name of one", name)
			}
		}
	}
}

func (c *checker) checkContainer(container *yaml.Node) {
	c.require(container, "name", "name the container")
	c.checkName(node.Get(container, "name"), dnsLabel)
	c.require(container, "image", "say what the container runs")
	c.checkUnique(node.Items(node.Get(container, "volumeMounts")), "mountPath")
	c.checkResources(node.Get(container, "resources"))

	ports := node.Items(node.Get(container, "ports"))
	c.checkUnique(ports, "name")
	c.checkUniquePorts(ports, "containerPort")
	for _, port := range ports {
		c.checkName(node.Get(port, "name"), portName)
		c.checkPortNumber(node.Get(port, "containerPort"), 1)
		c.checkPortNumber(node.Get(port, "hostPort"), 0)
	}

	// kubectl create lets a repeated variable through; server-side apply does not.
	env := node.Items(node.Get(container, "env"))
	c.checkUnique(env, "name")
	for _, variable := range env {
		if from := node.Get(variable, "valueFrom"); !node.IsNull(from) && stringAt(variable, "value") != "" {
			c.checkExclusive(variable, "value", "valueFrom")
		}
	}
	for _, key := range []string{"livenessProbe", "readinessProbe", "startupProbe"} {
		if probe := node.Get(container, key); node.IsMap(probe) {
			c.checkProbe(key, probe)
		}
	}
}

var probeActions = []string{"httpGet", "tcpSocket", "exec", "grpc"}

func (c *checker) checkProbe(key string, probe *yaml.Node) {
	c.checkExclusive(probe, probeActions...)
	if !c.malformed && !slices.ContainsFunc(probeActions, func(action string) bool { return !node.IsNull(node.Get(probe, action)) }) {
		c.refuse(api.RuleRequired, probe, "this does not say how to probe; add one of %s", strings.Join(probeActions, ", "))
	}
	c.checkPortOrName(node.Get(probe, "httpGet", "port"), 1)
	c.checkPortOrName(node.Get(probe, "tcpSocket", "port"), 1)
	if successes, _ := intValue(node.Get(probe, "successThreshold")); successes > 1 && key != "readinessProbe" {
		c.refuse(api.RuleValue, node.Get(probe, "successThreshold"), "only a readinessProbe can have more than 1; remove this")
	}
}

func (c *checker) checkResources(resources *yaml.Node) {
	limits, requests := node.Get(resources, "limits"), node.Get(resources, "requests")
	for key, value := range node.Fields(limits) {
		if node.Get(requests, key.Value) == nil {
			c.checkQuantity(value)
		}
	}
	for key, value := range node.Fields(requests) {
		request, requested := c.checkQuantity(value)
		limit, limited := c.checkQuantity(node.Get(limits, key.Value))
		if requested && limited && request.Cmp(limit) > 0 {
			c.refuse(api.RuleResources, value, "%s is above the limit of %s; lower the request, or raise the limit", value.Value, node.Text(limits, key.Value))
		}
	}
}

// checkQuantity checks an amount of a resource, and returns it as the server rounds it.
func (c *checker) checkQuantity(n *yaml.Node) (resource.Quantity, bool) {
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

// checkPinnedImages reports the images whose content can change without a commit.
func (c *checker) checkPinnedImages(pod *yaml.Node) {
	if c.object.Withheld != "" {
		return // The object's artifacts may not be filled in yet.
	}
	for _, container := range kube.Containers(pod) {
		image := node.Get(container, "image")
		if s := stringAt(image); strings.TrimSpace(s) == "" || strings.Contains(s, "@sha256:") || strings.Contains(s, "@sha512:") {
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
