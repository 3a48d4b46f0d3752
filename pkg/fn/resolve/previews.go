package resolve

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/promotion/discover"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// maxImageless is how many branches without an image a rule looks at. It bounds the
// requests to the registry that a repository full of stale branches causes.
const maxImageless = 200

// previewer finds the previews of one config.
type previewer struct {
	*krm.Unit
	finder *discover.Finder
	before map[string]*api.Preview // the previews in the lock, by name
	found  map[string]*api.Preview // the previews that will replace them
}

// findPreviews returns the previews that the config's branches call for now.
func findPreviews(ctx context.Context, finder *discover.Finder, u *krm.Unit) (map[string]*api.Preview, error) {
	p := previewer{Unit: u, finder: finder, found: map[string]*api.Preview{}}
	if u.Lock != nil {
		p.before = u.Lock.Previews
	}
	for _, rule := range u.Config.PreviewEnvironments {
		if rule.Repository == "" || u.Config.Environment(rule.BaseEnvironment).Retired {
			continue
		}
		if err := p.applyRule(ctx, rule); err != nil {
			return nil, fmt.Errorf("previews of %s: %w", rule.BaseEnvironment, err)
		}
	}
	for name, old := range p.before {
		if p.found[name] == nil {
			u.Notef(u.Config.Origin, "the preview %s of the branch %s ends", name, old.Head.Tag)
		}
	}
	return p.found, nil
}

// applyRule adds a preview for each of the rule's branches, up to the rule's limit.
func (p previewer) applyRule(ctx context.Context, rule *api.PreviewRule) error {
	url, err := rule.URL(p.Config, p.Shared.Platform)
	if err != nil {
		return err
	}
	commits, err := p.finder.Branches(ctx, p.Shared.Platform, url)
	if err != nil {
		return err
	}
	isOfRule := func(branch string) bool { return p.Config.RuleFor(rule.BaseEnvironment, branch) == rule }
	if len(commits) == 0 {
		// A git host that is being restored may list no branches, which a repository in use never does.
		p.Warnf(rule.Origin.At("repository"), "%s lists no branch at all, so the previews stay as they are; check that it is the right repository", url)
		for name, old := range p.before {
			if old.Base == rule.BaseEnvironment && isOfRule(old.Head.Tag) {
				p.found[name] = old
			}
		}
		return nil
	}
	var withPreview, withoutPreview, overLimit []string
	for _, branch := range slices.Sorted(maps.Keys(commits)) {
		switch old := p.before[rule.EnvironmentName(branch)]; {
		case !isOfRule(branch):
		case old != nil && old.Head.Tag == branch:
			withPreview = append(withPreview, branch)
		default:
			withoutPreview = append(withoutPreview, branch)
		}
	}
	// Branches that have a preview come first, so that a new branch never takes the place of one.
	var count, imageless int
	for _, branch := range slices.Concat(withPreview, withoutPreview) {
		if count == rule.Limit() || imageless == maxImageless {
			overLimit = append(overLimit, branch)
			continue
		}
		added, err := p.addPreview(ctx, rule, url, api.Version{Tag: branch, Digest: commits[branch]})
		if err != nil {
			return err
		}
		if added {
			count++
		} else {
			imageless++
		}
	}
	if len(overLimit) > 0 {
		p.Warnf(rule.Origin, "no preview for %s, as the rule has at most %d, and looks at %d branches without an image; delete some branches, or raise max",
			abbreviateList(overLimit), rule.Limit(), maxImageless)
	}
	return nil
}

func abbreviateList(branches []string) string {
	const shown = 5
	if len(branches) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(branches[:shown], ", "), len(branches)-shown)
	}
	return strings.Join(branches, ", ")
}

// addPreview reports whether the branch gets a preview. If the branch's new commit has no image
// yet, its preview stays at the previous commit, so that its code and its manifests always agree.
func (p previewer) addPreview(ctx context.Context, rule *api.PreviewRule, url string, head api.Version) (bool, error) {
	name := rule.EnvironmentName(head.Tag)
	storable := new(api.Version).UnmarshalText([]byte(head.String())) == nil
	existing := p.Config.Environment(name)
	nameIsTaken := p.found[name] != nil || existing != nil && existing.PreviewOf == nil
	if nameIsTaken || !storable {
		p.Warnf(rule.Origin, "no preview for %q, as its name cannot be used, or %s is taken; rename the branch", head.Tag, name)
		return false, nil
	}
	old := p.before[name]
	if old != nil && old.Head.Tag != head.Tag {
		old = nil // the name belonged to another branch
	}
	releases, err := p.branchReleases(ctx, rule, url, head)
	switch {
	case err != nil:
		return false, err
	case releases == nil && old == nil:
		return false, nil
	case releases == nil, old != nil && old.Head == head && maps.EqualFunc(old.Releases, releases, isSameRelease):
		p.found[name] = old
	default:
		p.found[name] = &api.Preview{Head: head, Base: rule.BaseEnvironment, Releases: releases}
		p.Notef(rule.Origin, "the preview %s runs %s", name, head.Short())
	}
	return true, nil
}

func isSameRelease(a, b *api.Release) bool {
	return a.Version == b.Version && a.Repository == b.Repository
}

// branchReleases returns the branch's own versions by reference, or nil while an image is missing.
func (p previewer) branchReleases(ctx context.Context, rule *api.PreviewRule, url string, head api.Version) (map[string]*api.Release, error) {
	releases := map[string]*api.Release{}
	normalize := func(url string) string { return strings.TrimSuffix(strings.TrimSuffix(url, "/"), ".git") }
	for _, a := range p.Config.Artifacts {
		repository, err := p.Shared.Platform.Repository(a)
		if err == nil && a.Type == api.Git && normalize(repository) == normalize(url) {
			releases[a.Reference] = &api.Release{Version: head, Repository: repository, Branch: true, Serial: 1}
		}
	}
	if len(releases)+len(rule.Images) == 0 {
		p.Errorf(rule.Origin.At("repository"), "no git artifact is of this repository, so a preview would run nothing of its branch; give the artifact's reference here, or add images")
		return nil, nil
	}
	for _, reference := range slices.Sorted(maps.Keys(rule.Images)) {
		at := rule.Origin.At("images", reference)
		tag, err := rule.ImageTag(p.Config, reference, head)
		if err != nil || !names.IsImageTag(tag) {
			p.Warnf(at, "for the branch %s this gives %q, which is no tag; use .Slug in place of .Branch", head.Tag, tag)
			return nil, nil //nolint:nilerr // one odd branch must not stop the config
		}
		listing, err := p.finder.Tag(ctx, p.Shared.Platform, p.Config.Artifact(reference), tag)
		if err != nil {
			return nil, err
		}
		if listing.Best == nil {
			p.Notef(at, "the branch %s waits for the image with the tag %s", head.Short(), tag)
			return nil, nil
		}
		releases[reference] = &api.Release{Version: listing.Best.Version, Repository: listing.Best.Repository, Serial: 1}
	}
	return releases, nil
}
