package identity

import (
	"cmp"
	"net/url"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// dex is one identity service in one place, while its objects are made.
type dex struct {
	*krm.Unit
	source       *krm.Object // the request or the Identity
	firstFinding int         // the index in Findings of the first finding about this Dex

	prefix, namespace, image string
	labels                   *yaml.Node // the Identity's labels, which every object gets
	account                  api.Account
	identity                 identitySpec
	config                   configSpec
	rawConfig                *yaml.Node
	issuer                   *url.URL

	// Reading the specs collects the pod's variables, and the Secrets or
	// ExternalSecrets of the credentials that those variables read.
	env, envFrom []*yaml.Node
	credentials  []*yaml.Node
}

func newDex(u *krm.Unit, source *krm.Object, name, namespace located) *dex {
	d := &dex{
		Unit: u, source: source, firstFinding: len(u.Findings), prefix: node.Text(name.value),
		image: defaultImage, account: u.Shared.Platform.Account(source.Place.Account),
	}
	d.namespace = cmp.Or(node.Text(namespace.value), d.defaultNamespace())
	// Of Dex's objects, the Service has the strictest name: a DNS label that starts with a letter.
	if !names.IsNamespace(d.name()) || d.name()[0] < 'a' {
		d.Errorf(name.at, "%q cannot start the names of Dex's objects; use at most 59 lower-case letters, digits and '-', the first a letter", d.prefix)
	}
	if !names.IsNamespace(d.namespace) {
		d.Errorf(namespace.at, "%q cannot be a namespace; use at most 63 lower-case letters, digits and '-'", d.namespace)
	}
	return d
}

// defaultNamespace returns the namespace of an object that does not name its own.
func (d *dex) defaultNamespace() string {
	if e := d.environment(); e != nil && e.Namespace != "" {
		return e.Namespace
	}
	return "default"
}

// environment returns Dex's environment, or nil if Dex is standalone.
func (d *dex) environment() *api.Environment {
	if d.Config == nil {
		return nil
	}
	return d.Config.Environment(d.source.Place.Environment)
}

func (d *dex) name() string { return d.prefix + "-dex" }

func (d *dex) failed() bool {
	findings := d.Findings[d.firstFinding:]
	return findings.Has(api.Error)
}

// build returns Dex's objects, or nil if the specs have an error or turn Dex off.
func (d *dex) build(identity, config located) []*krm.Object {
	d.rawConfig = config.value
	d.decode(identity, &d.identity)
	d.decode(config, &d.config)
	switch enabled := d.config.Enabled; {
	case d.failed():
		return nil
	case enabled == nil:
		d.Warnf(config.at.At("enabled"), "no Dex is made without enabled: true; add it, or write enabled: false")
		return nil
	case !*enabled:
		d.Notef(config.at.At("enabled"), "no Dex is made, as enabled is false")
		return nil
	}
	d.warnUnused()
	d.readIssuer()
	theme := d.theme()
	configuration := d.configuration(theme != nil)
	exposed := d.expose()
	if d.failed() {
		return nil
	}
	// The configuration names variables but holds no secret value, so it may be written to git.
	configSecret := d.object("v1", "Secret", d.name(), "stringData", node.Map(configFile, configuration))
	var objects []*krm.Object
	for _, n := range slices.Concat(d.rbac(), d.credentials, []*yaml.Node{configSecret, theme, d.deployment(configuration, theme)}, exposed) {
		if n != nil {
			objects = append(objects, d.source.With(n))
		}
	}
	return objects
}

func (d *dex) decode(spec located, target any) {
	if node.IsNull(spec.value) {
		spec.value = node.Map() // so that decoding reports the required fields as missing
	}
	spec.at.DecodeInherited(spec.value, target, &d.Findings)
}

func (d *dex) metadata(name string) *yaml.Node {
	labels := node.Map("kots.io/kotsadm", "true", "kots.io/backup", "velero", "kots.io/identity", d.prefix)
	for key, value := range node.Fields(d.labels) {
		node.Set(labels, node.String(value.Value), key.Value)
	}
	return node.Map("name", name, "namespace", d.namespace, "labels", labels)
}

// object returns an object with Dex's metadata. fields alternates keys and values, as for node.Map.
func (d *dex) object(apiVersion, kind, name string, fields ...any) *yaml.Node {
	return node.Map(append([]any{"apiVersion", apiVersion, "kind", kind, "metadata", d.metadata(name)}, fields...)...)
}

// setUnlessEmpty sets the field at a path to a string, unless the string is empty.
func setUnlessEmpty(n *yaml.Node, value string, path ...string) {
	if value != "" {
		node.Set(n, node.String(value), path...)
	}
}

func listOf(items []*yaml.Node) *yaml.Node {
	n := node.Seq()
	n.Content = items
	return n
}
