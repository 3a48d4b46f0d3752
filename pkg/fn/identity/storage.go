package identity

import (
	"cmp"
	"slices"
	"strconv"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

var sslModes = []string{"disable", "require", "verify-ca", "verify-full"}

// storage returns the storage section of Dex's configuration. The settings for
// connecting to Postgres are not in it: they reach Dex as PG* variables.
func (d *dex) storage() *yaml.Node {
	p := d.config.Storage.Postgres
	if p == nil {
		return node.Map("type", "kubernetes", "config", node.Map("inCluster", true))
	}
	mode := cmp.Or(p.SSLMode, "disable")
	if !slices.Contains(sslModes, mode) {
		d.Errorf(p.Origin.At("sslMode"), "unknown mode %q; %s", mode, names.Suggest(mode, sslModes))
	}
	if number, err := strconv.ParseUint(p.Port, 10, 16); p.Port != "" && (err != nil || number == 0) {
		d.Errorf(p.Origin.At("port"), "%q is not a port; write a number from 1 to 65535", p.Port)
	}
	password := secretField{
		located: located{p.Origin.At("password"), p.Password},
		owner:   "postgres", key: "password", defaultSecret: d.name() + "-postgres",
	}
	hasPassword := d.setSecretVariable("PGPASSWORD", password)
	if !hasPassword {
		d.envFrom = append(d.envFrom, node.Map("secretRef", node.Map("name", password.defaultSecret)))
	}
	for _, setting := range []struct{ field, variable, value string }{
		{"host", "PGHOST", p.Host}, {"port", "PGPORT", p.Port}, {"database", "PGDATABASE", p.Database}, {"user", "PGUSER", p.User},
	} {
		if setting.value == "" && hasPassword && setting.field != "port" {
			d.Errorf(p.Origin.At(setting.field), "%s is required beside a password; add it", setting.field)
		}
		d.setVariable(setting.variable, setting.value)
	}
	return node.Map("type", "postgres", "config", node.Map("ssl", node.Map("mode", mode)))
}

// rbac returns the objects that let Dex keep its state in custom resources, whose
// definitions Dex creates itself. With Postgres it needs no such objects.
func (d *dex) rbac() []*yaml.Node {
	if d.config.Storage.Postgres != nil {
		return nil
	}
	const group = "rbac.authorization.k8s.io"
	// Neither part can hold a dot, so no two identities of a cluster share this name.
	name := d.name() + "." + d.namespace
	role := d.object(group+"/v1", "ClusterRole", name, "rules", node.Seq(
		node.Map("apiGroups", node.Seq("dex.coreos.com"), "resources", node.Seq("*"), "verbs", node.Seq("*")),
		node.Map("apiGroups", node.Seq("apiextensions.k8s.io"), "resources", node.Seq("customresourcedefinitions"), "verbs", node.Seq("create"))))
	binding := d.object(group+"/v1", "ClusterRoleBinding", name,
		"roleRef", node.Map("apiGroup", group, "kind", "ClusterRole", "name", name),
		"subjects", node.Seq(node.Map("kind", "ServiceAccount", "name", d.name(), "namespace", d.namespace)))
	node.Delete(role, "metadata", "namespace")
	node.Delete(binding, "metadata", "namespace")
	return []*yaml.Node{d.object("v1", "ServiceAccount", d.name()), role, binding}
}
