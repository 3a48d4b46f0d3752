package validate

import (
	"cmp"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// scaled is a workload in a cluster.
type scaled struct {
	account string
	id      kube.ID
}

// autoscalers returns the autoscaler of each workload that has one.
func autoscalers(objects []*krm.Object) map[scaled]kube.ID {
	found := map[scaled]kube.ID{}
	for _, o := range objects {
		target := node.Get(o.Node, "spec", "scaleTargetRef")
		if target == nil || !applied(o) {
			continue
		}
		id, apiVersion, kind := kube.Identify(o.Node), text(target, "apiVersion"), text(target, "kind")
		if id.Is("keda.sh", "ScaledObject") {
			apiVersion, kind = cmp.Or(apiVersion, "apps/v1"), cmp.Or(kind, "Deployment")
		} else if !id.Is("autoscaling", "HorizontalPodAutoscaler") {
			continue
		}
		group := apiVersion[:max(0, strings.Index(apiVersion, "/"))]
		found[scaled{o.Place.Account, kube.ID{Group: group, Kind: kind, Namespace: id.Namespace, Name: text(target, "name")}}] = id
	}
	return found
}

func (c *check) replicas(autoscalers map[scaled]kube.ID) {
	if by, ok := autoscalers[scaled{c.object.Place.Account, c.id}]; ok && !node.IsNull(node.Get(c.object.Node, "spec", "replicas")) {
		c.warnf(api.RuleAutoscaledReplicas, []string{"spec", "replicas"}, "Flux would keep resetting what %s/%s sets; remove replicas", by.Kind, by.Name)
	}
}

func (c *check) autoscaler(spec *yaml.Node) {
	c.atLeast(node.Get(spec, "maxReplicas"), 1)
	most, ok := integer(node.Get(spec, "maxReplicas"))
	if least, _ := integer(node.Get(spec, "minReplicas")); ok && most < least {
		c.refuse(api.RuleConflict, node.Get(spec, "maxReplicas"), "%d is below minReplicas, which is %d; change one of them", most, least)
	}
}
