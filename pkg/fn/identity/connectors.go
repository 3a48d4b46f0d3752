package identity

import (
	"encoding/base64"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

var (
	// redirectingTypes are the types of connector that send the browser back to Dex's callback.
	redirectingTypes = []string{
		"oidc", "oauth", "saml", "samlExperimental", "github", "gitlab", "gitea", "google", "microsoft", "linkedin", "bitbucket-cloud", "openshift",
	}
	connectorTypes = slices.Concat(redirectingTypes, []string{"ldap", "keystone", "authproxy", "atlassian-crowd", "mockCallback", "mockPassword"})
)

// connectors returns the connectors that the Identity allows, in the form of Dex's configuration.
func (d *dex) connectors() *yaml.Node {
	allowed := d.identity.SupportedProviders
	for i, kind := range allowed {
		d.checkType(d.identity.Origin.At("supportedProviders").Item(i), kind)
	}
	given, ok := d.givenConnectors()
	var kept []*yaml.Node
	for i, c := range given {
		duplicate := slices.IndexFunc(given[:i], func(other *connector) bool { return other.ID == c.ID })
		switch {
		case !d.checkType(c.Origin.At("type"), c.Type):
			ok = false
		case len(allowed) > 0 && !slices.Contains(allowed, c.Type):
			d.Warnf(c.Origin.At("type"), "the connector %s is left out, as supportedProviders does not list %s; add it there, or remove the connector", c.ID, c.Type)
		case duplicate >= 0:
			d.Errorf(c.Origin.At("id"), "%q is also the id of the connector at %s; change one", c.ID, given[duplicate].Origin.Position())
		default:
			kept = append(kept, node.Map("type", c.Type, "id", c.ID, "name", c.Name, "config", d.connectorConfig(c)))
		}
	}
	if ok && len(kept) == 0 {
		d.Errorf(d.config.Origin.At("dexConnectors"), "no connector is left, so nobody could log in; list one under dexConnectors.value, of a type that supportedProviders allows")
	}
	return listOf(kept)
}

func (d *dex) checkType(at api.Origin, kind string) bool {
	known := slices.Contains(connectorTypes, kind)
	if !known {
		d.Errorf(at, "unknown connector type %q; %s", kind, names.Suggest(kind, connectorTypes))
	}
	return known
}

// givenConnectors returns the connectors that dexConnectors lists, or that it reads
// from a Secret. The second result is false after an error.
func (d *dex) givenConnectors() ([]*connector, bool) {
	given := d.config.Connectors
	at := d.config.Origin.At("dexConnectors")
	const instead = "list the connectors under dexConnectors.value, and seal their secrets with keelson seal"
	switch {
	case given.ValueEncrypted != "":
		d.Errorf(at.At("valueEncrypted"), "only the KOTS installation that encrypted this can read it; %s", instead)
		return nil, false
	case given.ValueFrom == nil:
		return given.Value, true
	case len(given.Value) > 0:
		d.Errorf(at.At("valueFrom"), "both value and valueFrom give connectors; keep one")
		return nil, false
	}
	ref := given.ValueFrom.SecretKeyRef
	roots, err := node.Parse(d.readSecret(ref))
	if err == nil && len(roots) == 1 {
		roots[0], err = node.Expand(roots[0])
	}
	if err != nil || len(roots) != 1 {
		d.Errorf(ref.Origin, "rendering reads no cluster, and the environment has no plain Secret %s whose key %s lists connectors; %s", ref.Name, ref.Key, instead)
		return nil, false
	}
	var connectors []*connector
	ref.Origin.DecodeInherited(node.WithoutLines(roots[0]), &connectors, &d.Findings)
	return connectors, !d.failed()
}

// readSecret returns a value of a Secret that is deployed in the clear beside Dex, or nil.
func (d *dex) readSecret(ref *secretKey) []byte {
	rendered := d.renderedSecret(ref.Name)
	if kube.Encrypted(rendered) {
		return nil
	}
	if text := node.Text(rendered, "stringData", ref.Key); text != "" {
		return []byte(text)
	}
	data, err := base64.StdEncoding.DecodeString(node.Text(rendered, "data", ref.Key))
	if err != nil {
		return nil
	}
	return data
}

func (d *dex) connectorConfig(c *connector) *yaml.Node {
	config := located{c.Origin.At("config"), node.Copy(c.Config)}
	if config.value == nil {
		config.value = node.Map()
	}
	if !node.IsMap(config.value) {
		d.Errorf(config.at, "this must be a mapping of fields")
		return config.value
	}
	d.replaceSecrets(c, config, nil)
	d.checkFieldTypes(config)
	if d.issuer == nil || !slices.Contains(redirectingTypes, c.Type) {
		return config.value
	}
	callback := strings.TrimRight(d.identity.IssuerURL, "/") + "/callback"
	field := "redirectURI"
	for key := range node.Fields(config.value) {
		if strings.EqualFold(key.Value, field) { // Dex ignores the case of field names
			field = key.Value
		}
	}
	switch givenURI := node.Text(config.value, field); {
	case givenURI == "" || givenURI == callback:
	case c.Type == "oidc":
		d.Warnf(config.at.At(field), "this is replaced by Dex's callback, %s; remove it", callback)
	default:
		d.Warnf(config.at.At(field), "logins fail unless this is Dex's callback, %s; remove it", callback)
		return config.value
	}
	setUnlessEmpty(config.value, callback, field)
	return config.value
}
