package scaffold

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/base/tags"
)

// image is a container's image, in the parts that it was written with.
type image struct{ repository, tag, digest string }

var imageParts = regexp.MustCompile(`^([^\s@]+?)(?::(\w[\w.-]{0,127}))?(?:@(sha256:[0-9a-f]{64}|sha512:[0-9a-f]{128}))?$`)

func parseImage(text string) (image, bool) {
	m := imageParts.FindStringSubmatch(text)
	if m == nil || !api.IsImageName(m[1]) {
		return image{}, false
	}
	return image{m[1], m[2], m[3]}, true
}

// in returns the repository's full name, given the registry for names without a host.
func (i image) in(registry string) string {
	platform := api.Platform{Registry: registry}
	full, _ := platform.Repository(&api.Artifact{Type: api.Docker, Name: i.repository}) // only a git artifact can fail
	return full
}

// pulledFrom returns the repository that a kubelet pulls the image from.
func (i image) pulledFrom() string { return i.in("docker.io") }

// version returns the image's version as keelson pin takes it.
func (i image) version() string {
	return strings.TrimSuffix(cmp.Or(i.tag, "latest")+"@"+i.digest, "@")
}

// maxNameLength leaves room for the suffix "-prod-prepare" in a label's 63 characters.
const maxNameLength = 50

// safeName turns text into a name that is valid for a config, a namespace and a Service,
// and that needs no quotes in YAML.
func safeName(text string) string {
	name := cmp.Or(strings.ReplaceAll(names.Clean(text), ".", "-"), "app")
	if name[0] < 'a' || node.Quote(name) != name {
		name = "app-" + name
	}
	return names.TruncateUnique(name, maxNameLength)
}

// The forms of tag that guessRule knows.
var (
	releaseTag    = regexp.MustCompile(`^v?[\d.]+$`)                                            // 1.2.3
	prereleaseTag = regexp.MustCompile(`(?i)^v?[\d.]+-(alpha|beta|rc|pre|dev|snapshot)[\d.]*$`) // 1.2.3-rc.1
	variantTag    = regexp.MustCompile(`^v?[\d.]+((?:-[a-z]*[g-z][a-z]*[\d.]*)+)$`)             // 1.2.3-alpine
	numberedTag   = regexp.MustCompile(`^([a-z][a-z-]*[-_.])?\d+$`)                             // build-42
	// A commit's short hash may happen to be all digits, so seven digits count as a commit.
	commitTag = regexp.MustCompile(`^((sha|git|commit)[-_.]|(.*\D)?\d{7}$)`)
)

// guessRule returns the rule that ranks tags of the same form as tag. There is no rule
// for a tag such as main or 3f2a9c1, which says nothing of what comes after it.
func guessRule(tag string) (tags.Rule, bool) {
	releases := tags.Rule{Strategy: "semver-tag", ExcludeTags: "-"}
	jobBuilds := tags.Rule{Strategy: "semver-job-commit-by-semver"}
	var rule tags.Rule
	switch {
	case tag == "":
		return releases, true
	case numberedTag.MatchString(tag) && !commitTag.MatchString(tag):
		rule.Strategy = "increasing-tag"
		if prefix := numberedTag.FindStringSubmatch(tag)[1]; prefix != "" {
			rule.CaptureGroupRegex = fmt.Sprintf(`^%s(\d+)$`, regexp.QuoteMeta(prefix))
		}
	case commitTag.MatchString(tag):
		return rule, false
	case releaseTag.MatchString(tag):
		rule = releases
	case prereleaseTag.MatchString(tag):
		rule.Strategy = "semver-tag"
	case ruleAccepts(jobBuilds, tag):
		rule = jobBuilds
	case variantTag.MatchString(tag):
		suffix := variantTag.FindStringSubmatch(tag)[1]
		rule = tags.Rule{Strategy: "semver-tag", CaptureGroupRegex: fmt.Sprintf(`^(v?[\d.]+)%s$`, regexp.QuoteMeta(suffix))}
	default:
		rule.Strategy = "branch-job-commit-by-job"
	}
	if !ruleAccepts(rule, tag) {
		return tags.Rule{}, false
	}
	return rule, true
}

func ruleAccepts(rule tags.Rule, tag string) bool {
	order, err := tags.New(rule)
	return err == nil && order.Eligible(tag)
}
