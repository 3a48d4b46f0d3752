package api

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/base/tmpl"
	"github.com/keelson-fn/keelson/pkg/internal/base/urls"
)

// PreviewRule is an entry of previewEnvironments: each matching branch of a git
// repository gets a copy of an environment.
type PreviewRule struct {
	Origin Origin `yaml:"-"`
	// Branch selects the branches. Exactly one of its fields is set, and Regex must match the whole name.
	Branch struct {
		Name       string `yaml:"name"`
		StartsWith string `yaml:"startsWith"`
		Regex      string `yaml:"regex"`
	} `yaml:"branch" is:"required"`
	// BaseEnvironment names the environment to copy.
	BaseEnvironment string `yaml:"baseEnvironment" is:"required"`
	// Repository is a git URL, or the reference of a git artifact. Keel has no
	// such field, and a rule without it does nothing.
	Repository string `yaml:"repository"`
	// Images has, by reference, the template of the tag that a branch's image has.
	Images map[string]string `yaml:"images"`
	// Values are merged over those of the base environment. Their strings are templates too.
	Values *yaml.Node `yaml:"values"`
	// Max limits the number of previews. [PreviewRule.Limit] fills in the default.
	Max *int `yaml:"max"`
	// VerifyWith and Notifications replace those of the base environment.
	VerifyWith    []*Job          `yaml:"verifyWith"`
	Notifications []*Notification `yaml:"notifications"`

	pattern *regexp.Regexp // Branch, compiled
}

const (
	defaultPreviews = 10
	maxPreviews     = 100
)

// Limit returns how many previews the rule may have.
func (p *PreviewRule) Limit() int { return *cmp.Or(p.Max, new(defaultPreviews)) }

// Matches reports whether a branch gets a preview.
func (p *PreviewRule) Matches(branch string) bool {
	return p.Repository != "" && p.pattern != nil && p.pattern.MatchString(branch)
}

// URL returns the URL of the git repository whose branches get previews.
func (p *PreviewRule) URL(c *DeliveryConfig, platform *Platform) (string, error) {
	if a := c.Artifact(p.Repository); a != nil {
		return platform.Repository(a)
	}
	return urls.WithScheme(p.Repository), nil
}

// EnvironmentName returns the name of a branch's preview, as Keel formed it.
func (p *PreviewRule) EnvironmentName(branch string) string {
	const digits = 7
	return names.Truncate(p.BaseEnvironment, names.MaxLabel-digits-1) + "-" + names.Digest(branch)[:digits]
}

// ImageTag returns the tag of the image that was built from head, which is a branch with its commit.
func (p *PreviewRule) ImageTag(c *DeliveryConfig, reference string, head Version) (string, error) {
	template, err := tmpl.Parse(p.Images[reference], tmpl.Options{})
	if err != nil {
		return "", err
	}
	return template.Text(p.templateData(c, head))
}

var notInSlug = regexp.MustCompile(`[^a-z0-9]+`)

func slug(text string) string {
	return strings.Trim(notInSlug.ReplaceAllString(strings.ToLower(text), "-"), "-")
}

func (p *PreviewRule) namespace(c *DeliveryConfig, branch string) string {
	return names.TruncateUnique(slug(c.Name+"-"+p.EnvironmentName(branch)), names.MaxLabel)
}

// templateData returns what the rule's templates see for a branch.
func (p *PreviewRule) templateData(c *DeliveryConfig, head Version) map[string]any {
	return map[string]any{
		"Branch": head.Tag, "Slug": cmp.Or(names.Truncate(slug(head.Tag), names.MaxLabel), names.Digest(head.Tag)),
		"Commit": head.Digest, "ShortCommit": head.Digest[:7],
		"Environment": p.EnvironmentName(head.Tag), "Namespace": p.namespace(c, head.Tag),
	}
}

func (p *PreviewRule) check(c *DeliveryConfig, f *Findings) {
	at := p.Origin
	base := c.Environment(p.BaseEnvironment)
	if base == nil && p.BaseEnvironment != "" {
		c.reportNoEnvironment(f, at.At("baseEnvironment"), p.BaseEnvironment)
	}
	p.checkBranch(f)
	if p.Limit() < 0 || p.Limit() > maxPreviews {
		f.Errorf(at.At("max"), "a rule has at most %d previews; give a number from 0 to that", maxPreviews)
	}
	if p.Repository == "" {
		f.Warnf(at, "this gives no preview until it names a repository, whose branches count, and the tags of their images; add repository and images, or remove it")
		return
	}
	if c.Artifact(p.Repository) != nil {
		c.referredArtifact(f, at.At("repository"), p.Repository, Git)
	} else {
		checkSourceURL(f, at.At("repository"), p.Repository)
	}
	checkMapping(f, at.At("values"), p.Values)
	// Rendering the templates for a made-up branch finds their errors before a real branch exists.
	sample := Version{"branch", strings.Repeat("0", 40)}
	p.renderValues(c, sample, f)
	for _, n := range p.Notifications {
		n.check(f)
	}
	if base != nil {
		p.checkImages(c, base, sample, f)
		p.checkJobs(c, base, f)
	}
}

func (p *PreviewRule) checkBranch(f *Findings) {
	at := p.Origin.At("branch")
	b := p.Branch
	pattern := b.Regex + regexp.QuoteMeta(b.Name+b.StartsWith)
	if b.StartsWith != "" {
		pattern += ".*"
	}
	// Compile the pattern alone first: inside the anchors, a stray bracket as in "a)|(b" would be valid and undo them.
	_, err := regexp.Compile(pattern)
	if err == nil {
		p.pattern, err = regexp.Compile(`^(?:` + pattern + `)$`)
	}
	if countTrue(b.Name != "", b.StartsWith != "", b.Regex != "") != 1 {
		f.Errorf(at, "give exactly one of name, startsWith and regex")
	} else if err != nil {
		f.Errorf(at.At("regex"), "%v; write it in Go's syntax", err)
	}
}

func (p *PreviewRule) checkImages(c *DeliveryConfig, base *Environment, sample Version, f *Findings) {
	if len(p.Images) == 0 && !slices.ContainsFunc(base.Required, func(a *Artifact) bool { return a.Type == Git }) {
		f.Errorf(p.Origin.At("images"), `a preview would run nothing of its branch; give the tag of its image, as in images: {REFERENCE: "{{ .Slug }}-{{ .ShortCommit }}"}`)
	}
	for _, reference := range slices.Sorted(maps.Keys(p.Images)) {
		at := p.Origin.At("images", reference)
		if a := c.referredArtifact(f, at, reference, Docker); a != nil && !slices.Contains(base.Required, a) && !base.Retired {
			f.Errorf(at, "%s does not use %s; remove it here", base.Name, reference)
		}
		if _, err := p.ImageTag(c, reference, sample); err != nil {
			f.Errorf(at, "%v", err)
		} else if !strings.Contains(p.Images[reference], "{{") && p.Branch.Name == "" {
			f.Errorf(at, "every branch would run this one tag; use .Slug, .Branch, .Commit or .ShortCommit in it")
		}
	}
}

func (p *PreviewRule) checkJobs(c *DeliveryConfig, base *Environment, f *Findings) {
	for _, j := range p.VerifyWith {
		j.check(c, f, false)
		if j.Account != "" {
			f.Errorf(j.Origin.At("account"), "a preview's Jobs run where it does; remove account")
		}
		for _, a := range j.Images {
			if _, fromBranch := p.Images[a.Reference]; !fromBranch && !slices.Contains(base.Required, a) && !base.Retired {
				f.Errorf(j.Origin, "a preview takes its versions from %s, which has none of %s; use that artifact there too", base.Name, a.Reference)
			}
		}
	}
}
