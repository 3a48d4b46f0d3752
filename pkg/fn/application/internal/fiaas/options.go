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
	rewrites                  []rewriteRule
	hostPairs                 []keyValue // each ingress-host-pair, in both directions

	tls                      string
	issuer                   issuer
	issuerTypes, issuerNames map[string]string // by domain
	tlsEntryPerHost          bool

	preStopDelay                    int
	maxSurge, maxUnavailable        any // a number or a percentage
	memoryEmptyDirs, noServiceLinks bool
	searchDomains, pullSecrets      []string
	restricted                      bool
	runAsUser                       int // negative to keep the image's user

	datadogImage, datadogMemory string
	datadogTags                 map[string]string
	datadogSleep                bool

	secretImages          map[string]string // the init container's image, by type of secret
	secretsServiceAccount string
	secretsNeedToken      bool

	serviceAccountPerApp bool
	roles, clusterRoles  []string

	pdbMaxUnavailable any
	pdbEvictionPolicy string
}

// daemonOptions configure FIAAS's own process and change no object. They turn up
// when an operator pastes an existing FIAAS configuration into the Platform.
var daemonOptions = []string{
	"api-cert", "api-server", "api-token", "blacklist", "client-cert", "client-key", "config-file", "debug",
	"disable-crd-creation", "disable-pipeline-consumer", "enable-crd-support", "enable-deprecated-multi-namespace-support",
	"enable-tpr-support", "include-status-in-app", "port", "proxy", "ready-check-timeout-multiplier", "secrets-directory",
	"tls-certificate-ready", "usage-reporting-cluster-name", "usage-reporting-endpoint", "usage-reporting-operator",
	"usage-reporting-team", "usage-reporting-tenant", "use-apiextensionsv1-crd", "whitelist",
}

// ReadOptions reads a platform's options from n, which may be nil. origin says
// where each option is written. The result is nil after an error.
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
	if f := option("use-networkingv1-ingress"); !f.looseBoolean() && f.given() {
		f.warnf("use-networkingv1-ingress has no effect: an Ingress is always networking.k8s.io/v1; remove it")
	}
	for key, value := range node.Fields(n) {
		switch f := (field{value, key.Value, origin(key.Value), &found}); {
		case slices.Contains(known, f.name):
		case slices.Contains(daemonOptions, f.name) || strings.HasPrefix(f.name, "usage-reporting-"):
			f.warnf("%s is about FIAAS's daemon and changes no output; remove it", f.name)
		default:
			f.reportUnknown(known)
		}
	}
	if found.Has(api.Error) {
		return nil
	}
	return o
}

func (o *Options) readPod(option func(string) field) {
	o.environment = option("environment").looseText()
	o.infrastructure = option("infrastructure").choice("diy", "gke")
	o.logFormat = option("log-format").choice("plain", "json")
	o.noDeprecatedEnv = option("disable-deprecated-managed-env-vars").looseBoolean()
	o.globalEnv = map[string]string{}
	for _, p := range option("global-env").pairs() {
		p.source.check("variable name", p.key, validation.IsRelaxedEnvVarName)
		for _, name := range []string{p.key, "FIAAS_" + p.key} {
			if o.managesVariable(name) {
				p.source.warnf("global-env cannot set %s, which is set for each application; choose another name", name)
			} else {
				o.globalEnv[name] = p.value
			}
		}
	}
	o.memoryEmptyDirs = option("use-in-memory-emptydirs").looseBoolean()
	o.noServiceLinks = option("disable-service-links").looseBoolean()
	o.searchDomains = option("dns-search-domains").list("domain", func(domain string) []string {
		return validation.IsDNS1123SubdomainWithUnderscore(strings.TrimSuffix(domain, "."))
	})
	o.pullSecrets = option("image-pull-secrets").list("Secret name", validation.IsDNS1123Subdomain)
	o.restricted = option("restricted-security-context").looseBoolean()
	user := option("run-as-user")
	o.runAsUser = user.unquoted().count(-1, 0)
	if o.runAsUser == 0 && o.restricted {
		user.errorf("run-as-user cannot be 0 (root) with restricted-security-context; choose another user")
	}
	o.serviceAccountPerApp = option("enable-service-account-per-app").looseBoolean()
	readRoles := func(key string) []string {
		f := option(key)
		list := f.list("role name", roleNameProblems)
		if len(list) > 0 && !o.serviceAccountPerApp {
			f.warnf("%s binds nothing without enable-service-account-per-app; set that, or remove this", key)
		}
		return list
	}
	o.roles = readRoles("list-of-roles")
	o.clusterRoles = readRoles("list-of-cluster-roles")
}

func roleNameProblems(name string) []string {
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
		p.source.check("host", p.key, hostProblems)
		p.source.check("host", p.value, hostProblems)
		o.hostPairs = append(o.hostPairs, p, keyValue{p.value, p.key, p.source})
	}
	o.tls = option("use-ingress-tls").choice("disabled", "default_off", "default_on")
	key := option("tls-certificate-issuer-type-default")
	o.issuer = issuer{key.text("cert-manager.io/cluster-issuer"), option("tls-certificate-issuer").text("")}
	key.check("annotation key", o.issuer.key, annotationKeyProblems)
	types := option("tls-certificate-issuer-type-overrides").pairs()
	for _, p := range types {
		p.source.check("annotation key", p.value, annotationKeyProblems)
	}
	o.issuerTypes = toMap(types)
	o.issuerNames = toMap(option("tls-certificate-issuer-overrides").pairs())
	o.tlsEntryPerHost = option("enable-deprecated-tls-entry-per-host").looseBoolean()
}

func (o *Options) readSidecars(option func(string) field) {
	o.datadogImage = option("datadog-container-image").text("")
	o.datadogMemory = option("datadog-container-memory").quantity("2Gi")
	o.datadogTags = toMap(option("datadog-global-tags").pairs())
	o.datadogSleep = option("datadog-activate-sleep").looseBoolean()

	o.secretImages = map[string]string{}
	for _, p := range option("secret-init-containers").pairs() {
		o.secretImages[p.key] = p.value
		if p.value == "" {
			p.source.errorf("the type %s has no image; write %s=IMAGE", p.key, p.key)
		}
	}
	// register takes a type's image from an option of its own, unless
	// secret-init-containers has given one. It reports whether it did.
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
	o.secretsServiceAccount = option("secrets-service-account-name").objectName()
}

func (o *Options) readRollout(option func(string) field) {
	o.preStopDelay = option("pre-stop-delay").unquoted().count(0, 0)
	surge := option("deployment-max-surge")
	o.maxSurge = surge.countOrPercent("25%", math.MaxInt32)
	o.maxUnavailable = option("deployment-max-unavailable").countOrPercent(0, 100)
	if zeros := []any{0, "0%"}; slices.Contains(zeros, o.maxSurge) && slices.Contains(zeros, o.maxUnavailable) {
		surge.errorf("no rollout can start when deployment-max-surge and deployment-max-unavailable are both 0; raise one")
	}
	o.pdbMaxUnavailable = option("pdb-max-unavailable").countOrPercent(1, 100)
	o.pdbEvictionPolicy = option("pdb-unhealthy-pod-eviction-policy").choice("IfHealthyBudget", "AlwaysAllow")
}
