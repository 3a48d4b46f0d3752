package api

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// lockFormat is the newest format that this build reads, and the one it writes.
const lockFormat = 1

// DeliveryLock is the state of one config: which versions exist, and which
// has passed which gate.
type DeliveryLock struct {
	Origin    Origin                   `yaml:"-"`
	Name      string                   `yaml:"-"`
	Artifacts map[string]*ArtifactLock `yaml:"artifacts,omitempty"`
	// Sets has the best versions of the config's together as they were found, the latest first.
	Sets         []Set                       `yaml:"sets,omitempty"`
	Environments map[string]*EnvironmentLock `yaml:"environments,omitempty"`
	// Previews are the branches' environments, by name.
	Previews map[string]*Preview `yaml:"previews,omitempty"`
}

// lockSpec ends in its format, so that a lock that was cut short has none.
type lockSpec struct {
	DeliveryLock `yaml:",inline"`
	Format       int `yaml:"format"`
}

// Version is a tag or branch together with the digest or commit that it had.
// Its text form is TAG@DIGEST.
type Version struct {
	Tag    string
	Digest string
}

var digestAlgorithm = regexp.MustCompile(`^[a-z0-9]+$`)

// UnmarshalText reads TAG@DIGEST.
func (v *Version) UnmarshalText(text []byte) error {
	at := bytes.LastIndexByte(text, '@')
	tag, digest := string(text[:max(at, 0)]), string(text[at+1:])
	if tag == "" || strings.ContainsFunc(tag, func(r rune) bool { return r <= ' ' || r == 0x7f }) || !isDigest(digest) {
		return fmt.Errorf("%q is not a version; it must be TAG@DIGEST or TAG@COMMIT", text)
	}
	*v = Version{tag, digest}
	return nil
}

// isDigest reports whether s is an image's digest, or a commit.
func isDigest(s string) bool {
	isHex := func(s string) bool { return strings.Trim(s, "0123456789abcdef") == "" }
	if algorithm, sum, named := strings.Cut(s, ":"); named {
		return digestAlgorithm.MatchString(algorithm) && len(sum) >= 64 && isHex(sum)
	}
	return (len(s) == 40 || len(s) == 64) && isHex(s)
}

// MarshalText writes TAG@DIGEST.
func (v Version) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

func (v Version) String() string { return v.Tag + "@" + v.Digest }

// Short is String with enough of the digest to tell versions apart.
func (v Version) Short() string {
	return v.Tag + "@" + v.Digest[:min(len(v.Digest), strings.IndexByte(v.Digest, ':')+1+12)]
}

// ArtifactLock holds the versions of an artifact that something may still need.
type ArtifactLock struct {
	// Repository is where the artifact was last looked up.
	Repository string `yaml:"repository" is:"required"`
	// Versions has the most recently found one first.
	Versions []*Release `yaml:"versions,omitempty"`
}

// Release is what is known of one version.
type Release struct {
	Version Version `yaml:"version" is:"required"`
	// Repository stays with the version, which may not exist where its artifact moves to.
	Repository string `yaml:"repository" is:"required"`
	// Serial counts up as versions are found. It orders those that their tags do not.
	Serial    int       `yaml:"serial" is:"required"`
	Branch    bool      `yaml:"branch,omitempty"`
	FirstSeen time.Time `yaml:"firstSeen,omitempty"`
	Deleted   bool      `yaml:"deleted,omitempty"`
	// SignedBy has the fingerprints of the keys whose signature of the digest
	// has been verified, sorted. The list is only ever replaced.
	SignedBy []string `yaml:"signedBy,omitempty"`
	// Snapshot is the content of a version of the artifact config, as YAML.
	Snapshot string `yaml:"snapshot,omitempty"`
}

// Image returns the pinned image of a docker artifact's release.
func (r *Release) Image() string { return r.Repository + ":" + r.Version.String() }

// Find returns the release of a version, or nil. The receiver may be nil.
func (a *ArtifactLock) Find(v Version) *Release {
	if a == nil {
		return nil
	}
	return find(a.Versions, func(r *Release) bool { return r.Version == v })
}

// Track returns an artifact's state in an environment, or an empty Track that
// is not part of the lock. The receiver may be nil.
func (l *DeliveryLock) Track(environment, reference string) *Track {
	if track := l.Environment(environment).Artifacts[reference]; track != nil {
		return track
	}
	return &Track{}
}

// Environment returns an environment's state, or an empty one that is not part
// of the lock. The receiver may be nil.
func (l *DeliveryLock) Environment(name string) *EnvironmentLock {
	if l != nil && l.Environments[name] != nil {
		return l.Environments[name]
	}
	return &EnvironmentLock{}
}

// Current returns what an environment runs of an artifact, or nil while it
// waits for its first version. The receiver may be nil.
func (l *DeliveryLock) Current(environment, reference string) *Release {
	if l != nil && l.Previews[environment] != nil && l.Environments[environment] == nil {
		preview := l.Previews[environment]
		if own := preview.Releases[reference]; own != nil {
			return own
		}
		environment = preview.Base
	}
	run := l.Track(environment, reference).Current
	if run == nil {
		return nil
	}
	return l.Artifacts[reference].Find(run.Version)
}

// ParseLock reads a DeliveryLock. The result is never nil.
func ParseLock(file string, root *yaml.Node, findings *Findings) *DeliveryLock {
	at, ok := document(file, root, findings)
	var wrapped envelope[lockSpec]
	lock := &wrapped.Spec.DeliveryLock
	lock.Origin, lock.Name = at.At("spec"), node.Text(root, "metadata", "name")
	if !ok {
		return lock
	}
	switch format, _ := strconv.Atoi(node.Text(at.node, "spec", "format")); {
	case format > lockFormat:
		findings.Errorf(at.At("spec", "format"), "this lock has format %d, and this keelson reads up to %d; upgrade keelson", format, lockFormat)
	case format < 1:
		findings.Errorf(Origin{File: file, Line: lastLine(root)}, "this lock is truncated: it does not end in spec.format; restore it from git")
	default:
		before := len(*findings)
		if (decoder{Findings: findings}).decode(at, &wrapped); len(*findings) == before {
			lock.check(findings)
		}
	}
	return lock
}

func lastLine(n *yaml.Node) int {
	for len(n.Content) > 0 {
		n = n.Content[len(n.Content)-1]
	}
	return n.Line
}

func (l *DeliveryLock) check(f *Findings) {
	for reference, versions := range l.deployable() {
		for _, v := range versions {
			if l.Artifacts[reference].Find(v) == nil {
				f.Errorf(l.Origin.At("artifacts", reference),
					"%s is in use but not among these versions, so the lock was edited or merged by hand; restore it from git, and use keelson pin to choose a version", v.Short())
			}
		}
	}
}

// Node returns the lock as a document.
func (l *DeliveryLock) Node() (*yaml.Node, error) {
	root, err := encode(KindLock, l.Name, lockSpec{*l, lockFormat})
	if err != nil {
		return nil, err
	}
	root.Content[0].HeadComment = "# Written by keelson. Commit it, and change it only through keelson's commands."
	return root, nil
}

// AnnotationLocalConfig tells kpt and kustomize never to apply an object.
const AnnotationLocalConfig = "config.kubernetes.io/local-config"
