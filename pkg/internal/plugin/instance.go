package plugin

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/model/manifest"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// Instance is a plugin with the settings that one place gives it.
type Instance struct {
	*Definition
	Plugin   *api.Plugin
	Resource *api.Resource
	Place    krm.Place
	Unit     *krm.Unit
	// Findings is where its methods report. A copy may be given others.
	Findings *api.Findings
	// Pool is "" for the cluster as a whole.
	Pool string
	// Override, if set, is asked first for each file of the source tree.
	Override func(file string) (text string, ok bool)

	settings *yaml.Node // the resource's values, config and nodePools
	pools    pools
	values   map[string]any // merged and rendered
	others   map[string]any
}

// Enabled returns the plugins of an environment in one account, ordered by name.
// Those that have an error are reported, and left out.
func Enabled(u *krm.Unit, place krm.Place) []*Instance {
	var all []*Instance
	for _, r := range u.Config.Environment(place.Environment).Resources {
		if r.Plugin == nil || !slices.Contains(r.Spec.Locations.Accounts, place.Account) {
			continue
		}
		twin := slices.IndexFunc(all, func(i *Instance) bool { return i.Plugin.Name == r.Plugin.Name && !i.Resource.Retired && !r.Retired })
		if twin >= 0 {
			u.Errorf(r.Origin, "the plugin %s is also enabled in %s at %s; keep one, with only or except, or vary its values with templated: true",
				r.Plugin.Name, place.Environment, all[twin].Resource.Origin.Position())
		} else if i := newInstance(u, r, place); i != nil {
			all = append(all, i)
		}
	}
	slices.SortStableFunc(all, func(a, b *Instance) int { return strings.Compare(a.Plugin.Name, b.Plugin.Name) })
	for _, i := range all {
		for _, other := range all {
			if other != i && !other.Resource.Retired {
				i.others[other.Plugin.Name], i.others[camelCase(other.Plugin.Name)] = other.values, other.values
			}
		}
	}
	return all
}

// camelCase gives the key that kube-aws had for a plugin, which a template can write with a dot.
func camelCase(name string) string {
	words := strings.Split(name, "-")
	for i := 1; i < len(words); i++ {
		if words[i] != "" {
			words[i] = strings.ToUpper(words[i][:1]) + words[i][1:]
		}
	}
	return strings.Join(words, "")
}

func newInstance(u *krm.Unit, r *api.Resource, place krm.Place) *Instance {
	i := &Instance{Definition: Read(r.Plugin, &u.Findings), Plugin: r.Plugin, Resource: r, Place: place, Unit: u, Findings: &u.Findings, others: map[string]any{}}
	settings := node.Map("values", node.Merge(r.Spec.Values), "config", node.Merge(r.Spec.Config))
	if r.Spec.NodePools != nil {
		node.Set(settings, r.Spec.NodePools, "nodePools")
	}
	if i.settings = manifest.NewFiller(u, r, place).Render(r.Origin.At("spec"), settings); i.settings == nil || i.Definition == nil {
		return nil
	}
	i.pools = readPools(i.Findings, r.Origin.At("spec", "nodePools"), node.Get(i.settings, "nodePools"))
	if !i.mergeValues(nil) {
		return nil
	}
	return i
}

// mergeValues lays the resource's values and a pool's over the plugin's, and
// renders each once against the unrendered ones.
func (i *Instance) mergeValues(pool *yaml.Node) (ok bool) {
	given := node.Get(i.settings, "values")
	merged := node.Merge(i.Spec.Cluster.Values, given, pool)
	i.values, ok = node.Value(merged).(map[string]any)
	node.Scalars(merged, func(path []string, scalar *yaml.Node, isKey bool) {
		if isKey || !strings.Contains(scalar.Value, "{{") || !strings.Contains(scalar.Value, "}}") {
			return
		}
		at := i.Spec.Cluster.Origin.At("values").At(path...)
		if node.Get(given, path...) != nil {
			at = i.Resource.Origin.At("spec", "values").At(path...)
		}
		text, rendered := i.Text(at, scalar.Value)
		*scalar, ok = *node.String(text), ok && rendered
	})
	i.values, _ = node.Value(merged).(map[string]any)
	return ok
}

// Config returns the resource's config, as templates see it.
func (i *Instance) Config() *yaml.Node {
	given := node.Get(i.settings, "config")
	// kube-aws's model offered its members both directly and under Cluster.
	config := node.Merge(node.Get(given, "Cluster"), given)
	if name := node.Text(config, "ClusterName"); name != "" {
		node.SetDefault(config, `"`+name+`"`, "AWSIAMAuthenticatorClusterIDRef")
	}
	if cluster := node.Get(given, "Cluster"); cluster == nil || node.IsMap(cluster) {
		members := node.Merge(config, cluster)
		node.Delete(members, "Cluster")
		node.Set(config, members, "Cluster")
	}
	return config
}
