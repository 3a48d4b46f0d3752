package fiaas

import (
	"cmp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

var (
	// artifactEnv is always set with the prefix FIAAS_. The bare names are deprecated.
	artifactEnv = []string{"ARTIFACT_NAME", "IMAGE", "VERSION"}
	resourceEnv = map[string]string{
		"FIAAS_LIMITS_CPU": "limits.cpu", "FIAAS_LIMITS_MEMORY": "limits.memory",
		"FIAAS_REQUESTS_CPU": "requests.cpu", "FIAAS_REQUESTS_MEMORY": "requests.memory",
	}
	podEnv    = map[string]string{"FIAAS_NAMESPACE": "metadata.namespace", "FIAAS_POD_NAME": "metadata.name"}
	statsdEnv = map[string]string{"STATSD_HOST": "localhost", "STATSD_PORT": "8125"}
)

// managesVariable reports whether every application gets the environment variable,
// with a value that neither the platform nor the fiaas.yml may override.
func (o *Options) managesVariable(name string) bool {
	short, prefixed := strings.CutPrefix(name, "FIAAS_")
	describesArtifact := slices.Contains(artifactEnv, short) && (prefixed || !o.noDeprecatedEnv)
	return describesArtifact || resourceEnv[name] != "" || podEnv[name] != ""
}

func (a *app) containerEnv() *yaml.Node {
	o := a.options
	values := map[string]string{"CONSTRETTO_TAGS": "kubernetes", "FIAAS_INFRASTRUCTURE": o.infrastructure, "LOG_FORMAT": o.logFormat, "LOG_STDOUT": "true"}
	if e := o.environment; e != "" {
		values["CONSTRETTO_TAGS"] = "kubernetes-" + e + ",kubernetes," + e
		values["FIAAS_ENVIRONMENT"] = e
		values["FINN_ENV"] = e
	}
	values = merged(values, o.globalEnv, a.env)
	for name, value := range map[string]string{"ARTIFACT_NAME": a.name, "IMAGE": a.image, "VERSION": a.version} {
		values["FIAAS_"+name] = value
		if !o.noDeprecatedEnv {
			values[name] = value
		}
	}
	if a.datadog {
		values = merged(values, statsdEnv)
	}
	env := namedValues(values)
	for name, amount := range resourceEnv {
		appendItems(env, valueFrom(name, "resourceFieldRef", node.Map("containerName", a.name, "resource", amount, "divisor", "1")))
	}
	for name, path := range podEnv {
		appendItems(env, valueFrom(name, "fieldRef", node.Map("fieldPath", path)))
	}
	slices.SortFunc(env.Content, func(x, y *yaml.Node) int { return cmp.Compare(node.Text(x, "name"), node.Text(y, "name")) })
	return env
}

func valueFrom(name, source string, reference *yaml.Node) *yaml.Node {
	return node.Map("name", name, "valueFrom", node.Map(source, reference))
}
