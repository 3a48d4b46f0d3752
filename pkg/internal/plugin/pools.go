package plugin

import (
	"maps"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// pools is a resource's nodePools.
type pools struct {
	byName map[string]pool
	// only is set by a list of bare names, which keeps the plugin off other workers.
	only bool
}

type pool struct {
	disabled bool
	values   *yaml.Node
}

// readPools takes a list of names, or settings by name, as a mapping or a list.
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
		// In kube-aws the values stood beside enabled.
		values := node.Delete(settings, "values")
		p.byName[name] = pool{node.Text(enabled) == "false", node.Merge(settings, values)}
	}
	for name, settings := range node.Fields(n) {
		add(at.At(name.Value), name.Value, settings)
	}
	for i, item := range node.Items(n) {
		if item = node.Copy(item); node.IsMap(item) {
			add(at.Item(i), node.Text(node.Delete(item, "name")), item)
		} else {
			p.only = true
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

// OnPool returns the plugin as a pool's workers get it, or nil if they do not.
// The pool "" stands for the workers of no named pool.
func (i *Instance) OnPool(name string) *Instance {
	settings, listed := i.pools.byName[name]
	if settings.disabled || i.pools.only && !listed {
		return nil
	}
	c := *i
	if c.Pool = name; !c.mergeValues(settings.values) {
		return nil
	}
	return &c
}
