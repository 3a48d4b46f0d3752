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

// pulled is the repository that a kubelet pulls the image from.
func (i image) pulled() string { return i.in("docker.io") }

// version is the image's version as keelson pin takes it.
func (i image) version() string {
	return strings.TrimSuffix(cmp.Or(i.tag, "latest")+"@"+i.digest, "@")
}

// maxName leaves room for "-prod-prepare" in a label.
const maxName = 50

// nameOf makes text fit to name a config, a namespace and a Service, and to stand in YAML without quotes.
func nameOf(text string) string {
	name := cmp.Or(strings.ReplaceAll(names.Clean(text), ".", "-"), "app")
	if name[0] < 'a' || node.Quote(name) != name {
		name = "app-" + name
	}
	return names.TruncateUnique(name, maxName)
}

var (
	release    = regexp.MustCompile(`^v?[\d.]+$`)
	prerelease = regexp.MustCompile(`(?i)^v?[\d.]+-(alpha|beta|rc|pre|dev|snapshot)[\d.]*$`)
	variant    = regexp.MustCompile(`^v?[\d.]+((?:-[a-z]*[g-z][a-z]*[\d.]*)+)$`)
	numbered   = regexp.MustCompile(`^([a-z][a-z-]*[-_.])?\d+$`)
	// A commit's short name may happen to be all digits.
	commit = regexp.MustCompile(`^((sha|git|commit)[-_.]|(.*\D)?\d{7}$)`)
)

// ruleFor returns the rule that ranks tags of this one's form. There is none
// for a tag such as main or 3f2a9c1, which says nothing of what comes after it.
func ruleFor(tag string) (tags.Rule, bool) {
	releases := tags.Rule{Strategy: "semver-tag", ExcludeTags: "-"}
	var rule tags.Rule
	switch job := (tags.Rule{Strategy: "semver-job-commit-by-semver"}); {
	case tag == "":
		return releases, true
	case numbered.MatchString(tag) && !commit.MatchString(tag):
		rule.Strategy = "increasing-tag"
		if prefix := numbered.FindStringSubmatch(tag)[1]; prefix != "" {
			rule.CaptureGroupRegex = fmt.Sprintf(`^%s(\d+)$`, regexp.QuoteMeta(prefix))
		}
	case commit.MatchString(tag):
		return rule, false
	case release.MatchString(tag):
		rule = releases
	case prerelease.MatchString(tag):
		rule.Strategy = "semver-tag"
	case ranks(job, tag):
		rule = job
	case variant.MatchString(tag):
		rule = tags.Rule{Strategy: "semver-tag", CaptureGroupRegex: fmt.Sprintf(`^(v?[\d.]+)%s$`, regexp.QuoteMeta(variant.FindStringSubmatch(tag)[1]))}
	default:
		rule.Strategy = "branch-job-commit-by-job"
	}
	if !ranks(rule, tag) {
		return tags.Rule{}, false
	}
	return rule, true
}

func ranks(rule tags.Rule, tag string) bool {
	order, err := tags.New(rule)
	return err == nil && order.Eligible(tag)
}
