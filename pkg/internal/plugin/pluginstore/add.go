package pluginstore

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/model/finding"
	"github.com/keelson-fn/keelson/pkg/internal/plugin"
	"github.com/keelson-fn/keelson/pkg/internal/plugin/builtin"
	"github.com/keelson-fn/keelson/pkg/internal/remote/git"
)

// Fetched is a plugin taken from git or from the built-ins. Its files include a new recordFile.
type Fetched struct {
	Name string
	// From says where the plugin was taken from, for messages.
	From string
	*folder
}

// Fetch returns the plugin at GIT_URL//dir@ref, or the built-in plugin if address is a bare name.
func Fetch(ctx context.Context, address string, cache git.Cache) (*Fetched, error) {
	if !strings.ContainsAny(address, `/\:`) {
		if !slices.Contains(builtin.Names(), address) {
			return nil, fmt.Errorf("no plugin named %q is built in; %s; one from git is written GIT_URL//dir@ref", address, names.Suggest(address, builtin.Names()))
		}
		return readFetched(builtin.FS, plugin.Folder(address), record{Source: builtIn})
	}
	r := parseAddress(address)
	if err := git.CheckURLAndBranch(r.Repo, ""); err != nil {
		return nil, err
	}
	if !fs.ValidPath(r.Directory) {
		return nil, fmt.Errorf("%s is outside the repository; write GIT_URL//dir@ref, with dir from its root", r.Directory)
	}
	if strings.HasSuffix(address, "@") {
		return nil, fmt.Errorf("%s ends in @; give a branch, tag or commit, or leave the @ out", address)
	}
	url := r.Repo
	if absolute, err := filepath.Abs(url); err == nil && !strings.Contains(url, ":") {
		url = absolute
	}
	found, err := git.OpenWithKey(url, "").Commits(ctx, []string{r.Ref}, cache)
	if err = cmp.Or(err, found[r.Ref].Fault); err != nil {
		return nil, err
	}
	r.Commit = found[r.Ref].Commit.Hash
	return readFetched(found[r.Ref].Commit.FS(), r.Directory, r)
}

// parseAddress splits GIT_URL//dir@ref. The URL may have an @ and a // of its
// own, and the ref any number of slashes.
func parseAddress(address string) record {
	start := strings.Index(address, ":") + 1 // where the path starts in git@host:path
	if _, rest, ok := strings.Cut(address, "://"); ok {
		host, _, _ := strings.Cut(rest, "/")
		start = len(address) - len(rest) + len(host)
	}
	repo, directory, hasDirectory := strings.Cut(address[start:], "//")
	directory, ref, _ := strings.Cut(directory, "@")
	if !hasDirectory {
		repo, ref, _ = strings.Cut(repo, "@")
	}
	return record{Source: contrib, Repo: address[:start] + repo, Directory: path.Clean(directory), Ref: ref}
}

// readFetched reads the plugin in the folder top, and adds r as its record. It refuses an invalid plugin.
func readFetched(fsys fs.FS, top string, r record) (*Fetched, error) {
	from := cmp.Or(r.upstream(), "the built-in plugins")
	if _, err := fs.Stat(fsys, path.Join(top, plugin.DefinitionFile)); err != nil {
		return nil, fmt.Errorf("%s has no plugin.yaml; name the plugin's folder, as in GIT_URL//dir@ref", from)
	}
	var findings api.Findings
	f := readFolder(fsys, top, &findings)
	name := f.metadata("name")
	p := api.Plugin{Name: cmp.Or(name, "unnamed"), Files: map[string]string{plugin.DefinitionFile: f.files[plugin.DefinitionFile]}}
	if parsed := api.ParsePlugin(path.Join(top, plugin.DefinitionFile), p.Node(), &findings); parsed != nil {
		if d := plugin.Read(parsed, &findings); d != nil && !names.IsLabel(name) {
			findings.Errorf(d.Origin.At("metadata", "name"), "this must name a folder, with letters, digits, '-', '_' and '.'")
		}
	}
	for file, text := range f.files {
		if holdsKeyWithBody(text) {
			findings.Errorf(api.Origin{File: path.Join(top, file)}, "this holds a private key, which must not be in git; have the plugin declare a keypair")
		}
	}
	for _, f := range finding.Sorted(findings) {
		if f.Severity == api.Error {
			return nil, fmt.Errorf("%s is no valid plugin: %s", from, finding.Line(f))
		}
	}
	return &Fetched{Name: name, From: from, folder: f}, f.setRecord(r)
}

// Add returns the change that puts the plugin into a source tree, or nil if the tree is
// up to date. A change that discards someone's edits is an error unless force is set.
func (p *Fetched) Add(fsys fs.FS, force bool, findings *api.Findings) *Change {
	at := api.Origin{File: plugin.Folder(p.Name)}
	refuseLink(fsys, p.Name, findings)
	var unreadable api.Findings
	old := readFolder(fsys, at.File, &unreadable)
	authored := old.authoredFiles()
	same := maps.Equal(digests(authored), digests(p.files))
	if same && old.files[recordFile] == p.files[recordFile] {
		return nil
	}
	var lost []string
	if !same {
		lost = old.editedFiles()
	}
	if old.packed != nil {
		for _, file := range slices.Sorted(maps.Keys(old.packed.TreeFiles)) {
			if _, err := fs.Stat(fsys, file); err != nil {
				lost = append(lost, "the only copy of "+file)
			}
		}
	}
	switch list := strings.Join(lost, ", "); {
	case len(lost) > 0 && !force:
		findings.Errorf(at, "it has edits that would be lost (%s); move it away, or discard them with --force", list)
	case len(lost) > 0:
		findings.Warnf(at, "discarding its edits (%s)", list)
	case !force:
		*findings = append(*findings, unreadable...)
	}
	if old.packed != nil && !findings.Has(api.Error) {
		findings.Notef(at, "it was packed for kpt; run keelson import to pack the new files")
	}
	// Keep the files that keelson plugin init has fetched, and the record of their checksums.
	files := maps.Clone(old.files)
	maps.DeleteFunc(files, func(file, _ string) bool { _, replaced := authored[file]; return replaced })
	maps.Copy(files, p.files)
	stale := slices.DeleteFunc(old.onDisk, func(file string) bool { _, stays := files[file]; return stays })
	return &Change{Name: p.Name, Write: files, Remove: stale}
}
