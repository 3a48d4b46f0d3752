package api

import (
	"errors"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// Platform holds the settings that all configs of a source tree share: those of the clusters, the
// registry and the output. A source tree has at most one.
type Platform struct {
	Origin Origin `yaml:"-"`
	// Name marks this source tree's files in the output, so that several trees can share one output.
	Name string `yaml:"-"`
	// Registry is host[:port][/path], which is put before image names that have no host.
	Registry string `yaml:"registry"`
	// InsecureRegistries are the hosts that may be reached without TLS.
	InsecureRegistries []string         `yaml:"insecureRegistries"`
	GitRepositories    []*GitRepository `yaml:"gitRepositories"`
	Output             Output           `yaml:"output"`
	Webhook            Webhook          `yaml:"webhook"`
	Settings
	// Accounts has each cluster's own settings, as they are written. [Platform.Account] adds the shared ones.
	Accounts map[string]Account `yaml:"accounts"`
}

// GitRepository gives the URL for the git artifacts that have no url, and whose gitType, project and
// repoName match its Type, Project and Name.
type GitRepository struct {
	Origin  Origin `yaml:"-"`
	Type    string `yaml:"type" is:"required"`
	Project string `yaml:"project" is:"required"`
	Name    string `yaml:"name" is:"required"`
	URL     string `yaml:"url" is:"required"`
}

// Output says where the rendered tree lives.
type Output struct {
	Repo   string `yaml:"repo"`
	Branch string `yaml:"branch"`
	// Path is the tree's folder in the repository that Flux reads.
	Path string `yaml:"path"`
	// Locks is LocksInSource or LocksInOutput.
	Locks string `yaml:"locks"`
}

// Where the locks live: beside their configs, or in the output repository.
const (
	LocksInSource = "source"
	LocksInOutput = "output"
)

var lockLocations = []string{LocksInSource, LocksInOutput}

// Webhook is where promotions, failures and waiting approvals are posted, in Slack's format.
type Webhook struct {
	// URLFromEnv names the environment variable that holds the URL, which is a secret.
	URLFromEnv string `yaml:"urlFromEnv" is:"required"`
}

// Flux says how Flux is installed in a cluster.
type Flux struct {
	// Namespace is where Keelson's Kustomizations go.
	Namespace string `yaml:"namespace"`
	// Source names the GitRepository through which Flux reads the output.
	Source string `yaml:"source"`
	// Interval is how often Flux reconciles those Kustomizations.
	Interval string `yaml:"interval"`
	// DecryptionSecret names the Secret that holds the cluster's age key.
	DecryptionSecret string `yaml:"decryptionSecret"`
}

// ExternalSecret takes a credential from the External Secrets Operator.
type ExternalSecret struct {
	Origin Origin `yaml:"-"`
	// Name is the name of the credential.
	Name string `yaml:"name" is:"required"`
	// Store names the secret store. Its StoreKind is ClusterSecretStore, the default, or SecretStore.
	Store     string `yaml:"store" is:"required"`
	StoreKind string `yaml:"storeKind"`
	// Key is the credential's key in that store.
	Key string `yaml:"key" is:"required"`
}

// DefaultPlatform returns the Platform of a source tree that has none.
func DefaultPlatform() *Platform {
	return &Platform{
		Name:     "default",
		Registry: "docker.io",
		Output:   Output{Branch: "main", Path: ".", Locks: LocksInSource},
		Settings: Settings{Flux: defaultFlux},
	}
}

// ParsePlatform reads a Platform. The result is never nil.
func ParsePlatform(file string, root *yaml.Node, findings *Findings) *Platform {
	wrapped := envelope[Platform]{Spec: *DefaultPlatform()}
	p := &wrapped.Spec
	at, ok := expandDocument(file, root, findings)
	p.Origin = at.At("spec")
	if ok {
		decoder{Findings: findings}.decode(at, &wrapped)
		p.Name = wrapped.Metadata.Name
		checkName(findings, at.At("metadata", "name"), p.Name)
		p.check(findings)
	}
	return p
}

var variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func (p *Platform) check(f *Findings) {
	at := p.Origin
	p.Registry = strings.TrimSuffix(p.Registry, "/")
	checkRegistry(f, at.At("registry"), p.Registry)
	for _, r := range p.GitRepositories {
		checkSourceURL(f, r.Origin.At("url"), r.URL)
	}
	checkNoPassword(f, at.At("output", "repo"), p.Output.Repo)
	p.Output.Path = path.Clean(p.Output.Path)
	inGitFolder := slices.Contains(strings.Split(strings.ToLower(p.Output.Path), "/"), ".git")
	if !filepath.IsLocal(p.Output.Path) || strings.Contains(p.Output.Path, `\`) || inGitFolder {
		f.Errorf(at.At("output", "path"), "%q is not a folder inside the output repository; give a relative path", p.Output.Path)
	}
	if why := invalidChoice("place for locks", p.Output.Locks, lockLocations...); why != "" {
		f.Errorf(at.At("output", "locks"), "%s", why)
	}
	if name := p.Webhook.URLFromEnv; name != "" && !variableName.MatchString(name) {
		f.Errorf(at.At("webhook", "urlFromEnv"), "this must be the name of an environment variable; the URL itself is a secret, so keep it out of git")
	}
	p.Settings.check(f, at)
	for _, name := range slices.Sorted(maps.Keys(p.Accounts)) {
		p.Accounts[name].check(f, at.At("accounts", name))
	}
}

// Repository returns where an artifact's versions are: an image name with its
// host, a git URL, or a chart's location.
func (p *Platform) Repository(a *Artifact) (string, error) {
	if a.Type == ConfigArtifact {
		return ConfigArtifact, nil
	}
	rules, known := lookUp(artifactTypes, a.Type)
	if !known {
		return "", errors.New(a.variants().whyRefused(a.Type))
	}
	return rules.repository(p, a)
}
