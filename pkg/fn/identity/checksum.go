package identity

import (
	"cmp"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/model/manifest"
	"github.com/keelson-fn/keelson/pkg/internal/secret"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// checksum digests what Dex reads only when it starts, so that a change restarts it.
func (d *dex) checksum(configuration string, theme, pod *yaml.Node) string {
	parts := []*yaml.Node{node.String(configuration)}
	sources := []*yaml.Node{theme}
	for _, r := range kube.References(node.Get(pod, "containers")) {
		sources = append(sources, d.secret(r.Name))
	}
	for _, source := range sources {
		for _, field := range []string{"data", "binaryData", "stringData", "spec"} {
			if content := node.Get(source, field); content != nil {
				parts = append(parts, content)
			}
		}
	}
	return node.Hash(parts...)
}

// secret returns the Secret or ExternalSecret of a name, or nil if it is not Keelson's to deploy.
func (d *dex) secret(name string) *yaml.Node {
	if i := slices.IndexFunc(d.credentials, func(n *yaml.Node) bool { return kube.Identify(n).Name == name }); i >= 0 {
		return d.credentials[i]
	}
	return cmp.Or(d.neighbour(name), d.requested(name))
}

// neighbour returns a Secret that has been rendered for Dex's namespace, or nil.
func (d *dex) neighbour(name string) *yaml.Node {
	for _, o := range d.Objects {
		if id := kube.Identify(o.Node); id.Is("", "Secret") && id.Name == name && d.isBeside(o, id.Namespace) {
			return o.Node
		}
	}
	return nil
}

// requested returns what the function credentials, which runs later, will make of that name, or nil.
func (d *dex) requested(name string) *yaml.Node {
	environment := d.environment()
	for _, o := range d.Objects {
		if environment == nil || o.Place != d.source.Place || o.Request == nil || o.Request.Function != "credentials" || o.Request.Index >= len(environment.Resources) {
			continue
		}
		r := environment.Resources[o.Request.Index]
		quiet := &krm.Unit{Config: d.Config, Lock: d.Lock, Shared: d.Shared} // the findings are that function's to report
		template := manifest.NewFiller(quiet, r, o.Place).Render(api.Origin{}, r.Spec.Template)
		kind, account := node.Text(template, "data", "type"), node.Text(template, "data", "account")
		made := names.Clean(kind + "-" + account)
		if kind == "generic" {
			made = cmp.Or(node.Text(template, "metadata", "name"), made)
		}
		if made != name || !d.isBeside(o, node.Text(template, "metadata", "namespace")) {
			continue
		}
		if sources := secret.Closest(d.Shared, account, secret.Inherited(d.Unit, o.Place)); len(sources) == 1 {
			return sources[0].Object(node.Map("name", name), "")
		}
	}
	return nil
}

func (d *dex) isBeside(o *krm.Object, namespace string) bool {
	deployed := o.Withheld == "" || d.source.Withheld != ""
	return deployed && o.Place == d.source.Place && cmp.Or(namespace, d.defaultNamespace()) == d.namespace
}
