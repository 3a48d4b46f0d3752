package vendoring

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/concurrency"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/remote/git"
)

// fetchesAtOnce is small because each fetch holds its git objects in memory.
const fetchesAtOnce = 4

// UserCache returns the user's cache, or a cache that stores nothing if its folder cannot be made.
func UserCache() git.Cache {
	folder, err := os.UserCacheDir()
	if err != nil {
		return git.Cache{}
	}
	folder = filepath.Join(folder, "keelson", "packages")
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return git.Cache{}
	}
	return git.Cache{Folder: folder}
}

// upstream is a package's folder in git or on disk, before any variable is applied.
type upstream struct {
	files             fs.FS
	directory, commit string
}

// fetch returns the upstream of each package, and asks each repository only once. A package with an error has none.
func (s Sync) fetch(ctx context.Context, lists []*api.ClusterPackages, previous func(string) Record, findings *api.Findings) (map[*api.Package]*upstream, error) {
	upstreams := map[*api.Package]*upstream{}
	byURL := map[string][]*api.Package{}
	refs := map[*api.Package]string{} // what to fetch: the declared ref, or the commit that the last sync recorded for it
	for _, list := range lists {
		for _, p := range list.Packages {
			if p.Local != nil {
				upstreams[p] = s.openLocal(p, findings)
			} else if err := git.CheckURLAndBranch(p.Git.Repo, ""); err != nil {
				findings.Errorf(p.Origin.At("git", "repo"), "%v", err)
			} else {
				url := s.repoURL(p.Git.Repo)
				byURL[url] = append(byURL[url], p)
				refs[p] = p.Git.Ref
				if commit := previous(p.Folder).commitOf(p.Git); commit != "" && !s.Update && !git.IsHash(p.Git.Ref) {
					refs[p] = commit
				}
			}
		}
	}
	type answer struct {
		found map[string]git.Found
		err   error
	}
	urls := slices.Sorted(maps.Keys(byURL))
	answers := concurrency.MapN(fetchesAtOnce, urls, func(url string) (a answer) {
		var wanted []string
		for _, p := range byURL[url] {
			wanted = append(wanted, refs[p])
		}
		a.found, a.err = git.OpenWithKey(url, s.KeyFile).Commits(ctx, names.SortedUnique(wanted), s.Cache)
		return a
	})
	var failures []error
	for i, a := range answers {
		if a.err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", byURL[urls[i]][0].Origin.At("git", "repo").Position(), a.err))
			continue
		}
		for _, p := range byURL[urls[i]] {
			switch found := a.found[refs[p]]; {
			case found.Fault != nil && refs[p] != p.Git.Ref:
				findings.Errorf(p.Origin.At("git", "ref"), "%v, which %s/Kptfile records; run keelson sync --update", found.Fault, p.Folder)
			case found.Fault != nil:
				findings.Errorf(p.Origin.At("git", "ref"), "%v", found.Fault)
			default:
				upstreams[p] = openUpstream(found.Commit.FS(), p.Git.Directory, found.Commit.Hash, p.Origin.At("git", "directory"), findings)
			}
		}
	}
	return upstreams, errors.Join(failures...)
}

// repoURL resolves the relative path of a repository on disk against s.Folder. It leaves any other repository as it is.
func (s Sync) repoURL(repo string) string {
	if strings.Contains(repo, ":") || filepath.IsAbs(repo) {
		return repo
	}
	return filepath.Join(s.Folder, repo)
}

// localDirectory returns a local package's folder as a path in s.FS. If the folder is outside, the path fails fs.ValidPath.
func (s Sync) localDirectory(p *api.Package) string {
	directory := filepath.Clean(p.Local.Directory)
	if relative, err := filepath.Rel(s.Folder, directory); err == nil && filepath.IsAbs(directory) {
		directory = relative
	}
	return filepath.ToSlash(directory)
}

func (s Sync) openLocal(p *api.Package, findings *api.Findings) *upstream {
	at := p.Origin.At("local", "directory")
	directory := s.localDirectory(p)
	if !fs.ValidPath(directory) {
		findings.Errorf(at, "%s is outside %s; run sync on a folder that holds both, or take the package from git", p.Local.Directory, s.Folder)
		return nil
	}
	return openUpstream(s.FS, directory, "", at, findings)
}

// openUpstream opens a package's folder, or reports that it cannot be read. commit is "" for a local package.
func openUpstream(fsys fs.FS, directory, commit string, at api.Origin, findings *api.Findings) *upstream {
	files, err := fs.Sub(fsys, directory)
	if err == nil {
		_, err = fs.ReadDir(fsys, directory)
	}
	switch {
	case err == nil:
		return &upstream{files, directory, commit}
	case commit == "":
		findings.Errorf(at, "%v; give a folder inside the source tree, as a path from its root", err)
	default:
		findings.Errorf(at, "the commit %.12s has no folder %s; correct the path, or if the folder is newer, run keelson sync --update", commit, directory)
	}
	return nil
}
