package api

import (
	"errors"
	"net/url"
	"regexp"
	"strings"

	"github.com/keelson-fn/keelson/pkg/internal/base/fluxapi"
	"github.com/keelson-fn/keelson/pkg/internal/base/tags"
	"github.com/keelson-fn/keelson/pkg/internal/base/urls"
)

// The types of artifact.
const (
	Docker = "docker"
	Git    = "git"
	Helm   = "helm"
)

// Artifact is something that has versions: an image, a git repository or a Helm chart.
type Artifact struct {
	Origin    Origin `yaml:"-"`
	Type      string `yaml:"type" is:"variant"`
	Name      string `yaml:"name" is:"required" for:"docker helm"`
	Reference string `yaml:"reference"`
	// Repository holds a chart: an oci:// URL, or one that has an index.yaml.
	Repository string `yaml:"repository" is:"required" for:"helm"`

	// Versions come from exactly one of TagVersionStrategy, Tag and From.
	TagVersionStrategy string `yaml:"tagVersionStrategy"`
	CaptureGroupRegex  string `yaml:"captureGroupRegex"`
	SemverRange        string `yaml:"semverRange"`
	ExcludeTags        string `yaml:"excludeTags"`
	Tag                string `yaml:"tag"`
	From               *From  `yaml:"from"`

	URL        string `yaml:"url" for:"git"`
	GitType    string `yaml:"gitType" for:"git"`
	Project    string `yaml:"project" for:"git"`
	RepoName   string `yaml:"repoName" for:"git"`
	Namespace  string `yaml:"namespace" for:"git helm"`
	Interval   string `yaml:"interval" for:"git helm"`
	SecretRef  string `yaml:"secretRef" for:"git helm"`
	SourceName string `yaml:"sourceName" for:"git helm"`
	// FetchByTag gives up the commit pin, for tags that no branch reaches.
	FetchByTag bool `yaml:"fetchByTag" for:"git"`
}

// From makes a git artifact follow a branch. Keel's StartsWith and Regex are
// read only to be refused.
type From struct {
	Branch struct {
		Name       string `yaml:"name"`
		StartsWith string `yaml:"startsWith"`
		Regex      string `yaml:"regex"`
	} `yaml:"branch"`
}

// artifactTypes lists the types that a config may use, in the order in which an environment lists its artifacts.
// The fields of each are those of Artifact with its name in their `for` tag, or with no such tag.
// How its versions are found and used is in the table of pkg/internal/model/artifact.
var artifactTypes = []variant[artifactRules]{
	{Docker, imageRules},
	{Git, gitRules},
	{Helm, chartRules},
}

// artifactRules say how one type of artifact is parsed and addressed. Write them
// without field names, so that a type that lacks one does not compile.
type artifactRules struct {
	// check fills in the type's defaults, and reports the faults of its own fields.
	check func(*Artifact, *Findings)
	// repository returns where the artifact's versions are.
	repository func(*Platform, *Artifact) (string, error)
	// inRegistry reports whether that is an OCI registry.
	inRegistry func(*Artifact) bool
}

func (*Artifact) variants() variantSet {
	return variantSet{"artifact type", namesOf(artifactTypes), map[string]string{
		"deb": "deb artifacts cannot be deployed to Kubernetes; remove this one",
		"npm": "npm artifacts cannot be deployed to Kubernetes; remove this one",
	}}
}

const hostPattern = `(?:[A-Za-z0-9](?:[A-Za-z0-9.-]*[A-Za-z0-9])?|\[[0-9a-fA-F:]+\])(?::[0-9]+)?`

var (
	imageName = regexp.MustCompile(`^(?:` + hostPattern + `/)?[a-z0-9]+(?:(?:\.|__?|-+|/)[a-z0-9]+)*$`)
	reference = regexp.MustCompile(`^[^\s=,]+$`)
)

// IsImageName reports whether s is [host[:port]/]path, with no tag or digest.
func IsImageName(s string) bool { return imageName.MatchString(s) }

func (a *Artifact) check(f *Findings) {
	rules, known := lookUp(artifactTypes, a.Type)
	if !known {
		return
	}
	rules.check(a, f)
	if a.Reference != "" && !reference.MatchString(a.Reference) {
		f.Errorf(a.Origin.At("reference"), "a reference cannot hold a space, '=' or ','; rename it")
	}
	a.checkVersioning(f)
}

// checkSource checks the fields that go into the Flux source.
func (a *Artifact) checkSource(f *Findings) {
	checkNamespace(f, a.Origin.At("namespace"), a.Namespace)
	checkInterval(f, a.Origin.At("interval"), a.Interval)
	checkObjectName(f, a.Origin.At("secretRef"), a.SecretRef)
	checkObjectName(f, a.Origin.At("sourceName"), a.SourceName)
}

func (a *Artifact) checkVersioning(f *Findings) {
	given := 0
	for _, set := range []bool{a.TagVersionStrategy != "", a.Tag != "", a.From != nil} {
		if set {
			given++
		}
	}
	switch {
	case a.From != nil && a.Type != Git:
		f.Errorf(a.Origin.At("from"), "from needs Spinnaker's build metadata, which a registry lacks; use tagVersionStrategy, or follow a moving tag with tag")
	case given != 1:
		f.Errorf(a.Origin, "give exactly one of tagVersionStrategy, tag and (for git) from.branch.name")
	case a.From != nil && (a.From.Branch.Name == "" || a.From.Branch.StartsWith+a.From.Branch.Regex != ""):
		f.Errorf(a.Origin.At("from", "branch"), "a git artifact follows one branch; give from.branch.name alone")
	case a.TagVersionStrategy == "" && a.CaptureGroupRegex+a.SemverRange+a.ExcludeTags != "":
		f.Errorf(a.Origin, "captureGroupRegex, semverRange and excludeTags need a tagVersionStrategy; remove them")
	case a.TagVersionStrategy != "":
		_, err := tags.New(tags.Rule{
			Strategy: a.TagVersionStrategy, CaptureGroupRegex: a.CaptureGroupRegex,
			SemverRange: a.SemverRange, ExcludeTags: a.ExcludeTags,
		})
		faults := []error{err}
		if joined, ok := err.(interface{ Unwrap() []error }); ok {
			faults = joined.Unwrap()
		}
		for _, fault := range faults {
			if rule, ok := errors.AsType[*tags.RuleError](fault); ok {
				f.Errorf(a.Origin.At(rule.Field), "%s", rule.Message)
			}
		}
	}
}

func checkInterval(f *Findings, at Origin, interval string) {
	if interval != "" && !fluxapi.ValidInterval(interval) {
		f.Errorf(at, "Flux does not read %q as an interval; write it like 30s, 5m or 1h", interval)
	}
}

// checkSourceURL checks a git URL that Flux fetches. No message repeats the
// URL, which may hold a password.
func checkSourceURL(f *Findings, at Origin, raw string) {
	if raw == "" || !checkNoPassword(f, at, raw) {
		return
	}
	u, err := url.Parse(urls.WithScheme(raw))
	if err != nil || u.Host == "" || u.Scheme != "https" && u.Scheme != "http" && u.Scheme != "ssh" || strings.ContainsAny(raw, " \t") {
		f.Errorf(at, "Flux cannot fetch from this URL; use https://, http://, ssh:// or git@host:path")
	}
}

func checkNoPassword(f *Findings, at Origin, raw string) bool {
	if urls.HasCredential(raw) {
		f.Errorf(at, "this URL holds a password or token, which would end up in git; remove it, and use .netrc for keelson and a secretRef for Flux")
		return false
	}
	return true
}
