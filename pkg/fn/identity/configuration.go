package identity

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"
	"time"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

const (
	configFolder         = "/etc/dex/cfg"
	configFile           = "dexConfig.yaml"
	dexPort              = 5556
	clientSecretVariable = "DEX_CLIENT_SECRET"
)

// configuration returns the text of Dex's configuration file. It leaves out the
// settings that are not given, since Dex refuses some zero values.
func (d *dex) configuration(themed bool) string {
	identity := &d.identity
	config := node.Map(
		"issuer", identity.IssuerURL,
		"web", node.Map("http", fmt.Sprintf("0.0.0.0:%d", dexPort)),
		"frontend", node.Map(
			"issuer", cmp.Or(identity.WebConfig.Title, d.prefix),
			"logoURL", cmp.Or(identity.WebConfig.Theme.LogoURL, "theme/logo.png")),
		"oauth2", node.Map("skipApprovalScreen", true, "alwaysShowLoginScreen", identity.AlwaysShowLoginScreen),
		"staticClients", node.Seq(d.client()),
		"storage", d.storage(),
		"connectors", d.connectors(),
		"enablePasswordDB", false)
	if themed {
		// Without dir, Dex serves the files that are built into it.
		setUnlessEmpty(config, webFolder, "frontend", "dir")
		setUnlessEmpty(config, themeName, "frontend", "theme")
	}
	setUnlessEmpty(config, d.duration("idTokensExpiration", identity.IDTokensExpiration), "expiry", "idTokens")
	setUnlessEmpty(config, d.duration("signingKeysExpiration", identity.SigningKeysExpiration), "expiry", "signingKeys")
	// The round trip through Go values drops the source's comments and key order,
	// which would otherwise change the checksum and restart the pods.
	text, err := node.Encode(node.From(node.Value(config)))
	if err != nil {
		d.Errorf(d.config.Origin, "Dex's configuration cannot be written: %v", err)
	}
	return string(text)
}

func (d *dex) duration(field, text string) string {
	if length, err := time.ParseDuration(text); text != "" && (err != nil || length <= 0) {
		d.Errorf(d.identity.Origin.At(field), "Dex does not take %q as a lifetime; write it like 24h or 90m", text)
	}
	return text
}

func (d *dex) client() *yaml.Node {
	id := cmp.Or(d.config.ClientID, d.prefix)
	client := node.Map("id", id, "name", id, "secretEnv", clientSecretVariable)
	clientSecret := secretField{
		located: located{d.config.Origin.At("clientSecret"), d.config.ClientSecret},
		owner:   "client", key: "secret", defaultSecret: d.name() + "-client",
	}
	if !d.setSecretVariable(clientSecretVariable, clientSecret) {
		d.setFromSecret(clientSecretVariable, clientSecret.defaultSecret, clientSecretVariable)
	}
	at := d.identity.Origin.At("oidcRedirectUris")
	var uris []*yaml.Node
	for i, uri := range d.identity.RedirectURIs {
		if uri == "" {
			continue // a template leaves out a URI by rendering it empty
		}
		d.parseURL(at.Item(i), uri)
		uris = append(uris, node.String(uri))
	}
	if len(uris) == 0 {
		d.Warnf(at, "without a redirect URI no login can finish; list the application's callback here")
	} else {
		node.Set(client, listOf(uris), "redirectURIs")
	}
	return client
}

// readIssuer sets d.issuer, which stays nil after an error.
func (d *dex) readIssuer() {
	at := d.identity.Origin.At("identityIssuerURL")
	switch issuer := d.parseURL(at, d.identity.IssuerURL); {
	case issuer == nil:
	case issuer.Scheme != "https" && issuer.Scheme != "http" || issuer.Hostname() == "" || strings.ContainsAny(d.identity.IssuerURL, "?#"):
		d.Errorf(at, "an issuer is an http or https URL with no query or fragment; write it like https://login.example.com/dex")
	default:
		d.issuer = issuer
	}
}

// parseURL returns nil after an error. The messages do not quote the URL, as it may hold a password.
func (d *dex) parseURL(at api.Origin, text string) *url.URL {
	switch parsed, err := url.Parse(text); {
	case strings.Contains(text, "{{"):
		d.Errorf(at, "this holds a template that nothing fills in; write the URL, or use Keelson's templates with templated: true")
	case err != nil || parsed.Scheme == "" || strings.Contains(text, " "):
		d.Errorf(at, "this is not a whole URL; write it like https://example.com/path")
	case parsed.User != nil:
		d.Errorf(at, "this URL holds a login; remove it")
	default:
		return parsed
	}
	return nil
}
