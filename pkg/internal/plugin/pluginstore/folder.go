// Package pluginstore keeps the folders in a source tree's plugins/: it adds
// them, lists them, and packs them for kpt.
package pluginstore

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/files"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/model/krmfile"
)

const definitionFile = "plugin.yaml"

func folderOf(name string) string { return path.Dir(api.PluginFile(name)) }

// localNames returns those of the tree's plugins, sorted.
func localNames(fsys fs.FS) (names []string) {
	entries, _ := fs.ReadDir(fsys, "plugins") // most trees have none
	for _, entry := range entries {
		if _, err := fs.Stat(fsys, api.PluginFile(entry.Name())); err == nil {
			names = append(names, entry.Name())
		}
	}
	return names
}

// folder is the content of a plugin, packed or not.
type folder struct {
	// files has each file's bytes, by its path in the folder.
	files map[string]string
	// loose are the files that are on disk.
	loose  []string
	packed *api.Plugin // nil unless plugin.yaml is a Plugin
}

// readFolder reads all of a folder, which need not exist. A file on disk wins over its packed copy.
func readFolder(fsys fs.FS, top string, findings *api.Findings) *folder {
	f := &folder{files: map[string]string{}}
	err := fs.WalkDir(fsys, top, func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil && file == top && errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return err
		case entry.IsDir() && strings.EqualFold(entry.Name(), ".git"):
			return fs.SkipDir
		case entry.IsDir() || strings.EqualFold(entry.Name(), ".git"):
			return nil
		}
		data, err := files.Read(fsys, file)
		f.files[strings.TrimPrefix(file, top+"/")] = string(data)
		return err
	})
	if err != nil {
		findings.Errorf(api.Origin{File: top}, "%v; a plugin holds only readable files, and no link to a folder or out of its tree", err)
	}
	f.loose = slices.Sorted(maps.Keys(f.files))
	if roots, _ := node.Parse([]byte(f.files[definitionFile])); len(roots) == 1 && krmfile.IsOurs(roots[0]) {
		if f.packed = api.ParsePlugin(path.Join(top, definitionFile), roots[0], findings); f.packed != nil {
			for file, text := range f.packed.Files {
				if !fs.ValidPath(file) || strings.Contains("/"+strings.ToLower(file)+"/", "/.git/") {
					findings.Errorf(f.packed.Origin.At("files", file), "this is no path inside the plugin's folder; rename it")
				} else if _, isLoose := f.files[file]; !isLoose || file == definitionFile {
					f.files[file] = text
				}
			}
		}
	}
	return f
}

// metadata returns a field of the definition's metadata, or "".
func (f *folder) metadata(field string) string {
	if roots, _ := node.Parse([]byte(f.files[definitionFile])); len(roots) == 1 {
		return node.Text(roots[0], "metadata", field)
	}
	return ""
}

// Change is what to do to one plugin's folder. Its paths are within that.
type Change struct {
	Name   string
	Write  map[string]string
	Remove []string
}

// Apply removes nothing until all is written.
func (c *Change) Apply(w files.Writer) error {
	top := folderOf(c.Name)
	for _, file := range slices.Sorted(maps.Keys(c.Write)) {
		if err := w.Write(path.Join(top, file), []byte(c.Write[file])); err != nil {
			return err
		}
	}
	for _, file := range c.Remove {
		if err := w.Remove(path.Join(top, file)); err != nil {
			return err
		}
		for parent := path.Dir(file); parent != "."; parent = path.Dir(parent) {
			_ = w.Remove(path.Join(top, parent)) // it goes only if it is empty
		}
	}
	return nil
}

// refuseLink keeps a change from reaching files that others may share.
func refuseLink(fsys fs.FS, name string, findings *api.Findings) {
	if info, err := fs.Lstat(fsys, folderOf(name)); err == nil && !info.IsDir() {
		findings.Errorf(api.Origin{File: folderOf(name)}, "this is a link or a file; put the plugin's folder itself here")
	}
}
