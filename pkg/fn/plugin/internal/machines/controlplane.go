package machines

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/plugin"
)

// flag is a rendered command-line flag of one plugin. It has several values if the plugin repeats it.
type flag struct {
	at     api.Origin
	name   string
	values []string
}

var flagName = regexp.MustCompile(`^\w[\w.-]*$`)

// flags renders one plugin's flags.
func (r *renderer) flags(i *plugin.Instance, given []*plugin.Flag) (all []*flag) {
	for _, f := range given {
		at := f.Origin.At("value")
		value, ok := i.RenderText(at, f.Value)
		r.refuseKey(at, value)
		switch earlier := slices.IndexFunc(all, func(other *flag) bool { return other.name == f.Name }); {
		case !ok:
		case !flagName.MatchString(f.Name):
			r.Errorf(f.Origin.At("name"), "write a flag's name without its leading dashes or its value, not as %q", f.Name)
		case hasExpression(value):
			r.Errorf(at, "nothing resolves a CloudFormation expression in a flag, as in %s; give its result through values", value)
		case earlier < 0:
			all = append(all, &flag{f.Origin, f.Name, []string{value}})
		case !slices.Contains(all[earlier].values, value):
			all[earlier].values = append(all[earlier].values, value)
		}
	}
	return all
}

// kubeadmVersion returns the newest format that the account's kubeadm reads.
func (r *renderer) kubeadmVersion() string {
	i := r.instances[0]
	switch minor := kube.MinorVersion(i.Unit.Shared.Platform.Account(i.Place.Account).KubernetesVersion); {
	case minor >= 31:
		return "v1beta4"
	case minor >= 22:
		return "v1beta3"
	case minor >= 15:
		return "v1beta2"
	}
	return "v1beta1"
}

func (r *renderer) addKubeadmConfig() {
	config := node.Map("apiVersion", "kubeadm.k8s.io/"+r.kubeadmVersion(), "kind", "ClusterConfiguration")
	emptyLength := len(config.Content)
	set := func(value *yaml.Node, path ...string) {
		if len(value.Content) > 0 {
			node.Set(config, value, path...)
		}
	}
	set(r.extraArgs("the API server", func(k *plugin.Kubernetes) []*plugin.Flag { return k.APIServer.Flags }), "apiServer", "extraArgs")
	set(r.extraVolumes(), "apiServer", "extraVolumes")
	set(r.extraArgs("the controller manager", func(k *plugin.Kubernetes) []*plugin.Flag { return k.ControllerManager.Flags }), "controllerManager", "extraArgs")
	set(r.extraArgs("the scheduler", func(k *plugin.Kubernetes) []*plugin.Flag { return k.KubeScheduler.Flags }), "scheduler", "extraArgs")
	if len(config.Content) > emptyLength {
		r.addYAML("kubeadm.yaml", "kubeadm: merge into the cluster's ClusterConfiguration", "", config)
	}
}

// extraArgs merges the plugins' flags for one program. kubeadm takes them as a list since v1beta4, and as a mapping before.
func (r *renderer) extraArgs(program string, flagsOf func(*plugin.Kubernetes) []*plugin.Flag) *yaml.Node {
	taken := newClaims(program)
	asList, asMap := node.Seq(), node.Map()
	isList := r.kubeadmVersion() == "v1beta4"
	for _, i := range r.instances {
		for _, f := range r.flags(i, flagsOf(&i.Spec.Cluster.Kubernetes)) {
			if !taken.claim(i, f.at, "the flag --"+f.name, f.values) {
				continue
			}
			if len(f.values) > 1 && !isList {
				r.Errorf(f.at, "kubeadm before 1.31 takes --%s only once; keep one value", f.name)
			}
			for _, value := range f.values {
				asList.Content = append(asList.Content, node.Map("name", f.name, "value", value))
				node.Set(asMap, node.String(value), f.name)
			}
		}
	}
	if isList {
		return asList
	}
	return asMap
}

func (r *renderer) extraVolumes() *yaml.Node {
	taken := newClaims("the API server")
	volumes := node.Seq()
	for _, i := range r.instances {
		for _, v := range i.Spec.Cluster.Kubernetes.APIServer.Volumes {
			if !names.IsNamespace(v.Name) {
				r.Errorf(v.Origin.At("name"), "a volume's name has at most 63 lower-case letters, digits and '-'")
			}
			path := r.hostPath(v.Origin.At("path"), v.Path)
			if !taken.claim(i, v.Origin, "the volume "+v.Name, []any{path, v.ReadOnly}) {
				continue
			}
			// Claim the path too, because a pod cannot mount two volumes at one path.
			if taken.claim(i, v.Origin, "the volume at "+path, v.Name) {
				volumes.Content = append(volumes.Content, node.Map("name", v.Name, "hostPath", path, "mountPath", path, "readOnly", v.ReadOnly))
			}
		}
	}
	return volumes
}

func (r *renderer) addKubeProxyConfig() {
	taken := newClaims("kube-proxy")
	merged := node.Map()
	for _, i := range r.instances {
		proxy := i.Spec.Cluster.Kubernetes.KubeProxy
		if at := proxy.Origin.At("config"); node.IsMap(proxy.Config) {
			r.claimSettings(taken, i, at, nil, proxy.Config)
			merged = node.Merge(merged, proxy.Config)
		} else if !node.IsNull(proxy.Config) {
			r.Errorf(at, "this must be a mapping of KubeProxyConfiguration's fields")
		}
	}
	if len(merged.Content) > 0 {
		config := node.Merge(node.Map("apiVersion", "kubeproxy.config.k8s.io/v1alpha1", "kind", "KubeProxyConfiguration"), merged)
		r.addYAML("kube-proxy.yaml", "kubeadm or kube-proxy: merge into the cluster's KubeProxyConfiguration", "", config)
	}
}

// claimSettings claims each field of settings, at any depth. Plugins may each add fields
// to the same mapping, but must agree on any other value.
func (r *renderer) claimSettings(taken claims, i *plugin.Instance, at api.Origin, path []string, settings *yaml.Node) {
	for key, value := range node.Fields(settings) {
		at := at.At(key.Value)
		path := append(slices.Clone(path), key.Value)
		thing := "the setting " + strconv.Quote(strings.Join(path, "."))
		r.refuseKey(at, value.Value)
		if node.IsMap(value) {
			taken.claim(i, at, thing, yaml.MappingNode)
			r.claimSettings(taken, i, at, path, value)
		} else {
			taken.claim(i, at, thing, node.Value(value))
		}
	}
}
