package identity

import (
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// identitySpec is the spec of KOTS's Identity.
type identitySpec struct {
	Origin                api.Origin `yaml:"-"`
	IssuerURL             string     `yaml:"identityIssuerURL" is:"required"`
	RedirectURIs          []string   `yaml:"oidcRedirectUris"`
	AlwaysShowLoginScreen bool       `yaml:"oauth2AlwaysShowLoginScreen"`
	SigningKeysExpiration string     `yaml:"signingKeysExpiration"`
	IDTokensExpiration    string     `yaml:"idTokensExpiration"`
	SupportedProviders    []string   `yaml:"supportedProviders"`
	WebConfig             struct {
		Title string    `yaml:"title"`
		Theme themeSpec `yaml:"theme"`
	} `yaml:"webConfig"`

	// Dex has no use for these fields; see warnUnused.
	RequireIdentityProvider bool       `yaml:"requireIdentityProvider"`
	Roles                   *yaml.Node `yaml:"roles"`
}

type themeSpec struct {
	Origin  api.Origin `yaml:"-"`
	Style   string     `yaml:"styleCssBase64"`
	LogoURL string     `yaml:"logoUrl"`
	Logo    string     `yaml:"logoBase64"`
	Favicon string     `yaml:"faviconBase64"`
}

// configSpec is the spec of KOTS's IdentityConfig.
type configSpec struct {
	Origin       api.Origin `yaml:"-"`
	Enabled      *bool      `yaml:"enabled"`
	ClientID     string     `yaml:"clientID"`
	ClientSecret *yaml.Node `yaml:"clientSecret"`
	Connectors   struct {
		Value          []*connector `yaml:"value"`
		ValueEncrypted string       `yaml:"valueEncrypted"`
		ValueFrom      *valueFrom   `yaml:"valueFrom"`
	} `yaml:"dexConnectors"`
	Storage struct {
		Postgres *postgresSpec `yaml:"postgresConfig"`
	} `yaml:"storage"`
	Exposure exposureSpec `yaml:"ingressConfig"`

	// Dex has no use for these fields; see warnUnused.
	IdentityServiceAddress string     `yaml:"identityServiceAddress"`
	AdminConsoleAddress    string     `yaml:"adminConsoleAddress"`
	DisablePasswordAuth    bool       `yaml:"disablePasswordAuth"`
	Groups                 *yaml.Node `yaml:"groups"`
	CACert                 string     `yaml:"caCertPemBase64"`
	InsecureSkipTLSVerify  bool       `yaml:"insecureSkipTLSVerify"`
}

type connector struct {
	Origin api.Origin `yaml:"-"`
	Type   string     `yaml:"type" is:"required"`
	ID     string     `yaml:"id" is:"required"`
	Name   string     `yaml:"name" is:"required"`
	Config *yaml.Node `yaml:"config"`
}

type valueFrom struct {
	SecretKeyRef *secretKey `yaml:"secretKeyRef" is:"required"`
}

type secretKey struct {
	Origin api.Origin `yaml:"-"`
	Name   string     `yaml:"name" is:"required"`
	Key    string     `yaml:"key" is:"required"`
}

type postgresSpec struct {
	Origin   api.Origin `yaml:"-"`
	Host     string     `yaml:"host"`
	Port     string     `yaml:"port"`
	Database string     `yaml:"database"`
	User     string     `yaml:"user"`
	Password *yaml.Node `yaml:"password"`
	SSLMode  string     `yaml:"sslMode"`
}

type exposureSpec struct {
	Origin   api.Origin   `yaml:"-"`
	Enabled  bool         `yaml:"enabled"`
	Ingress  *ingressSpec `yaml:"ingress"`
	NodePort struct {
		Port int `yaml:"port"`
	} `yaml:"nodePort"`
}

type ingressSpec struct {
	Origin        api.Origin        `yaml:"-"`
	Host          string            `yaml:"host"`
	Path          string            `yaml:"path"`
	TLSSecretName string            `yaml:"tlsSecretName"`
	ClassName     string            `yaml:"ingressClassName"`
	Annotations   map[string]string `yaml:"annotations"`
}

// warnUnused reports the fields that KOTS hands to its console or to the application.
func (d *dex) warnUnused() {
	identity, config := &d.identity, &d.config
	for _, field := range []struct {
		at   api.Origin
		name string
		set  bool
	}{
		{identity.Origin, "requireIdentityProvider", identity.RequireIdentityProvider},
		{identity.Origin, "roles", len(node.Items(identity.Roles)) > 0},
		{config.Origin, "identityServiceAddress", config.IdentityServiceAddress != ""},
		{config.Origin, "adminConsoleAddress", config.AdminConsoleAddress != ""},
		{config.Origin, "disablePasswordAuth", config.DisablePasswordAuth},
		{config.Origin, "groups", len(node.Items(config.Groups)) > 0},
		{config.Origin, "caCertPemBase64", config.CACert != ""},
		{config.Origin, "insecureSkipTLSVerify", config.InsecureSkipTLSVerify},
	} {
		if field.set {
			d.Warnf(field.at.At(field.name), "%s has no effect here (it is for KOTS's console or the application, not for Dex); remove it", field.name)
		}
	}
}
