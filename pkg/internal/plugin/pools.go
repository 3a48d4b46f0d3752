package plugin

import (
	"maps"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// pools is the parsed spec.nodePools of a resource.
type pools struct {
	byName map[string]pool
	// onlyListed keeps the plugin off all other workers. A bare name in the list sets it.
	onlyListed bool
}

type pool struct {
	disabled bool
	values   *yaml.Node
}

// readPools parses nodePools, which is a mapping from names to settings, or a list
// in which each entry is a bare name or has a name and settings.
func readPools(f *api.Findings, at api.Origin, n *yaml.Node) pools {
	p := pools{byName: map[string]pool{}}
	add := func(at api.Origin, name string, settings *yaml.Node) {
		if _, repeated := p.byName[name]; repeated || !names.IsLabel(name) {
			f.Errorf(at, "each node pool needs a name of its own, of letters, digits, '-', '_' and '.'")
			return
		}
		if !node.IsNull(settings) && !node.IsMap(settings) {
			f.Errorf(at, "a pool's settings are a mapping, with enabled and values")
		}
		settings = node.Merge(settings)
		enabled := node.Delete(settings, "enabled")
		if enabled != nil && enabled.Tag != yaml.NodeTagBool {
			f.Errorf(at.At("enabled"), "this must be true or false")
		}
		// kube-aws wrote values next to enabled, so every other field counts as a value too.
		values := node.Delete(settings, "values")
		p.byName[name] = pool{disabled: node.Text(enabled) == "false", values: node.Merge(settings, values)}
	}
	for name, settings := range node.Fields(n) {
		add(at.At(name.Value), name.Value, settings)
	}
	for i, item := range node.Items(n) {
		if node.IsMap(item) {
			settings := node.Copy(item)
			name := node.Delete(settings, "name")
			add(at.Item(i), node.Text(name), settings)
		} else {
			p.onlyListed = true
			add(at.Item(i), node.Text(item), nil)
		}
	}
	if !node.IsNull(n) && n.Kind == yaml.ScalarNode {
		f.Errorf(at, "this must be a list of node pools, or a mapping of their settings")
	}
	return p
}

// Pools returns, sorted, the node pools that any of the plugins names.
func Pools(instances []*Instance) []string {
	all := map[string]pool{}
	for _, i := range instances {
		maps.Copy(all, i.pools.byName)
	}
	return slices.Sorted(maps.Keys(all))
}

// OnPool returns a copy of the instance with a pool's values. It returns nil if the
// plugin does not run on that pool, or after reporting an error in the values.
// The pool "" stands for the workers of no named pool.
func (i *Instance) OnPool(name string) *Instance {
	settings, listed := i.pools.byName[name]
	if settings.disabled || i.pools.onlyListed && !listed {
		return nil
	}
	onPool := *i
	onPool.Pool = name
	if !onPool.mergeValues(settings.values) {
		return nil
	}
	return &onPool
}
