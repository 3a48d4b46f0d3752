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

// lockFormat is the format that this build writes, and the newest that it can read.
const lockFormat = 1

// DeliveryLock is all the state of one config: which versions of its artifacts exist, what each
// environment runs, how healthy that is, and what people have decided. Keelson writes it, and forgets
// the versions that nothing can need any more, so it does not grow with the number of releases.
type DeliveryLock struct {
	Origin Origin `yaml:"-"`
	// Name is the name of the config.
	Name string `yaml:"-"`
	// Artifacts has the known versions of each artifact, by reference.
	Artifacts map[string]*ArtifactLock `yaml:"artifacts,omitempty"`
	// Sets has the combinations in which the artifacts of [DeliveryConfig.Together] may be promoted, the
	// latest first. Each holds the versions that were the best at one moment.
	Sets []Set `yaml:"sets,omitempty"`
	// Environments has the state of each environment, by name.
	Environments map[string]*EnvironmentLock `yaml:"environments,omitempty"`
	// Previews has the state of each branch's environment, by the name of that environment.
	Previews map[string]*Preview `yaml:"previews,omitempty"`
}

// lockSpec is the spec of a lock file. The format is its last field, so that a truncated file is
// noticed by having no format.
type lockSpec struct {
	DeliveryLock `yaml:",inline"`
	Format       int `yaml:"format"`
}

// Version is a tag or branch together with the digest or commit that it pointed to. A tag that moves
// therefore gives a new version. The text form is TAG@DIGEST.
type Version struct {
	// Tag is a tag, a branch or a chart's version. For a snapshot it is the start of the hash.
	Tag string
	// Digest is ALGORITHM:HEX, or for a git artifact the full hash of a commit.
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

// isDigest reports whether s is a digest such as sha256:…, or the full hash of a commit.
func isDigest(s string) bool {
	isHex := func(s string) bool { return strings.Trim(s, "0123456789abcdef") == "" }
	if algorithm, sum, named := strings.Cut(s, ":"); named {
		return digestAlgorithm.MatchString(algorithm) && len(sum) >= 64 && isHex(sum)
	}
	return (len(s) == 40 || len(s) == 64) && isHex(s)
}

// MarshalText writes TAG@DIGEST.
func (v Version) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// String returns TAG@DIGEST.
func (v Version) String() string { return v.Tag + "@" + v.Digest }

// Short is String with enough of the digest to tell versions apart.
func (v Version) Short() string {
	const digits = 12
	hexStart := strings.IndexByte(v.Digest, ':') + 1 // 0 for a commit
	return v.Tag + "@" + v.Digest[:min(len(v.Digest), hexStart+digits)]
}

// ArtifactLock holds the known versions of one artifact. Every version that is current, pinned, in a
// history or in a set must be among them.
type ArtifactLock struct {
	// Repository is where the artifact was last looked up successfully. Only versions from this repository
	// are promoted.
	Repository string `yaml:"repository" is:"required"`
	// Versions is ordered by Serial, the highest first, which need not be the order of the tags.
	Versions []*Release `yaml:"versions,omitempty"`
}

// Release is what the lock knows of one version, apart from its state in the environments.
type Release struct {
	Version Version `yaml:"version" is:"required"`
	// Repository is where the version can be fetched. When the config moves the artifact to another
	// repository, this changes only once the same version is found there.
	Repository string `yaml:"repository" is:"required"`
	// Serial counts up as an artifact's versions are found. It orders the versions that their tags cannot,
	// such as two digests of one tag. A version to which its tag moves back gets a new serial.
	Serial int `yaml:"serial" is:"required"`
	// Branch is set if Version.Tag names a git branch.
	Branch bool `yaml:"branch,omitempty"`
	// FirstSeen is when promotion first saw the version in the lock. A min-age constraint counts from it.
	FirstSeen time.Time `yaml:"firstSeen,omitempty"`
	// Deleted is set while the repository lacks the version's tag or branch. No environment is promoted or
	// rolled back to such a version.
	Deleted bool `yaml:"deleted,omitempty"`
	// SignedBy has the sorted fingerprints of the keys whose signature of the digest has been verified.
	// Copies of a lock share the slice, so replace it instead of changing it in place.
	SignedBy []string `yaml:"signedBy,omitempty"`
	// Snapshot is set only for the artifact [ConfigArtifact]. It holds the config's shared resources and
	// values at this version, as YAML.
	Snapshot string `yaml:"snapshot,omitempty"`
}

// Image returns REPOSITORY:TAG@DIGEST, which is the pinned image if the artifact is of type docker.
func (r *Release) Image() string { return r.Repository + ":" + r.Version.String() }

// Find returns the release of a version, or nil. The receiver may be nil.
func (a *ArtifactLock) Find(v Version) *Release {
	if a == nil {
		return nil
	}
	return find(a.Versions, func(r *Release) bool { return r.Version == v })
}

// Track returns an artifact's state in an environment. If the lock has none, the result is an empty
// Track that is not part of the lock. The receiver may be nil.
func (l *DeliveryLock) Track(environment, reference string) *Track {
	if track := l.Environment(environment).Artifacts[reference]; track != nil {
		return track
	}
	return &Track{}
}

// Environment returns an environment's state. If the lock has none, the result is an empty state that
// is not part of the lock. The receiver may be nil.
func (l *DeliveryLock) Environment(name string) *EnvironmentLock {
	if l != nil && l.Environments[name] != nil {
		return l.Environments[name]
	}
	return &EnvironmentLock{}
}

// Current returns the release of an artifact that an environment runs, or nil while the environment
// waits for its first version. A preview runs its branch's release, or else that of its base
// environment. The receiver may be nil.
func (l *DeliveryLock) Current(environment, reference string) *Release {
	if l != nil && l.Previews[environment] != nil && l.Environments[environment] == nil {
		preview := l.Previews[environment]
		if release := preview.Releases[reference]; release != nil {
			return release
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
	at, ok := expandDocument(file, root, findings)
	var wrapped envelope[lockSpec]
	lock := &wrapped.Spec.DeliveryLock
	lock.Origin = at.At("spec")
	lock.Name = node.Text(root, "metadata", "name")
	if !ok {
		return lock
	}
	format, _ := strconv.Atoi(node.Text(at.node, "spec", "format")) // 0 if it is missing
	switch {
	case format > lockFormat:
		findings.Errorf(at.At("spec", "format"), "this lock has format %d, and this keelson reads up to %d; upgrade keelson", format, lockFormat)
	case format < 1:
		findings.Errorf(Origin{File: file, Line: lastLine(root)}, "this lock is truncated: it does not end in spec.format; restore it from git")
	default:
		before := len(*findings)
		decoder{Findings: findings}.decode(at, &wrapped)
		if len(*findings) == before {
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
	for reference, versions := range l.versionsInUse() {
		for _, v := range versions {
			if l.Artifacts[reference].Find(v) == nil {
				f.Errorf(l.Origin.At("artifacts", reference),
					"%s is in use but not among these versions, so the lock was edited or merged by hand; restore it from git, and use keelson pin to choose a version", v.Short())
			}
		}
	}
}

// Node returns the lock as a YAML document.
func (l *DeliveryLock) Node() (*yaml.Node, error) {
	root, err := encode(KindLock, l.Name, lockSpec{*l, lockFormat})
	if err != nil {
		return nil, err
	}
	root.Content[0].HeadComment = "# Written by keelson. Commit it, and change it only through keelson's commands."
	return root, nil
}
