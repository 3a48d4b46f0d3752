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

// holdsKeyWithBody is narrower than plugin.HoldsPrivateKey: it lets through
// a README that shows only the first line of a key.
var holdsKeyWithBody = regexp.MustCompile(`PRIVATE KEY-----(\s|\\n|[\w-]+: .*)*[A-Za-z0-9+/]{40}`).MatchString

// packing is a plugin whose files are being collected into one Plugin object.
type packing struct {
	api.Plugin
	before *api.Plugin // the object as it is stored; nil for a folder that is not packed yet
	moved  []string    // the YAML files to remove from disk, because kpt would try to read them as objects
}

// Pack returns the changes that make an up-to-date Plugin object of each plugin that
// the selection holds or uses. It also gives the resources in units the newly packed files.
func Pack(fsys fs.FS, selection krmfile.Selection, units []*krm.Unit, findings *api.Findings) []*Change {
	selected := slices.DeleteFunc(slices.Clone(units), func(u *krm.Unit) bool { return !selection.Holds(u.Config.Origin.File) })
	all := map[string]*packing{}
	for _, name := range localNames(fsys) {
		if selection.Holds(api.PluginFile(name)) || len(usedBy(selected, name)) > 0 {
			all[name] = gather(fsys, name, findings)
		}
	}
	for _, name := range builtin.Names() {
		if len(usedBy(selected, name)) > 0 && !slices.Contains(localNames(fsys), name) {
			all[name] = gatherBuiltIn(name, findings)
		}
	}
	if findings.Has(api.Error) {
		return nil
	}
	treeFiles := map[string]map[string]string{} // by plugin, the files outside its folder that it reads
	for name := range all {
		treeFiles[name] = map[string]string{}
	}
	for _, u := range units {
		for _, i := range instances(*u, all) {
			if found := treeFiles[i.Plugin.Name]; found != nil {
				maps.Copy(found, i.TreeFiles())
			}
		}
	}
	var changes []*Change
	for _, name := range slices.Sorted(maps.Keys(all)) {
		p := all[name]
		// Drop the copies that no template reads, but keep a copy whose original is gone: it is the only one.
		maps.DeleteFunc(p.TreeFiles, func(file, _ string) bool { _, err := fs.Stat(fsys, file); return err == nil })
		maps.Copy(p.TreeFiles, treeFiles[name])
		if change, err := p.change(); err != nil {
			findings.Errorf(api.Origin{File: api.PluginFile(name)}, "%v", err)
		} else if change != nil {
			changes = append(changes, change)
		}
	}
	return changes
}

// gather collects the text files in a plugin's folder. They win over the copies that are packed already.
func gather(fsys fs.FS, name string, findings *api.Findings) *packing {
	refuseLink(fsys, name, findings)
	p := &packing{Plugin: api.Plugin{Name: name, Files: map[string]string{}, TreeFiles: map[string]string{}}}
	onDisk := krmfile.PluginFiles(fsys, name, findings)
	p.before = readFolder(fsys, plugin.Folder(name), findings).packed
	if p.before != nil {
		delete(onDisk, plugin.DefinitionFile)
		maps.Copy(p.Files, p.before.Files)
		for file, text := range p.before.TreeFiles {
			if data, err := files.Read(fsys, file); err == nil {
				text = string(node.UTF8(data))
			}
			p.TreeFiles[file] = text
		}
	}
	for _, file := range slices.Sorted(maps.Keys(onDisk)) {
		text := onDisk[file]
		roots, _ := node.Parse([]byte(text))
		switch {
		case file == plugin.DefinitionFile:
		case !krmfile.IsKRMFile(file) && holdsKeyWithBody(text):
			findings.Warnf(api.Origin{File: path.Join(plugin.Folder(name), file)}, "this holds a private key, so it is not packed; keep it out of git")
			continue
		case krmfile.IsKRMFile(file) && !slices.ContainsFunc(roots, krmfile.IsOurs):
			p.moved = append(p.moved, file)
		}
		p.Files[file] = text
	}
	return p
}

// gatherBuiltIn collects a built-in plugin's files. It treats them as packed already, so
// that the plugin is written to the source tree only if its values read files of the tree.
func gatherBuiltIn(name string, findings *api.Findings) *packing {
	fetched, err := readFetched(builtin.FS, plugin.Folder(name), record{Source: builtIn})
	if err != nil {
		findings.Errorf(api.Origin{}, "%v", err)
		return nil
	}
	p := api.Plugin{Name: name, Files: fetched.files, TreeFiles: map[string]string{}}
	return &packing{Plugin: p, before: &api.Plugin{Files: p.Files}}
}

// instances gives a unit's plugins the files in packings, and returns the plugins of every place,
// whether or not a version has reached it. u is a copy to discard the findings, which a render reports.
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

// change returns what writes the Plugin object, or nil if the stored object is up to date.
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
	// Check that the encoded object reads back as the same files.
	var findings api.Findings
	if roots, _ := node.Parse(data); len(roots) != 1 || !same(api.ParsePlugin("", roots[0], &findings)) {
		if len(findings) > 0 {
			return nil, errors.New(findings[0].Message)
		}
		return nil, errors.New("it cannot be packed without changing a file; let its templates read only UTF-8 text")
	}
	return &Change{Name: p.Name, Write: map[string]string{plugin.DefinitionFile: string(data)}, Remove: p.moved}, nil
}
