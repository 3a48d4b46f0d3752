package patch

import (
	"strings"

	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
)

// mergeKey says what identifies the entries of a list that is merged. The zero
// value is for a list of scalars, where each entry is its own key.
type mergeKey struct {
	field string
	// second names another field, which tells apart entries that agree in the first.
	// An entry that lacks it counts as having the value secondDefault.
	second, secondDefault string
}

var byName = mergeKey{field: "name"}

// These tables hold the patchMergeKey tags of k8s.io/api, for all versions of a
// kind. kyaml's schema has them too, but it ends at Kubernetes 1.21, is slow to
// load, and is global state. Status is left out, as it is never applied.
var (
	metadataLists = map[string]mergeKey{"finalizers": {}, "ownerReferences": {field: "uid"}}

	containerLists = map[string]mergeKey{
		"env":           byName,
		"ports":         {"containerPort", "protocol", "TCP"},
		"volumeDevices": {field: "devicePath"},
		"volumeMounts":  {field: "mountPath"},
	}

	podLists = map[string]mergeKey{
		"containers":                byName,
		"ephemeralContainers":       byName,
		"hostAliases":               {field: "ip"},
		"imagePullSecrets":          byName,
		"initContainers":            byName,
		"resourceClaims":            byName,
		"schedulingGates":           byName,
		"topologySpreadConstraints": {field: "topologyKey", second: "whenUnsatisfiable"},
		"volumes":                   byName,
	}

	podSpecPaths = map[string]string{
		"Pod":                   "spec.",
		"PodTemplate":           "template.spec.",
		"CronJob":               "spec.jobTemplate.spec.template.spec.",
		"DaemonSet":             "spec.template.spec.",
		"Deployment":            "spec.template.spec.",
		"Job":                   "spec.template.spec.",
		"ReplicaSet":            "spec.template.spec.",
		"ReplicationController": "spec.template.spec.",
		"StatefulSet":           "spec.template.spec.",
	}

	// otherLists is keyed by a kind and the dotted path of a list.
	otherLists = map[string]mergeKey{
		"CSINode spec.drivers":                                    byName,
		"MutatingAdmissionPolicy spec.matchConditions":            byName,
		"MutatingWebhookConfiguration webhooks":                   byName,
		"MutatingWebhookConfiguration webhooks.matchConditions":   byName,
		"Node spec.podCIDRs":                                      {},
		"Service spec.ports":                                      {"port", "protocol", "TCP"},
		"ServiceAccount secrets":                                  byName,
		"ValidatingAdmissionPolicy spec.matchConditions":          byName,
		"ValidatingAdmissionPolicy spec.variables":                byName,
		"ValidatingWebhookConfiguration webhooks":                 byName,
		"ValidatingWebhookConfiguration webhooks.matchConditions": byName,
	}
)

// mergeKeyOf finds the key of the list at a path of field names. merged is false
// for a list that is not in the tables, and for every list of a custom kind. Such
// a list is replaced whole, as in kustomize.
func mergeKeyOf(id kube.ID, path []string) (key mergeKey, merged bool) {
	if !kube.BuiltIn(id.Group) {
		return mergeKey{}, false
	}
	if n := len(path); n >= 2 && path[n-2] == "metadata" {
		key, merged = metadataLists[path[n-1]]
		return key, merged
	}
	dotted := strings.Join(path, ".")
	podSpec, hasPods := podSpecPaths[id.Kind]
	if rest, inPod := strings.CutPrefix(dotted, podSpec); hasPods && inPod {
		switch list, field, nested := strings.Cut(rest, "."); {
		case !nested:
			key, merged = podLists[list]
		case list == "containers" || list == "initContainers" || list == "ephemeralContainers":
			key, merged = containerLists[field]
		}
		return key, merged
	}
	key, merged = otherLists[id.Kind+" "+dotted]
	return key, merged
}
