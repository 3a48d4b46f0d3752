package kube

import (
	"regexp"
	"slices"
	"strings"
)

// clusterScoped lists, per group, the kinds that have no namespace. kyaml's own
// list is of Kubernetes 1.21 and knows no add-ons.
var clusterScoped = map[string][]string{
	"": {"Namespace", "Node", "PersistentVolume", "ComponentStatus"},
	"admissionregistration.k8s.io": {
		"MutatingWebhookConfiguration", "ValidatingWebhookConfiguration", "ValidatingAdmissionPolicy",
		"ValidatingAdmissionPolicyBinding", "MutatingAdmissionPolicy", "MutatingAdmissionPolicyBinding",
	},
	"apiextensions.k8s.io":         {"CustomResourceDefinition"},
	"apiregistration.k8s.io":       {"APIService"},
	"certificates.k8s.io":          {"CertificateSigningRequest", "ClusterTrustBundle"},
	"coordination.k8s.io":          {},
	"discovery.k8s.io":             {},
	"extensions":                   {"PodSecurityPolicy"},
	"flowcontrol.apiserver.k8s.io": {"FlowSchema", "PriorityLevelConfiguration"},
	"networking.k8s.io":            {"IngressClass", "IPAddress", "ServiceCIDR"},
	"node.k8s.io":                  {"RuntimeClass"},
	"policy":                       {"PodSecurityPolicy"},
	"rbac.authorization.k8s.io":    {"ClusterRole", "ClusterRoleBinding"},
	"resource.k8s.io":              {"DeviceClass", "DeviceTaintRule", "ResourceSlice"},
	"scheduling.k8s.io":            {"PriorityClass"},
	"storage.k8s.io":               {"CSIDriver", "CSINode", "StorageClass", "VolumeAttachment", "VolumeAttributesClass"},

	"gateway.networking.k8s.io": {"GatewayClass"},
	"snapshot.storage.k8s.io":   {"VolumeSnapshotClass", "VolumeSnapshotContent"},
	"karpenter.sh":              {"NodePool", "NodeClaim"},
	"karpenter.k8s.aws":         {"EC2NodeClass"},
	"templates.gatekeeper.sh":   {"ConstraintTemplate"},
}

var addOnGroups = map[string]bool{"gateway.networking.k8s.io": true, "snapshot.storage.k8s.io": true}

var clusterKind = regexp.MustCompile(`^Cluster[A-Z]`)

// Namespaced reports whether an object needs a namespace, as far as its kind
// tells. In doubt it does: Flux refuses an object that lacks one, while the API
// server drops one that is not needed.
func (id ID) Namespaced() bool {
	if slices.Contains(clusterScoped[id.Group], id.Kind) {
		return false
	}
	if !clusterKind.MatchString(id.Kind) {
		return true
	}
	// Elsewhere, "Cluster" may be what the object describes, not where it lives.
	return !slices.ContainsFunc(clusterPrefixGroups, func(group string) bool {
		return id.Group == group || strings.HasSuffix(id.Group, "."+group)
	})
}

// clusterPrefixGroups are add-ons whose ClusterX is the cluster-wide twin of their X.
var clusterPrefixGroups = []string{
	"cert-manager.io", "external-secrets.io", "kyverno.io", "keda.sh", "argoproj.io", "tekton.dev", "kueue.x-k8s.io", "googleapis.com",
}
