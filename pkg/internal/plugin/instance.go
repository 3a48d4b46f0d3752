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
	// Findings is where the methods report. To report elsewhere, copy the Instance and replace this field.
	Findings *api.Findings
	// Pool names a node pool, or is "" for the cluster as a whole.
	Pool string
	// Override, if set, can supply a file's text before ReadFile looks in the source tree.
	Override func(file string) (text string, ok bool)

	settings    *yaml.Node // the resource's values, config and nodePools
	pools       pools
	values      map[string]any // .Values in templates, merged and rendered
	otherValues map[string]any // .Plugins in templates: the other plugins' values, by plugin
}

// Enabled returns the plugins of an environment in one account, ordered by name.
// A plugin that has an error is reported, and left out.
func Enabled(u *krm.Unit, place krm.Place) []*Instance {
	var all []*Instance
	for _, r := range u.Config.Environment(place.Environment).Resources {
		if r.Plugin == nil || !slices.Contains(r.Spec.Locations.Accounts, place.Account) {
			continue
		}
		duplicate := slices.IndexFunc(all, func(i *Instance) bool { return i.Plugin.Name == r.Plugin.Name && !i.Resource.Retired })
		if duplicate >= 0 && !r.Retired {
			u.Errorf(r.Origin, "the plugin %s is also enabled in %s at %s; keep one, with only or except, or vary its values with templated: true",
				r.Plugin.Name, place.Environment, all[duplicate].Resource.Origin.Position())
		} else if i := newInstance(u, r, place); i != nil {
			all = append(all, i)
		}
	}
	slices.SortStableFunc(all, func(a, b *Instance) int { return strings.Compare(a.Plugin.Name, b.Plugin.Name) })
	for _, i := range all {
		for _, other := range all {
			if other != i && !other.Resource.Retired {
				i.otherValues[other.Plugin.Name] = other.values
				i.otherValues[camelCase(other.Plugin.Name)] = other.values
			}
		}
	}
	return all
}

// camelCase turns cert-manager into certManager. That was a plugin's key in kube-aws,
// and unlike a name with a dash it can follow a dot in a template.
func camelCase(name string) string {
	words := strings.Split(name, "-")
	for i := 1; i < len(words); i++ {
		if words[i] != "" {
			words[i] = strings.ToUpper(words[i][:1]) + words[i][1:]
		}
	}
	return strings.Join(words, "")
}

// newInstance returns nil after reporting an error.
func newInstance(u *krm.Unit, r *api.Resource, place krm.Place) *Instance {
	i := &Instance{
		Definition: Read(r.Plugin, &u.Findings), Plugin: r.Plugin, Resource: r,
		Place: place, Unit: u, Findings: &u.Findings, otherValues: map[string]any{},
	}
	settings := node.Map("values", node.Merge(r.Spec.Values), "config", node.Merge(r.Spec.Config))
	if r.Spec.NodePools != nil {
		node.Set(settings, r.Spec.NodePools, "nodePools")
	}
	i.settings = manifest.NewFiller(u, r, place).Render(r.Origin.At("spec"), settings)
	if i.settings == nil || i.Definition == nil {
		return nil
	}
	i.pools = readPools(i.Findings, r.Origin.At("spec", "nodePools"), node.Get(i.settings, "nodePools"))
	if !i.mergeValues(nil) {
		return nil
	}
	return i
}

// mergeValues lays the resource's values, and then a pool's, over the plugin's defaults.
// A value may be a template. It is rendered once, and sees the other values unrendered.
func (i *Instance) mergeValues(poolValues *yaml.Node) (ok bool) {
	given := node.Get(i.settings, "values")
	merged := node.Merge(i.Spec.Cluster.Values, given, poolValues)
	i.values, ok = node.Value(merged).(map[string]any)
	node.WalkScalars(merged, func(path []string, scalar *yaml.Node, isKey bool) {
		if isKey || !strings.Contains(scalar.Value, "{{") || !strings.Contains(scalar.Value, "}}") {
			return
		}
		at := i.Spec.Cluster.Origin.At("values").At(path...)
		if node.Get(given, path...) != nil {
			at = i.Resource.Origin.At("spec", "values").At(path...)
		}
		text, rendered := i.RenderText(at, scalar.Value)
		*scalar = *node.String(text)
		ok = ok && rendered
	})
	i.values, _ = node.Value(merged).(map[string]any)
	return ok
}

// templateConfig returns the resource's spec.config, as templates see it in .Config.
func (i *Instance) templateConfig() *yaml.Node {
	given := node.Get(i.settings, "config")
	// In kube-aws, each field could be read both as .Config.X and as .Config.Cluster.X.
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
