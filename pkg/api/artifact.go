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
	Origin Origin `yaml:"-"`
	// Type is Docker, Git or Helm, or ConfigArtifact for the artifact that promoteConfig adds.
	Type string `yaml:"type" is:"variant"`
	// Name is an image's [host[:port]/]path, or a chart's name.
	Name string `yaml:"name" is:"required" for:"docker helm"`
	// Reference is the name by which the config and its lock refer to the artifact. For an image or a
	// chart, it defaults to Name.
	Reference string `yaml:"reference"`
	// Repository is where a chart is published: an oci:// URL, or a URL that has an index.yaml.
	Repository string `yaml:"repository" is:"required" for:"helm"`

	// Exactly one of TagVersionStrategy, Tag and From says which version to take.

	// TagVersionStrategy says how tags are ordered, as in "semver-tag". The best tag is taken.
	TagVersionStrategy string `yaml:"tagVersionStrategy"`
	// CaptureGroupRegex replaces the expression with which the strategy finds the part of a tag to compare.
	CaptureGroupRegex string `yaml:"captureGroupRegex"`
	// SemverRange, such as "1.x", limits the versions that the strategy may take.
	SemverRange string `yaml:"semverRange"`
	// ExcludeTags is a regular expression for tags that the strategy passes over.
	ExcludeTags string `yaml:"excludeTags"`
	// Tag is one tag to follow wherever it moves.
	Tag  string `yaml:"tag"`
	From *From  `yaml:"from"`

	// URL is the git repository. Without it, [Platform.Repository] derives one from GitType, Project and RepoName.
	URL      string `yaml:"url" for:"git"`
	GitType  string `yaml:"gitType" for:"git"`
	Project  string `yaml:"project" for:"git"`
	RepoName string `yaml:"repoName" for:"git"`
	// Namespace, Interval, SecretRef and SourceName configure the Flux source that fetches the artifact.
	Namespace  string `yaml:"namespace" for:"git helm"`
	Interval   string `yaml:"interval" for:"git helm"`
	SecretRef  string `yaml:"secretRef" for:"git helm"`
	SourceName string `yaml:"sourceName" for:"git helm"`
	// FetchByTag makes Flux fetch the tag instead of the pinned commit. It is for tags that are on no
	// branch, whose commits Flux cannot fetch.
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

// artifactTypes lists the types of artifact that a config may use. An environment lists its artifacts
// in this order. To add a type:
//
//  1. Give [Artifact] the type's fields, tagged for:"TYPE". A field with no such tag belongs to every
//     type.
//  2. Write its artifactRules in a file like artifact_git.go, and add a row here.
//  3. Say how its versions are found, in the table of pkg/internal/model/artifact. A test fails until
//     then.
//  4. If an artifactSpec may name it, allow that in Resource.checkArtifactSpec, and add its Flux source
//     to fluxSources in pkg/fn/expand.
var artifactTypes = []variant[artifactRules]{
	{Docker, imageRules},
	{Git, gitRules},
	{Helm, chartRules},
}

// artifactRules says how one type of artifact is validated and located. Write its values without field
// names, so that a type that lacks a rule does not compile.
type artifactRules struct {
	// check fills in the type's defaults, and reports errors in the fields that only this type has.
	check func(*Artifact, *Findings)
	// repository returns where the artifact's versions are published.
	repository func(*Platform, *Artifact) (string, error)
	// inRegistry reports whether the repository is in an OCI registry, and so can hold signatures.
	inRegistry func(*Artifact) bool
}

func (*Artifact) variants() variantSet {
	return variantSet{noun: "artifact type", known: namesOf(artifactTypes), refused: map[string]string{
		"deb": "deb artifacts cannot be deployed to Kubernetes; remove this one",
		"npm": "npm artifacts cannot be deployed to Kubernetes; remove this one",
	}}
}

const hostPattern = `(?:[A-Za-z0-9](?:[A-Za-z0-9.-]*[A-Za-z0-9])?|\[[0-9a-fA-F:]+\])(?::[0-9]+)?`

var (
	imageName       = regexp.MustCompile(`^(?:` + hostPattern + `/)?[a-z0-9]+(?:(?:\.|__?|-+|/)[a-z0-9]+)*$`)
	referenceSyntax = regexp.MustCompile(`^[^\s=,]+$`)
)

// IsImageName reports whether s is [host[:port]/]path, with no tag or digest.
func IsImageName(s string) bool { return imageName.MatchString(s) }

func (a *Artifact) check(f *Findings) {
	rules, known := lookUp(artifactTypes, a.Type)
	if !known {
		return
	}
	rules.check(a, f)
	if a.Reference != "" && !referenceSyntax.MatchString(a.Reference) {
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

// checkVersioning checks the fields that say which version to take.
func (a *Artifact) checkVersioning(f *Findings) {
	switch {
	case a.From != nil && a.Type != Git:
		f.Errorf(a.Origin.At("from"), "from needs Spinnaker's build metadata, which a registry lacks; use tagVersionStrategy, or follow a moving tag with tag")
	case countTrue(a.TagVersionStrategy != "", a.Tag != "", a.From != nil) != 1:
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
		errs := []error{err}
		if joined, ok := err.(interface{ Unwrap() []error }); ok {
			errs = joined.Unwrap()
		}
		for _, err := range errs {
			if ruleErr, ok := errors.AsType[*tags.RuleError](err); ok {
				f.Errorf(a.Origin.At(ruleErr.Field), "%s", ruleErr.Message)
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
	fetchable := err == nil && u.Host != "" && (u.Scheme == "https" || u.Scheme == "http" || u.Scheme == "ssh")
	if !fetchable || strings.ContainsAny(raw, " \t") {
		f.Errorf(at, "Flux cannot fetch from this URL; use https://, http://, ssh:// or git@host:path")
	}
}

// checkNoPassword reports whether a URL is free of credentials, and adds an error if it is not.
func checkNoPassword(f *Findings, at Origin, raw string) bool {
	if urls.HasCredential(raw) {
		f.Errorf(at, "this URL holds a password or token, which would end up in git; remove it, and use .netrc for keelson and a secretRef for Flux")
		return false
	}
	return true
}
