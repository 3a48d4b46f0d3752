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
	"github.com/keelson-fn/keelson/pkg/internal/remote/git"
)

// Each fetch holds its objects in memory.
const fetchesAtOnce = 4

// UserCache returns the user's cache, or one that holds nothing if there is no place for it.
func UserCache() git.Cache {
	folder, err := os.UserCacheDir()
	if folder = filepath.Join(folder, "keelson", "packages"); err != nil || os.MkdirAll(folder, 0o700) != nil {
		return git.Cache{}
	}
	return git.Cache{Folder: folder}
}

// content is a package as its source has it.
type content struct {
	files             fs.FS
	directory, commit string
}

// fetch asks each repository once. A package that is at fault has no content.
func (s Sync) fetch(ctx context.Context, lists []*api.ClusterPackages, previous func(string) Record, findings *api.Findings) (map[*api.Package]*content, error) {
	contents := map[*api.Package]*content{}
	byURL, refs := map[string][]*api.Package{}, map[*api.Package]string{}
	for _, list := range lists {
		for _, p := range list.Packages {
			if p.Local != nil {
				contents[p] = s.local(p, findings)
			} else if err := git.Check(p.Git.Repo, ""); err != nil {
				findings.Errorf(p.Origin.At("git", "repo"), "%v", err)
			} else {
				url := s.url(p.Git.Repo)
				byURL[url], refs[p] = append(byURL[url], p), p.Git.Ref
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
	var failures []error
	for i, a := range concurrency.MapN(fetchesAtOnce, urls, func(url string) (a answer) {
		var wanted []string
		for _, p := range byURL[url] {
			wanted = append(wanted, refs[p])
		}
		slices.Sort(wanted)
		a.found, a.err = git.OpenWithKey(url, s.KeyFile).Commits(ctx, slices.Compact(wanted), s.Cache)
		return a
	}) {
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
				contents[p] = folderOf(found.Commit.FS(), p.Git.Directory, found.Commit.Hash, p.Origin.At("git", "directory"), findings)
			}
		}
	}
	return contents, errors.Join(failures...)
}

// url makes a repository on disk independent of the working directory.
func (s Sync) url(repo string) string {
	if strings.Contains(repo, ":") || filepath.IsAbs(repo) {
		return repo
	}
	return filepath.Join(s.Folder, repo)
}

// localDirectory returns a package's source as a path in FS, which may not be a valid one.
func (s Sync) localDirectory(p *api.Package) string {
	directory := filepath.Clean(p.Local.Directory)
	if relative, err := filepath.Rel(s.Folder, directory); err == nil && filepath.IsAbs(directory) {
		directory = relative
	}
	return filepath.ToSlash(directory)
}

func (s Sync) local(p *api.Package, findings *api.Findings) *content {
	at, directory := p.Origin.At("local", "directory"), s.localDirectory(p)
	if !fs.ValidPath(directory) {
		findings.Errorf(at, "%s is outside %s; run sync on a folder that holds both, or take the package from git", p.Local.Directory, s.Folder)
		return nil
	}
	return folderOf(s.FS, directory, "", at, findings)
}

func folderOf(fsys fs.FS, directory, commit string, at api.Origin, findings *api.Findings) *content {
	files, err := fs.Sub(fsys, directory)
	if err == nil {
		_, err = fs.ReadDir(fsys, directory)
	}
	switch {
	case err == nil:
		return &content{files, directory, commit}
	case commit == "":
		findings.Errorf(at, "%v; give a folder inside the source tree, as a path from its root", err)
	default:
		findings.Errorf(at, "the commit %.12s has no folder %s; correct the path, or if the folder is newer, run keelson sync --update", commit, directory)
	}
	return nil
}
