package validate

import (
	"slices"
	"strings"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// removal says when Kubernetes stopped serving some kinds of an API version.
type removal struct {
	kinds       string // separated by spaces; "" means every kind of the API version
	minor       int    // Kubernetes 1.minor is the first that lacks them
	replacement string
}

// removals follows Kubernetes' deprecated API migration guide. The first match counts.
var removals = map[string][]removal{
	"extensions/v1beta1": {
		{"Ingress", 22, "networking.k8s.io/v1"}, {"NetworkPolicy", 16, "networking.k8s.io/v1"},
		{"PodSecurityPolicy", 16, podSecurity}, {"", 16, "apps/v1"},
	},
	"apps/v1beta1":                         {{"", 16, "apps/v1"}},
	"apps/v1beta2":                         {{"", 16, "apps/v1"}},
	"batch/v2alpha1":                       {{"", 21, "batch/v1"}},
	"admissionregistration.k8s.io/v1beta1": {{"MutatingWebhookConfiguration ValidatingWebhookConfiguration", 22, "admissionregistration.k8s.io/v1"}},
	"apiextensions.k8s.io/v1beta1":         {{"", 22, "apiextensions.k8s.io/v1"}},
	"apiregistration.k8s.io/v1beta1":       {{"", 22, "apiregistration.k8s.io/v1"}},
	"authentication.k8s.io/v1beta1":        {{"TokenReview", 22, "authentication.k8s.io/v1"}},
	"authorization.k8s.io/v1beta1":         {{"", 22, "authorization.k8s.io/v1"}},
	"certificates.k8s.io/v1beta1":          {{"CertificateSigningRequest", 22, "certificates.k8s.io/v1"}},
	"coordination.k8s.io/v1beta1":          {{"Lease", 22, "coordination.k8s.io/v1"}},
	"networking.k8s.io/v1beta1":            {{"Ingress IngressClass", 22, "networking.k8s.io/v1"}},
	"rbac.authorization.k8s.io/v1alpha1":   {{"", 22, "rbac.authorization.k8s.io/v1"}},
	"rbac.authorization.k8s.io/v1beta1":    {{"", 22, "rbac.authorization.k8s.io/v1"}},
	"scheduling.k8s.io/v1beta1":            {{"PriorityClass", 22, "scheduling.k8s.io/v1"}},
	"storage.k8s.io/v1beta1": {
		{"CSIDriver CSINode StorageClass VolumeAttachment", 22, "storage.k8s.io/v1"}, {"CSIStorageCapacity", 27, "storage.k8s.io/v1"},
	},
	"batch/v1beta1":                        {{"", 25, "batch/v1"}},
	"discovery.k8s.io/v1beta1":             {{"", 25, "discovery.k8s.io/v1"}},
	"events.k8s.io/v1beta1":                {{"", 25, "events.k8s.io/v1"}},
	"autoscaling/v2beta1":                  {{"", 25, "autoscaling/v2"}},
	"autoscaling/v2beta2":                  {{"", 26, "autoscaling/v2"}},
	"policy/v1beta1":                       {{"PodSecurityPolicy", 25, podSecurity}, {"", 25, "policy/v1"}},
	"node.k8s.io/v1beta1":                  {{"", 25, "node.k8s.io/v1"}},
	"flowcontrol.apiserver.k8s.io/v1beta1": {{"", 26, "flowcontrol.apiserver.k8s.io/v1"}},
	"flowcontrol.apiserver.k8s.io/v1beta2": {{"", 29, "flowcontrol.apiserver.k8s.io/v1"}},
	"flowcontrol.apiserver.k8s.io/v1beta3": {{"", 32, "flowcontrol.apiserver.k8s.io/v1"}},
}

const podSecurity = "Pod Security admission, by the labels of a Namespace"

// checkRemovedAPI reports an API version that the cluster no longer serves, and returns whether the object has such a version.
func (c *checker) checkRemovedAPI() (removed bool) {
	apiVersion := node.Text(c.object.Node, "apiVersion")
	for _, r := range removals[apiVersion] {
		if r.kinds != "" && !slices.Contains(strings.Fields(r.kinds), c.id.Kind) {
			continue
		}
		minor := kube.MinorVersion(c.settings.KubernetesVersion)
		if minor >= r.minor {
			c.errorf(api.RuleRemovedAPI, []string{"apiVersion"}, "Kubernetes 1.%d removed %s of %s, and this is for 1.%d; use %s, or set the Platform's kubernetesVersion if the cluster is older",
				r.minor, c.id.Kind, apiVersion, minor, r.replacement)
		}
		return minor >= r.minor
	}
	return false
}
