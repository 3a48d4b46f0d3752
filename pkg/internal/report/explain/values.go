package explain

import (
	"encoding/json"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/base/tmpl"
)

// templateKeys returns the keys that the templates in sources read from one field of their data,
// such as .Values. all is set if the templates may read any key of that field.
func templateKeys(r *api.Resource, sources []*yaml.Node, field string) (keys []string, all bool) {
	for _, n := range sources {
		node.WalkScalars(n, func(_ []string, scalar *yaml.Node, isKey bool) {
			if !r.Templated || isKey || !strings.Contains(scalar.Value, "{{") {
				return
			}
			if template, err := tmpl.Parse(scalar.Value, tmpl.Options{}); err == nil {
				named, whole := template.Uses(field)
				keys = append(keys, named...)
				all = all || whole
			}
		})
	}
	return names.SortedUnique(keys), all
}

// layer is one source of values, such as the Platform or the environment. In a list of layers, the later one wins.
type layer struct {
	owner  string
	at     api.Origin
	values *yaml.Node
}

func layerAt(owner string, at api.Origin) layer { return layer{owner, at, at.Written()} }

// printValues prints each value that the object's templates read, with the layers that set it.
func (t *tracer) printValues(sources []*yaml.Node, secrets secretFilter) {
	platform := t.unit.Shared.Platform
	shared := layerAt("the config", t.unit.Config.Origin.At("values"))
	if release := t.oldSnapshot(); release != nil {
		if roots, err := node.Parse([]byte(release.Snapshot)); err == nil && len(roots) == 1 {
			shared = layer{owner: "the config's snapshot " + release.Version.Tag, values: node.Get(roots[0], "values")}
		}
	}
	layers := []layer{
		layerAt("the Platform", platform.Origin.At("values")),
		layerAt("the account", platform.Origin.At("accounts", t.Place.Account, "values")),
		shared,
		layerAt("the environment", t.environment.Origin.At("values")),
	}
	merged := node.Merge(platform.Account(t.Place.Account).Values, t.environment.Values)
	keys, all := templateKeys(t.Resource, sources, "Values")
	for key, value := range node.Fields(merged) {
		if all || slices.Contains(keys, key.Value) {
			t.printLeaves("value", []string{key.Value}, value, layers, secrets)
		}
	}
	for _, key := range keys {
		if !hasPath(merged, []string{key}) {
			t.linef(1, "value %s is not set", key)
		}
	}
}

// printLeaves prints a line for each value below a path. Mappings merge key by key, so each leaf may come from another layer.
func (t *tracer) printLeaves(noun string, path []string, n *yaml.Node, layers []layer, secrets secretFilter) {
	if node.IsMap(n) && len(n.Content) > 0 {
		for key, value := range node.Fields(n) {
			t.printLeaves(noun, append(slices.Clip(path), key.Value), value, layers, secrets)
		}
		return
	}
	var setters []string
	for _, l := range slices.Backward(layers) {
		if !hasPath(l.values, path) {
			continue
		}
		if l.at.File != "" {
			l.owner += " at " + t.position(l.at.At(path...))
		}
		setters = append(setters, l.owner)
	}
	from := ""
	if len(setters) > 0 {
		from = ", set by " + strings.Join(setters, ", over ")
	}
	t.linef(1, "%s %s = %s%s", noun, strings.Join(path, "."), secrets.format(path, n), from)
}

// hasPath reports whether a mapping has the path, even if the value there is null.
func hasPath(n *yaml.Node, path []string) bool {
	for key, value := range node.Fields(n) {
		if key.Value == path[0] {
			return len(path) == 1 || hasPath(value, path[1:])
		}
	}
	return false
}

func (t *tracer) printVariables(secrets secretFilter) {
	for _, v := range t.Resource.Spec.Variables {
		value := node.String(v.Value)
		if v.ListValues != nil {
			value = node.Seq()
			for _, item := range v.ListValues {
				value.Content = append(value.Content, node.String(item))
			}
		}
		t.linef(1, "package variable %s = %s, set at %s", v.Name, secrets.format([]string{v.Name}, value), t.position(v.Origin))
	}
}

func (t *tracer) printPluginValues(secrets secretFilter) {
	r := t.Resource
	if r.Plugin == nil {
		return
	}
	layers := []layer{
		layerAt("the plugin", r.Plugin.Definition.At("spec", "cluster", "values")),
		{"the entry", r.Origin.At("spec", "values"), r.Spec.Values},
	}
	for key, value := range node.Fields(node.Merge(layers[0].values, layers[1].values)) {
		t.printLeaves("plugin value", []string{key.Value}, value, layers, secrets)
	}
}

func asJSON(n *yaml.Node) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(node.Value(n)) != nil {
		return n.Value // JSON cannot express .inf or .nan
	}
	return strings.TrimSpace(text.String())
}
