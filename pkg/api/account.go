package api

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// Account holds the settings of one cluster.
type Account struct {
	// Context names the cluster's context in the kubeconfig, through which its health is read.
	Context string `yaml:"context"`
	// Recipients are the age public keys to which the cluster's credentials are sealed.
	Recipients []string `yaml:"recipients"`
	Settings
}

// Settings are given on the Platform for all clusters, or on an account for one.
type Settings struct {
	Flux Flux `yaml:"flux"`
	// KubernetesVersion, such as "1.34", decides which API versions count as removed.
	KubernetesVersion string            `yaml:"kubernetesVersion"`
	ExternalSecrets   []*ExternalSecret `yaml:"externalSecrets"`
	// Values are the bottom layer of the values that templates see, below the config's and the environment's.
	Values *yaml.Node `yaml:"values"`
	// Application holds FIAAS's platform options, which apply to every k8s/application@v1.
	Application *yaml.Node `yaml:"application"`
	// OpenShift is nil where it is not given. Read it with [Settings.IsOpenShift].
	OpenShift *bool  `yaml:"openshift"`
	Proxy     Proxy  `yaml:"proxy"`
	Mirror    Mirror `yaml:"mirror"`
	// RequirePinnedImages makes an image without a digest an error.
	RequirePinnedImages *bool `yaml:"requirePinnedImages"`
	// DisableRules switches off rules of the function validate. An entry is RULE or RULE:Kind; see [Rule].
	DisableRules []string `yaml:"disableRules"`
}

// Proxy is how a cluster's pods reach the outside.
type Proxy struct {
	HTTPProxy  string `yaml:"httpProxy"`
	HTTPSProxy string `yaml:"httpsProxy"`
	NoProxy    string `yaml:"noProxy"`
}

// Mirror is a registry that a cluster pulls pinned images from.
type Mirror struct {
	// Registry is host[:port][/path], or "" if there is no mirror.
	Registry string `yaml:"registry"`
	// PullSecret names the Secret with the login to the mirror.
	PullSecret string `yaml:"pullSecret"`
	// KeepPath keeps all of an image's path, not only its last part.
	KeepPath bool `yaml:"keepPath"`
}

// Image returns the name that an image or a repository has in the mirror. The given name must include
// its host. Without a mirror, it is returned unchanged.
func (m Mirror) Image(image string) string {
	if m.Registry == "" || m.Holds(image) {
		return image
	}
	if _, rest, ok := strings.Cut(image, "/"); m.KeepPath && ok {
		return m.Registry + "/" + rest
	}
	return m.Registry + "/" + path.Base(image)
}

// Holds reports whether an image's name already points into the mirror.
func (m Mirror) Holds(image string) bool {
	return m.Registry != "" && strings.HasPrefix(image, m.Registry+"/")
}

// IsOpenShift reports whether the cluster runs OpenShift, which assigns user IDs itself.
func (s Settings) IsOpenShift() bool { return s.OpenShift != nil && *s.OpenShift }

var storeKinds = []string{"ClusterSecretStore", "SecretStore"}

var kubernetesVersion = regexp.MustCompile(`^v?1\.\d{1,3}(\.\d+([-+].*)?)?$`)

func (s Settings) check(f *Findings, at Origin) {
	checkMapping(f, at.At("values"), s.Values)
	checkMapping(f, at.At("application"), s.Application)
	checkNamespace(f, at.At("flux", "namespace"), s.Flux.Namespace)
	checkObjectName(f, at.At("flux", "source"), s.Flux.Source)
	checkInterval(f, at.At("flux", "interval"), s.Flux.Interval)
	checkObjectName(f, at.At("flux", "decryptionSecret"), s.Flux.DecryptionSecret)
	if s.KubernetesVersion != "" && !kubernetesVersion.MatchString(s.KubernetesVersion) {
		f.Errorf(at.At("kubernetesVersion"), "%q is not a version of Kubernetes; write it like \"1.34\"", s.KubernetesVersion)
	}
	checkRules(f, at.At("disableRules"), s.DisableRules)
	checkNoPassword(f, at.At("proxy", "httpProxy"), s.Proxy.HTTPProxy)
	checkNoPassword(f, at.At("proxy", "httpsProxy"), s.Proxy.HTTPSProxy)
	if s.Mirror != (Mirror{}) {
		checkRegistry(f, at.At("mirror", "registry"), s.Mirror.Registry)
		checkObjectName(f, at.At("mirror", "pullSecret"), s.Mirror.PullSecret)
	}
	for i, e := range s.ExternalSecrets {
		e.StoreKind = cmp.Or(e.StoreKind, "ClusterSecretStore")
		if why := invalidChoice("store kind", e.StoreKind, storeKinds...); why != "" {
			f.Errorf(e.Origin.At("storeKind"), "%s", why)
		}
		if duplicate := find(s.ExternalSecrets[:i], func(o *ExternalSecret) bool { return o.Name == e.Name }); duplicate != nil {
			f.Errorf(e.Origin.At("name"), "%q is also defined at %s; keep one", e.Name, duplicate.Origin.Position())
		}
	}
}

// checkRegistry accepts a registry if an image in it would have a valid name with a host.
func checkRegistry(f *Findings, at Origin, registry string) {
	if image := strings.TrimSuffix(registry, "/") + "/x"; !imageName.MatchString(image) || !hasHost(image) {
		f.Errorf(at, "this is not a registry; write host[:port][/path], with no scheme or login")
	}
}

// Account returns an account's settings, with the Platform's and the defaults filled in. The account
// need not be listed. Its own ExternalSecrets come before the Platform's.
func (p *Platform) Account(name string) Account {
	a := p.Accounts[name]
	a.Flux = Flux{
		Namespace:        cmp.Or(a.Flux.Namespace, p.Flux.Namespace, defaultFlux.Namespace),
		Source:           cmp.Or(a.Flux.Source, p.Flux.Source, defaultFlux.Source),
		Interval:         cmp.Or(a.Flux.Interval, p.Flux.Interval, defaultFlux.Interval),
		DecryptionSecret: cmp.Or(a.Flux.DecryptionSecret, p.Flux.DecryptionSecret, defaultFlux.DecryptionSecret),
	}
	a.KubernetesVersion = cmp.Or(a.KubernetesVersion, p.KubernetesVersion)
	a.OpenShift = cmp.Or(a.OpenShift, p.OpenShift)
	a.Proxy = cmp.Or(a.Proxy, p.Proxy)
	a.Mirror = cmp.Or(a.Mirror, p.Mirror)
	a.Mirror.Registry = strings.TrimSuffix(a.Mirror.Registry, "/")
	a.Values = node.Merge(p.Values, a.Values)
	a.Application = node.Merge(p.Application, a.Application)
	a.ExternalSecrets = slices.Concat(a.ExternalSecrets, p.ExternalSecrets)
	a.RequirePinnedImages = cmp.Or(a.RequirePinnedImages, p.RequirePinnedImages)
	a.DisableRules = slices.Concat(a.DisableRules, p.DisableRules)
	return a
}

var defaultFlux = Flux{Namespace: "flux-system", Source: "flux-system", Interval: "10m", DecryptionSecret: "sops-age"}
