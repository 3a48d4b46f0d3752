package fiaas

import (
	"math"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// Options are what a platform decides for all its applications.
type Options struct {
	environment, infrastructure, logFormat string
	globalEnv                              map[string]string
	noDeprecatedEnv                        bool

	serviceType, ingressClass string
	suffixes                  []string
	rewrites                  []rewrite
	hostPairs                 []pair

	tls                      string
	issuer                   issuer
	issuerTypes, issuerNames map[string]string // by domain
	tlsEntryPerHost          bool

	preStopDelay                    int
	maxSurge, maxUnavailable        any // a number or a percentage
	memoryEmptyDirs, noServiceLinks bool
	searchDomains, pullSecrets      []string
	restricted                      bool
	runAsUser                       int // negative: the image's own

	datadogImage, datadogMemory string
	datadogTags                 map[string]string
	datadogSleep                bool

	secretImages     map[string]string // by type
	secretsAccount   string
	secretsNeedToken bool

	accountPerApp       bool
	roles, clusterRoles []string

	pdbMaxUnavailable any
	pdbEvictionPolicy string
}

// daemonOptions steer FIAAS's own process, and come along when an operator pastes theirs.
var daemonOptions = []string{
	"api-cert", "api-server", "api-token", "blacklist", "client-cert", "client-key", "config-file", "debug",
	"disable-crd-creation", "disable-pipeline-consumer", "enable-crd-support", "enable-deprecated-multi-namespace-support",
	"enable-tpr-support", "include-status-in-app", "port", "proxy", "ready-check-timeout-multiplier", "secrets-directory",
	"tls-certificate-ready", "usage-reporting-cluster-name", "usage-reporting-endpoint", "usage-reporting-operator",
	"usage-reporting-team", "usage-reporting-tenant", "use-apiextensionsv1-crd", "whitelist",
}

// ReadOptions reads a platform's options, which may be nil. It returns nil after an error.
func ReadOptions(findings *api.Findings, n *yaml.Node, origin func(key string) api.Origin) *Options {
	var found api.Findings
	defer func() { *findings = append(*findings, found...) }()
	var known []string
	option := func(key string) field {
		known = append(known, key)
		return field{node.Get(n, key), key, origin(key), &found}
	}
	o := &Options{}
	o.readPod(option)
	o.readIngress(option)
	o.readSidecars(option)
	o.readRollout(option)
	if hook := option("extension-hook-url"); hook.text("") != "" {
		hook.warnf("the hook at extension-hook-url is not run, as rendering is offline; make its changes with an environment's patches or a later function")
	}
	if f := option("use-networkingv1-ingress"); !f.toggle() && f.given() {
		f.warnf("use-networkingv1-ingress has no effect: an Ingress is always networking.k8s.io/v1; remove it")
	}
	for key, value := range node.Fields(n) {
		switch f := (field{value, key.Value, origin(key.Value), &found}); {
		case slices.Contains(known, f.name):
		case slices.Contains(daemonOptions, f.name) || strings.HasPrefix(f.name, "usage-reporting-"):
			f.warnf("%s is about FIAAS's daemon and changes no output; remove it", f.name)
		default:
			f.unknown(known)
		}
	}
	if found.Has(api.Error) {
		return nil
	}
	return o
}

func (o *Options) readPod(option func(string) field) {
	o.environment = option("environment").word()
	o.infrastructure = option("infrastructure").choice("diy", "gke")
	o.logFormat = option("log-format").choice("plain", "json")
	o.noDeprecatedEnv = option("disable-deprecated-managed-env-vars").toggle()
	o.globalEnv = map[string]string{}
	for _, p := range option("global-env").pairs() {
		p.source.check("variable name", p.key, validation.IsRelaxedEnvVarName)
		for _, name := range []string{p.key, "FIAAS_" + p.key} {
			if o.manages(name) {
				p.source.warnf("global-env cannot set %s, which is set for each application; choose another name", name)
			} else {
				o.globalEnv[name] = p.value
			}
		}
	}
	o.memoryEmptyDirs = option("use-in-memory-emptydirs").toggle()
	o.noServiceLinks = option("disable-service-links").toggle()
	o.searchDomains = option("dns-search-domains").list("domain", func(domain string) []string {
		return validation.IsDNS1123SubdomainWithUnderscore(strings.TrimSuffix(domain, "."))
	})
	o.pullSecrets = option("image-pull-secrets").list("Secret name", validation.IsDNS1123Subdomain)
	o.restricted = option("restricted-security-context").toggle()
	user := option("run-as-user")
	if o.runAsUser = user.unquoted().count(-1, 0); o.runAsUser == 0 && o.restricted {
		user.errorf("run-as-user cannot be 0 (root) with restricted-security-context; choose another user")
	}
	o.accountPerApp = option("enable-service-account-per-app").toggle()
	roles := func(key string) []string {
		f := option(key)
		list := f.list("role name", isRoleName)
		if len(list) > 0 && !o.accountPerApp {
			f.warnf("%s binds nothing without enable-service-account-per-app; set that, or remove this", key)
		}
		return list
	}
	o.roles, o.clusterRoles = roles("list-of-roles"), roles("list-of-cluster-roles")
}

func isRoleName(name string) []string {
	if name == "" || strings.ContainsAny(name, "/%") {
		return []string{"it must not be empty or hold '/' or '%'"}
	}
	return nil
}

func (o *Options) readIngress(option func(string) field) {
	o.serviceType = option("service-type").choice("ClusterIP", "NodePort", "LoadBalancer")
	o.ingressClass = option("ingress-class").objectName()
	o.suffixes = option("ingress-suffix").list("domain", validation.IsDNS1123Subdomain)
	for _, p := range option("host-rewrite-rule").pairs() {
		if rule, err := parseRewrite(p.key, p.value); err != nil {
			p.source.errorf("host-rewrite-rule %s=%s: %v", p.key, p.value, err)
		} else {
			o.rewrites = append(o.rewrites, rule)
		}
	}
	for _, p := range option("ingress-host-pair").pairs() {
		p.source.check("host", p.key, isHost)
		p.source.check("host", p.value, isHost)
		o.hostPairs = append(o.hostPairs, p, pair{p.value, p.key, p.source})
	}
	o.tls = option("use-ingress-tls").choice("disabled", "default_off", "default_on")
	key := option("tls-certificate-issuer-type-default")
	o.issuer = issuer{key.text("cert-manager.io/cluster-issuer"), option("tls-certificate-issuer").text("")}
	key.check("annotation key", o.issuer.key, isAnnotationKey)
	types := option("tls-certificate-issuer-type-overrides").pairs()
	for _, p := range types {
		p.source.check("annotation key", p.value, isAnnotationKey)
	}
	o.issuerTypes, o.issuerNames = byKey(types), byKey(option("tls-certificate-issuer-overrides").pairs())
	o.tlsEntryPerHost = option("enable-deprecated-tls-entry-per-host").toggle()
}

func (o *Options) readSidecars(option func(string) field) {
	o.datadogImage = option("datadog-container-image").text("")
	o.datadogMemory = option("datadog-container-memory").quantity("2Gi")
	o.datadogTags = byKey(option("datadog-global-tags").pairs())
	o.datadogSleep = option("datadog-activate-sleep").toggle()

	o.secretImages = map[string]string{}
	for _, p := range option("secret-init-containers").pairs() {
		if o.secretImages[p.key] = p.value; p.value == "" {
			p.source.errorf("the type %s has no image; write %s=IMAGE", p.key, p.key)
		}
	}
	register := func(kind, key string) bool {
		image := option(key).text("")
		if image == "" || o.secretImages[kind] != "" {
			return false
		}
		o.secretImages[kind] = image
		return true
	}
	register("strongbox", "strongbox-init-container-image")
	o.secretsNeedToken = register("default", "secrets-init-container-image")
	o.secretsAccount = option("secrets-service-account-name").objectName()
}

func (o *Options) readRollout(option func(string) field) {
	o.preStopDelay = option("pre-stop-delay").unquoted().count(0, 0)
	surge := option("deployment-max-surge")
	o.maxSurge, o.maxUnavailable = surge.share("25%", math.MaxInt32), option("deployment-max-unavailable").share(0, 100)
	if none := []any{0, "0%"}; slices.Contains(none, o.maxSurge) && slices.Contains(none, o.maxUnavailable) {
		surge.errorf("no rollout can start when deployment-max-surge and deployment-max-unavailable are both 0; raise one")
	}
	o.pdbMaxUnavailable = option("pdb-max-unavailable").share(1, 100)
	o.pdbEvictionPolicy = option("pdb-unhealthy-pod-eviction-policy").choice("IfHealthyBudget", "AlwaysAllow")
}
