package validate

import (
	"cmp"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/fn/validate/internal/schema"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// scaleTarget identifies a workload that an autoscaler may scale.
type scaleTarget struct {
	account string
	id      kube.ID
}

// findAutoscalers returns the autoscaler of each workload that has one.
func findAutoscalers(objects []*krm.Object) map[scaleTarget]kube.ID {
	found := map[scaleTarget]kube.ID{}
	for _, o := range objects {
		target := node.Get(o.Node, "spec", "scaleTargetRef")
		if target == nil || !reachesCluster(o) {
			continue
		}
		id := kube.Identify(o.Node)
		apiVersion, kind := stringAt(target, "apiVersion"), stringAt(target, "kind")
		if id.Is("keda.sh", "ScaledObject") {
			apiVersion, kind = cmp.Or(apiVersion, "apps/v1"), cmp.Or(kind, "Deployment")
		} else if !id.Is("autoscaling", "HorizontalPodAutoscaler") {
			continue
		}
		group, _ := schema.SplitAPIVersion(apiVersion)
		found[scaleTarget{o.Place.Account, kube.ID{Group: group, Kind: kind, Namespace: id.Namespace, Name: stringAt(target, "name")}}] = id
	}
	return found
}

// checkAutoscaledReplicas warns about a workload that has both an autoscaler and a fixed number of replicas.
func (c *checker) checkAutoscaledReplicas(autoscalers map[scaleTarget]kube.ID) {
	scaler, autoscaled := autoscalers[scaleTarget{c.object.Place.Account, c.id}]
	if autoscaled && !node.IsNull(node.Get(c.object.Node, "spec", "replicas")) {
		c.warnf(api.RuleAutoscaledReplicas, []string{"spec", "replicas"}, "Flux would keep resetting what %s/%s sets; remove replicas", scaler.Kind, scaler.Name)
	}
}

func (c *checker) checkAutoscaler(spec *yaml.Node) {
	c.checkAtLeast(node.Get(spec, "maxReplicas"), 1)
	most, ok := intValue(node.Get(spec, "maxReplicas"))
	if least, _ := intValue(node.Get(spec, "minReplicas")); ok && most < least {
		c.refuse(api.RuleConflict, node.Get(spec, "maxReplicas"), "%d is below minReplicas, which is %d; change one of them", most, least)
	}
}
