package kube

import (
	"regexp"
	"slices"
	"strings"
)

// clusterScoped lists, per group, the kinds that have no namespace. kyaml has such a list, but
// it dates from Kubernetes 1.21 and has no add-ons. A group with no kinds is listed for
// BuiltIn.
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

// addOnGroups are the groups in clusterScoped that end in .k8s.io but are not part of Kubernetes.
var addOnGroups = map[string]bool{"gateway.networking.k8s.io": true, "snapshot.storage.k8s.io": true}

var clusterKind = regexp.MustCompile(`^Cluster[A-Z]`)

// Namespaced reports whether an object needs a namespace, judging by its kind. An unknown kind
// counts as namespaced, which is the safer mistake: Flux refuses an object that lacks a
// namespace, while the API server drops one that is not needed.
func (id ID) Namespaced() bool {
	if slices.Contains(clusterScoped[id.Group], id.Kind) {
		return false
	}
	if !clusterKind.MatchString(id.Kind) {
		return true
	}
	// In other groups, "Cluster" may name what the object describes and not its scope.
	return !slices.ContainsFunc(clusterPrefixGroups, func(group string) bool {
		return id.Group == group || strings.HasSuffix(id.Group, "."+group)
	})
}

// clusterPrefixGroups are the add-ons in which a kind ClusterX is the cluster-scoped form of X.
var clusterPrefixGroups = []string{
	"cert-manager.io", "external-secrets.io", "kyverno.io", "keda.sh", "argoproj.io", "tekton.dev", "kueue.x-k8s.io", "googleapis.com",
}
