package resourcelist

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/model/krmfile"
)

// isInput reports whether a function's config is to be read like one of the items.
func isInput(config *yaml.Node) bool {
	return kube.FunctionFor(config) != "" || krmfile.IsOurs(config) && node.Text(config, "kind") == api.KindPlatform
}

// Options reads a function's config: a Render, or the ConfigMap that kpt makes
// of a Kptfile's configMap and of key=value arguments. It returns the options of
// emit, and the values that were given for the function's own keys.
func Options(config *yaml.Node, f Function, findings *api.Findings) (options *api.Render, given map[string]string) {
	options, at := &api.Render{}, api.Origin{File: "functionConfig"}
	choices := f.Options
	if f.Emits {
		choices = []string{"path", "environment", "account", "allowRemoval"}
	}
	given = map[string]string{}
	switch kind := node.Text(config, "kind"); {
	case kind == api.KindRender && krmfile.IsOurs(config):
		options = api.ParseRender(at.File, Item{Root: config}.Plain(), findings)
	case kind == "ConfigMap":
		for key, value := range node.Fields(node.Get(config, "data")) {
			if slices.Contains(f.Options, key.Value) {
				given[key.Value] = node.Text(value)
				continue
			}
			switch text := node.Text(value); key.Value {
			case "path":
				options.Path = text
			case "environment":
				options.Environment = text
			case "account":
				options.Account = text
			case "allowRemoval":
				options.AllowRemoval = strings.Fields(strings.ReplaceAll(text, ",", " "))
			default:
				findings.Errorf(at.At("data", key.Value), "unknown option; %s", names.Suggest(key.Value, choices))
			}
		}
	case kind != "" && !isInput(config):
		findings.Errorf(at.At("kind"), "a %s cannot configure this function; use a Render of %s, or a ConfigMap", kind, api.APIVersion)
	}
	if !f.Emits && (options.Path+options.Environment+options.Account != "" || len(options.AllowRemoval) > 0) {
		findings.Errorf(at, "only the functions emit and render take options; move them there")
	}
	return options, given
}
