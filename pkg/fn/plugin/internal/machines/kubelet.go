package machines

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/plugin"
)

// kubelet is the settings of a group's kubelets.
type kubelet struct {
	claims
	args, labels, mounts []string
	featureGates         map[string]any
}

func (r *renderer) addKubeletSettings(g group) {
	k := &kubelet{claims: newClaims("the kubelet on " + g.title), featureGates: map[string]any{}}
	for _, i := range g.instances {
		given := g.role(&i.Spec.Cluster).Kubelet
		if g.noKubelet {
			if len(given.NodeLabels)+len(given.FeatureGates)+len(given.Kubeconfig)+len(given.Mounts) > 0 {
				r.Errorf(given.Origin, "%s run no kubelet; remove this, or move it to controller or worker", g.title)
			}
			continue
		}
		for _, f := range r.flags(i, i.Spec.Cluster.Kubernetes.Kubelet.Flags) {
			k.addFlag(i, f)
		}
		if given.Kubeconfig != "" {
			at := given.Origin.At("kubeconfig")
			k.addFlag(i, &flag{at, "kubeconfig", []string{r.hostPath(at, given.Kubeconfig)}})
		}
		for _, name := range slices.Sorted(maps.Keys(given.NodeLabels)) {
			k.addLabel(i, given.Origin.At("nodeLabels", name), name, given.NodeLabels[name])
		}
		for _, name := range slices.Sorted(maps.Keys(given.FeatureGates)) {
			k.addFeatureGate(i, given.Origin.At("featureGates", name), name, given.FeatureGates[name])
		}
		for n, mount := range given.Mounts {
			mount = r.hostPath(given.Origin.At("mounts").Item(n), mount)
			if !slices.Contains(k.mounts, mount) {
				k.mounts = append(k.mounts, mount)
			}
		}
	}
	r.addKubeletFiles(g, k)
}

func (r *renderer) addKubeletFiles(g group, k *kubelet) {
	if len(k.featureGates) > 0 {
		r.addYAML(g.folder+"/kubelet-config.yaml", "kubelet: merge into the KubeletConfiguration of "+g.title, "",
			node.Map("apiVersion", "kubelet.config.k8s.io/v1beta1", "kind", "KubeletConfiguration", "featureGates", k.featureGates))
	}
	if len(k.labels) > 0 {
		k.args = append(k.args, "--node-labels="+strings.Join(k.labels, ","))
	}
	if len(k.args)+len(k.mounts) > 0 {
		r.addYAML(g.folder+"/kubelet-args.yaml", "kubelet: its arguments on "+g.title+", and the paths of the host that it must see", "",
			node.Map("args", yamlList(k.args), "hostMounts", yamlList(k.mounts)))
	}
}

// addFlag adds a flag to the kubelet's arguments. Several plugins may set --node-labels and
// --feature-gates, so those two are split into entries, and each entry is checked for conflicts.
func (k *kubelet) addFlag(i *plugin.Instance, f *flag) {
	switch f.name {
	case "node-labels":
		f.eachEntry(func(name, value string) { k.addLabel(i, f.at, name, value) })
	case "feature-gates":
		f.eachEntry(func(name, value string) { k.addFeatureGate(i, f.at, name, value) })
	default:
		if k.claim(i, f.at, "the flag --"+f.name, f.values) {
			for _, value := range f.values {
				k.args = append(k.args, "--"+f.name+"="+value)
			}
		}
	}
}

// eachEntry visits the entries of a flag whose values have the form NAME=VALUE,NAME=VALUE.
func (f *flag) eachEntry(visit func(name, value string)) {
	for entry := range strings.SplitSeq(strings.Join(f.values, ","), ",") {
		if strings.TrimSpace(entry) != "" {
			name, value, _ := strings.Cut(entry, "=")
			visit(strings.TrimSpace(name), strings.TrimSpace(value))
		}
	}
}

func (k *kubelet) addLabel(i *plugin.Instance, at api.Origin, name, value string) {
	prefix, base, prefixed := strings.Cut(name, "/")
	if !prefixed {
		base = name
	}
	if prefixed && !names.IsObject(prefix) || !names.IsLabel(base) || value != "" && !names.IsLabel(value) {
		i.Findings.Errorf(at, "%q is not a label; its name and value have at most 63 letters, digits, '-', '_' and '.'", name+"="+value)
	} else if k.claim(i, at, "the label "+name, value) {
		k.labels = append(k.labels, name+"="+value)
	}
}

func (k *kubelet) addFeatureGate(i *plugin.Instance, at api.Origin, name, value string) {
	if on, err := strconv.ParseBool(value); err != nil {
		i.Findings.Errorf(at, "the feature gate %s must be true or false", name)
	} else if k.claim(i, at, "the feature gate "+name, on) {
		k.featureGates[name] = on
	}
}
