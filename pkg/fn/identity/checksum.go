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
		sources = append(sources, d.findSecret(r.Name))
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

// findSecret returns the Secret or ExternalSecret with that name, or nil if Keelson does not deploy it.
func (d *dex) findSecret(name string) *yaml.Node {
	if i := slices.IndexFunc(d.credentials, func(n *yaml.Node) bool { return kube.Identify(n).Name == name }); i >= 0 {
		return d.credentials[i]
	}
	return cmp.Or(d.renderedSecret(name), d.requestedSecret(name))
}

// renderedSecret returns a Secret that has already been rendered for Dex's namespace, or nil.
func (d *dex) renderedSecret(name string) *yaml.Node {
	for _, o := range d.Objects {
		if id := kube.Identify(o.Node); id.Is("", "Secret") && id.Name == name && d.isDeployedWithDex(o, id.Namespace) {
			return o.Node
		}
	}
	return nil
}

// requestedSecret predicts the Secret or ExternalSecret with that name which the
// credentials function will make when it runs later. It returns nil if there is none.
func (d *dex) requestedSecret(name string) *yaml.Node {
	environment := d.environment()
	if environment == nil {
		return nil
	}
	for _, o := range d.Objects {
		requestsCredential := o.Request != nil && o.Request.Function == "credentials"
		if !requestsCredential || o.Place != d.source.Place || o.Request.Index >= len(environment.Resources) {
			continue
		}
		r := environment.Resources[o.Request.Index]
		// The scratch unit's findings are dropped, because the credentials function reports them.
		scratch := &krm.Unit{Config: d.Config, Lock: d.Lock, Shared: d.Shared}
		template := manifest.NewFiller(scratch, r, o.Place).Render(api.Origin{}, r.Spec.Template)
		kind, account := node.Text(template, "data", "type"), node.Text(template, "data", "account")
		secretName := names.Clean(kind + "-" + account)
		if kind == "generic" {
			secretName = cmp.Or(node.Text(template, "metadata", "name"), secretName)
		}
		if secretName != name || !d.isDeployedWithDex(o, node.Text(template, "metadata", "namespace")) {
			continue
		}
		if sources := secret.ClosestSources(d.Shared, account, secret.CredentialPlace(d.Unit, o.Place)); len(sources) == 1 {
			return sources[0].Object(node.Map("name", name), "")
		}
	}
	return nil
}

// isDeployedWithDex reports whether o, which names the given namespace, goes to the
// same place and namespace as Dex. A withheld object counts only if Dex is withheld too.
func (d *dex) isDeployedWithDex(o *krm.Object, namespace string) bool {
	deployed := o.Withheld == "" || d.source.Withheld != ""
	return deployed && o.Place == d.source.Place && cmp.Or(namespace, d.defaultNamespace()) == d.namespace
}
