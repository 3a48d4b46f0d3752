package validate

import (
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// maxCronJobName leaves room for the 11 characters that each of its Jobs adds.
const maxCronJobName = 52

// workload checks what keeps a set of pods running.
func (c *check) workload(spec *yaml.Node) {
	c.require(c.object.Node, "spec", "give a selector and a template")
	template, selector, before := node.Get(spec, "template"), node.Get(spec, "selector"), len(c.refused)
	c.metadata(node.Get(template, "metadata"))
	if c.selector(selector) && len(c.refused) == before && !c.malformed && template != nil {
		c.selects(selector, node.Get(template, "metadata", "labels"))
	}
	c.atLeast(node.Get(spec, "replicas"), 0)
	c.oneOf(node.Get(template, "spec", "restartPolicy"), "Always")
	c.images(node.Get(template, "spec"))
	// Older servers accept a StatefulSet whatever its pods are like.
	if c.id.Kind != "StatefulSet" || c.since(34) {
		c.require(template, "spec", "describe the pod's containers")
		c.pod(node.Get(template, "spec"), node.Items(node.Get(spec, "volumeClaimTemplates")))
	}
}

func (c *check) deployment(spec *yaml.Node) {
	c.workload(spec)
	rolling := node.Get(spec, "strategy", "rollingUpdate")
	if text(spec, "strategy", "type") == "Recreate" && !node.IsNull(rolling) {
		c.refuse(api.RuleConflict, rolling, "this cannot stand beside the type Recreate; remove one")
	}
	surge, unavailable := node.Get(rolling, "maxSurge"), node.Get(rolling, "maxUnavailable")
	c.countOrPercent(surge)
	c.countOrPercent(unavailable)
	if strings.TrimSuffix(node.Text(surge), "%") == "0" && strings.TrimSuffix(node.Text(unavailable), "%") == "0" {
		c.refuse(api.RuleConflict, unavailable, "with maxSurge at 0 too, no pod could be replaced; raise one of them")
	}
}

func (c *check) statefulSet(spec *yaml.Node) {
	if c.since(27) {
		c.objectName(dnsLabel)
	}
	c.workload(spec)
}

func (c *check) replicationController(spec *yaml.Node) { c.template(node.Get(spec, "template")) }

func (c *check) barePodTemplate(*yaml.Node) { c.template(node.Get(c.object.Node, "template")) }

func (c *check) barePod(spec *yaml.Node) {
	c.require(c.object.Node, "spec", "describe the pod's containers")
	c.pod(spec, nil)
	c.images(spec)
}

func (c *check) template(template *yaml.Node) {
	c.metadata(node.Get(template, "metadata"))
	c.require(template, "spec", "describe the pod's containers")
	c.pod(node.Get(template, "spec"), nil)
	c.images(node.Get(template, "spec"))
}

func (c *check) job(spec *yaml.Node) {
	c.require(c.object.Node, "spec", "give a template")
	if !isTrue(node.Get(spec, "manualSelector")) {
		c.nameAtMost(names.MaxLabel)
	}
	c.jobSpec(spec)
}

func (c *check) jobSpec(spec *yaml.Node) {
	c.template(node.Get(spec, "template"))
	if pod := node.Get(spec, "template", "spec"); !isEmpty(pod) {
		c.require(pod, "restartPolicy", "write Never or OnFailure")
		c.oneOf(node.Get(pod, "restartPolicy"), "Never", "OnFailure")
	}
	for _, key := range []string{"backoffLimit", "completions", "parallelism", "ttlSecondsAfterFinished"} {
		c.atLeast(node.Get(spec, key), 0)
	}
}

func (c *check) cronJob(spec *yaml.Node) {
	c.require(c.object.Node, "spec", "give a schedule and a jobTemplate")
	c.nameAtMost(maxCronJobName)
	c.require(node.Get(spec, "jobTemplate"), "spec", "give a template")
	c.jobSpec(node.Get(spec, "jobTemplate", "spec"))
	// A CronJob that already has a TZ= prefix may keep it.
	schedule := text(spec, "schedule")
	if fields := len(strings.Fields(schedule)); fields != 5 && schedule != "" && schedule[0] != '@' && !strings.Contains(schedule, "TZ=") {
		c.refuse(api.RuleValue, node.Get(spec, "schedule"), "%q has %d fields; write five: minute, hour, day, month and weekday", schedule, fields)
	}
}

func (c *check) countOrPercent(n *yaml.Node) {
	c.atLeast(n, 0)
	s := text(n)
	if digits, ok := strings.CutSuffix(s, "%"); s != "" && (!ok || digits == "" || strings.Trim(digits, "0123456789") != "") {
		c.refuse(api.RuleValue, n, "%q is neither a count nor a percentage; write a number without quotes, or like 25%%", s)
	}
}
