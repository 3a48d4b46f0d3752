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
	firstFinding int         // those before it are about other things

	prefix, namespace, image string
	labels                   *yaml.Node // beside KOTS's own
	account                  api.Account
	identity                 identitySpec
	config                   configSpec
	rawConfig                *yaml.Node
	issuer                   *url.URL

	// What reading the specs has found that the pod needs.
	env, envFrom []*yaml.Node
	credentials  []*yaml.Node
}

func newDex(u *krm.Unit, source *krm.Object, name, namespace written) *dex {
	d := &dex{
		Unit: u, source: source, firstFinding: len(u.Findings), prefix: node.Text(name.value),
		image: defaultImage, account: u.Shared.Platform.Account(source.Place.Account),
	}
	d.namespace = cmp.Or(node.Text(namespace.value), d.defaultNamespace())
	// A Service's name is the strictest.
	if !names.IsNamespace(d.name()) || d.name()[0] < 'a' {
		d.Errorf(name.at, "%q cannot start the names of Dex's objects; use at most 59 lower-case letters, digits and '-', the first a letter", d.prefix)
	}
	if !names.IsNamespace(d.namespace) {
		d.Errorf(namespace.at, "%q cannot be a namespace; use at most 63 lower-case letters, digits and '-'", d.namespace)
	}
	return d
}

// defaultNamespace returns the one for an object that names none.
func (d *dex) defaultNamespace() string {
	if e := d.environment(); e != nil && e.Namespace != "" {
		return e.Namespace
	}
	return "default"
}

// environment is nil outside any.
func (d *dex) environment() *api.Environment {
	if d.Config == nil {
		return nil
	}
	return d.Config.Environment(d.source.Place.Environment)
}

func (d *dex) name() string { return d.prefix + "-dex" }

func (d *dex) failed() bool {
	own := d.Findings[d.firstFinding:]
	return own.Has(api.Error)
}

// build returns the objects, or none if the specs have an error or turn Dex off.
func (d *dex) build(identity, config written) []*krm.Object {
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
	// It holds no secret, only the names of variables, and so may stand in git.
	secret := d.object("v1", "Secret", d.name(), "stringData", node.Map(configFile, configuration))
	var objects []*krm.Object
	for _, n := range slices.Concat(d.rbac(), d.credentials, []*yaml.Node{secret, theme, d.deployment(configuration, theme)}, exposed) {
		if n != nil {
			objects = append(objects, d.source.With(n))
		}
	}
	return objects
}

func (d *dex) decode(spec written, target any) {
	if node.IsNull(spec.value) {
		spec.value = node.Map() // so that what is required is reported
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

// object returns one with further fields, given as for node.Map.
func (d *dex) object(apiVersion, kind, name string, fields ...any) *yaml.Node {
	return node.Map(append([]any{"apiVersion", apiVersion, "kind", kind, "metadata", d.metadata(name)}, fields...)...)
}

// setText sets a field unless its value is empty.
func setText(n *yaml.Node, value string, path ...string) {
	if value != "" {
		node.Set(n, node.String(value), path...)
	}
}

func list(items []*yaml.Node) *yaml.Node {
	n := node.Seq()
	n.Content = items
	return n
}
