package pluginstore

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/model/krmfile"
	"github.com/keelson-fn/keelson/pkg/internal/plugin"
	"github.com/keelson-fn/keelson/pkg/internal/plugin/builtin"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// Entry is a plugin that a tree can use.
type Entry struct {
	Name, Version, Source string
	// UsedBy has each CONFIG/ENVIRONMENT that enables the plugin.
	UsedBy []string
}

// List returns the tree's plugins, and the built-ins that they do not replace, sorted by name.
func List(fsys fs.FS, units []*krm.Unit, findings *api.Findings) []Entry {
	local := localNames(fsys)
	var entries []Entry
	for _, name := range names.SortedUnique(local, builtin.Names()) {
		f := readFolder(builtin.FS, plugin.Folder(name), findings)
		from := builtIn
		if slices.Contains(local, name) {
			f = readFolder(fsys, plugin.Folder(name), findings)
			from = f.describe(name)
		}
		entries = append(entries, Entry{Name: name, Version: f.metadata("version"), Source: from, UsedBy: usedBy(units, name)})
	}
	return entries
}

// describe returns the Entry.Source of a plugin in the source tree, such as "built-in, extracted, packed".
func (f *folder) describe(name string) string {
	r := f.record()
	words := []string{strings.TrimSpace(r.Source + " " + r.upstream())}
	if r.Source == builtIn {
		words = append(words, "extracted")
	} else if slices.Contains(builtin.Names(), name) {
		words = append(words, "replaces the built-in")
	}
	if r.Source != adHoc && len(f.editedFiles()) > 0 {
		words = append(words, "edited")
	}
	if f.packed != nil {
		words = append(words, "packed")
	}
	return strings.Join(words, ", ")
}

// usedBy returns each CONFIG/ENVIRONMENT that enables the plugin of a name.
func usedBy(units []*krm.Unit, name string) (users []string) {
	enables := func(r *api.Resource) bool { return r.Kind == api.ResourcePlugin && r.Spec.Name == name && !r.Retired }
	for _, u := range units {
		for _, e := range u.Config.Environments {
			if !e.Retired && slices.ContainsFunc(e.Resources, enables) {
				users = append(users, u.Config.Name+"/"+e.Name)
			}
		}
	}
	return users
}

// SelectsPlugin reports whether a selection holds a plugin of the tree.
func SelectsPlugin(fsys fs.FS, selection krmfile.Selection) bool {
	return slices.ContainsFunc(localNames(fsys), func(name string) bool { return selection.Holds(api.PluginFile(name)) })
}
