package app

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/keelson-fn/keelson/pkg/internal/base/exit"
	"github.com/keelson-fn/keelson/pkg/internal/remote/git"
)

// rival is a publication that the revision at hand may be older than.
type rival struct {
	publication
	// supersedes is set if the revision itself was published earlier than this.
	supersedes bool
}

// What was published before a source commit was made cannot be newer than it,
// which bounds the search. Clocks differ, so it goes some way further.
const (
	searchAtLeast = 40 // commits
	clockSkew     = 24 * time.Hour
)

// lastPublished returns the latest publication of each of the configs on a branch, as far
// as that could be newer than the revision. After a squash merge, a config may have several.
func lastPublished(ctx context.Context, head *git.Commit, r *revision, configs []string) (map[string][]*rival, error) {
	last := map[string][]*rival{}
	notFound := map[string]bool{}
	for _, config := range configs {
		notFound[config] = true
	}
	var later []*rival
	seen := 0
	for commit, err := range head.Log(ctx) {
		if err != nil {
			return nil, exit.MarkExternal(err)
		}
		seen++
		if seen > searchAtLeast && (len(notFound) == 0 || commit.Time.Before(r.time.Add(-clockSkew))) {
			break
		}
		published := publications(commit.Message, r.tree.Shared.Platform.Name)
		if slices.ContainsFunc(published, func(p publication) bool { return p.commit == r.commit }) {
			for _, p := range later {
				p.supersedes = true
			}
		}
		for _, p := range published {
			found := &rival{publication: p}
			later = append(later, found)
			for _, config := range p.covered(notFound) {
				last[config] = append(last[config], found)
			}
		}
		for _, p := range published {
			for _, config := range p.covered(notFound) {
				delete(notFound, config)
			}
		}
	}
	return last, nil
}

// staleConfigs is the guard against a stale source, such as the rerun of an old CI job.
// It returns, for each of the configs that was last published from a newer
// source commit, why the revision must not replace that.
func (o *fetchedOutput) staleConfigs(ctx context.Context, r *revision, configs []string) (map[string]string, error) {
	if r.commit == "" || len(configs) == 0 {
		return nil, nil
	}
	reasons, reasonByCommit := map[string]string{}, map[string]string{}
	for _, head := range slices.Compact([]*git.Commit{o.head, o.live}) {
		if head == nil {
			continue
		}
		last, err := lastPublished(ctx, head, r, configs)
		if err != nil {
			return nil, err
		}
		for _, config := range configs {
			for _, p := range last[config] {
				if _, judged := reasonByCommit[p.commit]; !judged {
					reasonByCommit[p.commit] = r.olderThan(ctx, p)
				}
				if reasonByCommit[p.commit] != "" {
					reasons[config] = reasonByCommit[p.commit]
				}
			}
		}
	}
	return reasons, nil
}

// olderThan words how the revision is older than a publication, or returns "".
// Ancestry decides where it can be had, from the checkout or else from its
// remote. Dates are the last resort: they have whole seconds, and can be set.
func (r *revision) olderThan(ctx context.Context, p *rival) string {
	older := fmt.Sprintf("this source commit, %.12s, is older than %.12s, from which it was last published", r.commit, p.commit)
	switch {
	case p.commit == r.commit || r.checkout != nil && r.checkout.Reaches(r.commit, p.commit):
		return ""
	case r.checkout != nil && r.checkout.Reaches(p.commit, r.commit):
		return older
	}
	switch order := r.compareOnRemote(ctx, p); {
	case order > 0:
		return ""
	case order < 0 || p.supersedes || r.time.Before(p.time):
		return older
	case r.time.Equal(p.time) && r.isShallow():
		return fmt.Sprintf("this shallow clone cannot tell whether its commit, %.12s, is older than %.12s, from which it was last published", r.commit, p.commit)
	}
	return ""
}

func (r *revision) isShallow() bool {
	if r.checkout == nil {
		return false
	}
	_, err := os.Stat(filepath.Join(r.checkout.Root, ".git", "shallow"))
	return err == nil
}

// compareOnRemote is positive if the source's branch has the revision after a publication's
// commit, negative if before, and 0 if it lacks either.
func (r *revision) compareOnRemote(ctx context.Context, p *rival) int {
	head := r.head
	if head == nil && r.checkout.Origin != "" {
		head, _ = git.Open(r.checkout.Origin).Branch(ctx, "") // without access, the dates decide
	}
	if head == nil {
		return 0
	}
	// The log starts with the newest commit, so the one that it shows first is the later.
	order, seen := 0, 0
	for commit, err := range head.Log(ctx) {
		seen++
		if err != nil || seen > searchAtLeast && commit.Time.Before(r.time.Add(-clockSkew)) && commit.Time.Before(p.time.Add(-clockSkew)) {
			break
		}
		switch {
		case commit.Hash != r.commit && commit.Hash != p.commit:
		case order != 0:
			return order
		case commit.Hash == r.commit:
			order = 1
		default:
			order = -1
		}
	}
	return 0
}
