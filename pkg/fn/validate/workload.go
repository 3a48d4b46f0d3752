package validate

import (
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// maxCronJobName leaves room for the 11 characters that a CronJob appends to name each of its Jobs.
const maxCronJobName = 52

// checkWorkload checks what Deployments, StatefulSets, DaemonSets and ReplicaSets have in common.
func (c *checker) checkWorkload(spec *yaml.Node) {
	c.require(c.object.Node, "spec", "give a selector and a template")
	template, selector := node.Get(spec, "template"), node.Get(spec, "selector")
	errorsBefore := len(c.errorPaths)
	c.checkMetadata(node.Get(template, "metadata"))
	c.checkSelector(selector)
	if len(c.errorPaths) == errorsBefore && !c.malformed && template != nil {
		c.checkSelectorMatches(selector, node.Get(template, "metadata", "labels"))
	}
	c.checkAtLeast(node.Get(spec, "replicas"), 0)
	c.checkOneOf(node.Get(template, "spec", "restartPolicy"), "Always")
	c.checkPinnedImages(node.Get(template, "spec"))
	// Before Kubernetes 1.34, the server does not validate the pod template of a StatefulSet.
	if c.id.Kind != "StatefulSet" || c.kubernetesAtLeast(34) {
		c.require(template, "spec", "describe the pod's containers")
		c.checkPod(node.Get(template, "spec"), node.Items(node.Get(spec, "volumeClaimTemplates")))
	}
}

func (c *checker) checkDeployment(spec *yaml.Node) {
	c.checkWorkload(spec)
	rolling := node.Get(spec, "strategy", "rollingUpdate")
	if stringAt(spec, "strategy", "type") == "Recreate" && !node.IsNull(rolling) {
		c.refuse(api.RuleConflict, rolling, "this cannot stand beside the type Recreate; remove one")
	}
	surge, unavailable := node.Get(rolling, "maxSurge"), node.Get(rolling, "maxUnavailable")
	c.checkCountOrPercent(surge)
	c.checkCountOrPercent(unavailable)
	if strings.TrimSuffix(node.Text(surge), "%") == "0" && strings.TrimSuffix(node.Text(unavailable), "%") == "0" {
		c.refuse(api.RuleConflict, unavailable, "with maxSurge at 0 too, no pod could be replaced; raise one of them")
	}
}

func (c *checker) checkStatefulSet(spec *yaml.Node) {
	if c.kubernetesAtLeast(27) {
		c.checkObjectName(dnsLabel)
	}
	c.checkWorkload(spec)
}

func (c *checker) checkReplicationController(spec *yaml.Node) {
	c.checkTemplate(node.Get(spec, "template"))
}

func (c *checker) checkBarePodTemplate(*yaml.Node) {
	c.checkTemplate(node.Get(c.object.Node, "template"))
}

func (c *checker) checkBarePod(spec *yaml.Node) {
	c.require(c.object.Node, "spec", "describe the pod's containers")
	c.checkPod(spec, nil)
	c.checkPinnedImages(spec)
}

func (c *checker) checkTemplate(template *yaml.Node) {
	c.checkMetadata(node.Get(template, "metadata"))
	c.require(template, "spec", "describe the pod's containers")
	c.checkPod(node.Get(template, "spec"), nil)
	c.checkPinnedImages(node.Get(template, "spec"))
}

func (c *checker) checkJob(spec *yaml.Node) {
	c.require(c.object.Node, "spec", "give a template")
	if !isTrue(node.Get(spec, "manualSelector")) {
		c.checkNameLength(names.MaxLabel)
	}
	c.checkJobSpec(spec)
}

func (c *checker) checkJobSpec(spec *yaml.Node) {
	c.checkTemplate(node.Get(spec, "template"))
	if pod := node.Get(spec, "template", "spec"); !isEmpty(pod) {
		c.require(pod, "restartPolicy", "write Never or OnFailure")
		c.checkOneOf(node.Get(pod, "restartPolicy"), "Never", "OnFailure")
	}
	for _, key := range []string{"backoffLimit", "completions", "parallelism", "ttlSecondsAfterFinished"} {
		c.checkAtLeast(node.Get(spec, key), 0)
	}
}

func (c *checker) checkCronJob(spec *yaml.Node) {
	c.require(c.object.Node, "spec", "give a schedule and a jobTemplate")
	c.checkNameLength(maxCronJobName)
	c.require(node.Get(spec, "jobTemplate"), "spec", "give a template")
	c.checkJobSpec(node.Get(spec, "jobTemplate", "spec"))
	// A CronJob that already has a TZ= prefix may keep it.
	schedule := stringAt(spec, "schedule")
	if fields := len(strings.Fields(schedule)); fields != 5 && schedule != "" && schedule[0] != '@' && !strings.Contains(schedule, "TZ=") {
		c.refuse(api.RuleValue, node.Get(spec, "schedule"), "%q has %d fields; write five: minute, hour, day, month and weekday", schedule, fields)
	}
}

func (c *checker) checkCountOrPercent(n *yaml.Node) {
	c.checkAtLeast(n, 0)
	s := stringAt(n)
	if digits, ok := strings.CutSuffix(s, "%"); s != "" && (!ok || digits == "" || strings.Trim(digits, "0123456789") != "") {
		c.refuse(api.RuleValue, n, "%q is neither a count nor a percentage; write a number without quotes, or like 25%%", s)
	}
}
