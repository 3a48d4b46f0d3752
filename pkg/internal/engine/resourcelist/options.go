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

// IsInput reports whether a function's config is to be read like one of the items.
func IsInput(config *yaml.Node) bool {
	return kube.FunctionFor(config) != "" || krmfile.IsOurs(config) && node.Text(config, "kind") == api.KindPlatform
}

// Options reads a function's config: a Render, or the ConfigMap that kpt makes
// of a Kptfile's configMap and of key=value arguments. own are the keys that the function
// takes itself, whose values it returns as given.
func Options(config *yaml.Node, emits bool, own []string, findings *api.Findings) (options *api.Render, given map[string]string) {
	options, at := &api.Render{}, api.Origin{File: "functionConfig"}
	choices := own
	if emits {
		choices = []string{"path", "environment", "account", "allowRemoval"}
	}
	given = map[string]string{}
	switch kind := node.Text(config, "kind"); {
	case kind == api.KindRender && krmfile.IsOurs(config):
		options = api.ParseRender(at.File, Item{Root: config}.Plain(), findings)
	case kind == "ConfigMap":
		for key, value := range node.Fields(node.Get(config, "data")) {
			if slices.Contains(own, key.Value) {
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
	case kind != "" && !IsInput(config):
		findings.Errorf(at.At("kind"), "a %s cannot configure this function; use a Render of %s, or a ConfigMap", kind, api.APIVersion)
	}
	if !emits && (options.Path+options.Environment+options.Account != "" || len(options.AllowRemoval) > 0) {
		findings.Errorf(at, "only the functions emit and render take options; move them there")
	}
	return options, given
}
