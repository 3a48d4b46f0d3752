package pluginstore

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/files"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/model/krmfile"
	"github.com/keelson-fn/keelson/pkg/internal/plugin"
	"github.com/keelson-fn/keelson/pkg/internal/plugin/builtin"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// A key has a body, which a README that only shows its first line lacks.
var holdsKey = regexp.MustCompile(`PRIVATE KEY-----(\s|\\n|[\w-]+: .*)*[A-Za-z0-9+/]{40}`).MatchString

// packing is a plugin on its way to one object.
type packing struct {
	api.Plugin
	before *api.Plugin // nil unless it was packed already
	moved  []string    // the files that kpt could not read
}

// Pack returns the changes after which each plugin is one up-to-date Plugin: those that
// the tree's selection holds or uses. It gives the tree's resources the new files.
func Pack(fsys fs.FS, selection krmfile.Selection, units []*krm.Unit, findings *api.Findings) []*Change {
	selected := slices.DeleteFunc(slices.Clone(units), func(u *krm.Unit) bool { return !selection.Holds(u.Config.Origin.File) })
	all := map[string]*packing{}
	for _, name := range localNames(fsys) {
		if selection.Holds(api.PluginFile(name)) || len(users(selected, name)) > 0 {
			all[name] = gather(fsys, name, findings)
		}
	}
	for _, name := range builtin.Names() {
		if len(users(selected, name)) > 0 && !slices.Contains(localNames(fsys), name) {
			all[name] = gatherBuiltIn(name, findings)
		}
	}
	if findings.Has(api.Error) {
		return nil
	}
	reads := map[string]map[string]string{}
	for name := range all {
		reads[name] = map[string]string{}
	}
	for _, u := range units {
		for _, i := range instances(*u, all) {
			if read := reads[i.Plugin.Name]; read != nil {
				maps.Copy(read, i.TreeFiles())
			}
		}
	}
	var changes []*Change
	for _, name := range slices.Sorted(maps.Keys(all)) {
		p := all[name]
		// A copy that is no longer read goes only while its original is there.
		maps.DeleteFunc(p.TreeFiles, func(file, _ string) bool { _, err := fs.Stat(fsys, file); return err == nil })
		maps.Copy(p.TreeFiles, reads[name])
		if change, err := p.change(); err != nil {
			findings.Errorf(api.Origin{File: api.PluginFile(name)}, "%v", err)
		} else if change != nil {
			changes = append(changes, change)
		}
	}
	return changes
}

// gather reads a folder's text files, on top of those that are packed already.
func gather(fsys fs.FS, name string, findings *api.Findings) *packing {
	refuseLink(fsys, name, findings)
	p := &packing{Plugin: api.Plugin{Name: name, Files: map[string]string{}, TreeFiles: map[string]string{}}}
	loose := krmfile.PluginFiles(fsys, name, findings)
	if p.before = readFolder(fsys, folderOf(name), findings).packed; p.before != nil {
		delete(loose, definitionFile)
		maps.Copy(p.Files, p.before.Files)
		for file, text := range p.before.TreeFiles {
			if data, err := files.Read(fsys, file); err == nil {
				text = string(node.UTF8(data))
			}
			p.TreeFiles[file] = text
		}
	}
	for _, file := range slices.Sorted(maps.Keys(loose)) {
		roots, _ := node.Parse([]byte(loose[file]))
		switch {
		case file == definitionFile:
		case !krmfile.IsKRMFile(file) && holdsKey(loose[file]):
			findings.Warnf(api.Origin{File: path.Join(folderOf(name), file)}, "this holds a private key, so it is not packed; keep it out of git")
			continue
		case krmfile.IsKRMFile(file) && !slices.ContainsFunc(roots, krmfile.IsOurs):
			p.moved = append(p.moved, file)
		}
		p.Files[file] = loose[file]
	}
	return p
}

// gatherBuiltIn prepares a built-in, which is packed only if its values read files of the tree.
func gatherBuiltIn(name string, findings *api.Findings) *packing {
	fetched, err := read(builtin.FS, folderOf(name), record{Source: builtIn})
	if err != nil {
		findings.Errorf(api.Origin{}, "%v", err)
		return nil
	}
	p := api.Plugin{Name: name, Files: fetched.files, TreeFiles: map[string]string{}}
	return &packing{Plugin: p, before: &api.Plugin{Files: p.Files}}
}

// instances returns a unit's plugins in every place, whether or not a version has
// reached it. Their errors are for render to report, so u is a copy.
func instances(u krm.Unit, packings map[string]*packing) (all []*plugin.Instance) {
	u.Findings = nil
	for _, e := range u.Config.Environments {
		for _, r := range e.Resources {
			if p := packings[r.Spec.Name]; p != nil && r.Plugin != nil {
				r.Plugin.Files, r.Plugin.TreeFiles = p.Files, p.TreeFiles
			}
		}
		for _, account := range e.Accounts {
			all = append(all, plugin.Enabled(&u, krm.Place{Environment: e.Name, Account: account})...)
		}
	}
	return all
}

// change returns nil if the plugin is packed as it should be.
func (p *packing) change() (*Change, error) {
	same := func(other *api.Plugin) bool {
		return other != nil && maps.Equal(other.Files, p.Files) && maps.Equal(other.TreeFiles, p.TreeFiles)
	}
	if same(p.before) && len(p.moved) == 0 {
		return nil, nil
	}
	data, err := node.Encode(p.Node())
	if err != nil {
		return nil, err
	}
	var findings api.Findings
	if roots, _ := node.Parse(data); len(roots) != 1 || !same(api.ParsePlugin("", roots[0], &findings)) {
		if len(findings) > 0 {
			return nil, errors.New(findings[0].Message)
		}
		return nil, errors.New("it cannot be packed without changing a file; let its templates read only UTF-8 text")
	}
	return &Change{Name: p.Name, Write: map[string]string{definitionFile: string(data)}, Remove: p.moved}, nil
}
