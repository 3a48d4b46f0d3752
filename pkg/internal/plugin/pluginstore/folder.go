// Package pluginstore manages the folders in a source tree's plugins/: it adds them,
// lists them, and packs them for kpt. kpt passes only KRM objects to a function, so
// packing replaces plugin.yaml by one Plugin object that holds all of the plugin's files.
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
	"github.com/keelson-fn/keelson/pkg/internal/plugin"
)

// localNames returns the sorted names of the plugins in the source tree.
func localNames(fsys fs.FS) (names []string) {
	entries, _ := fs.ReadDir(fsys, "plugins") // most trees have no such folder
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
	// onDisk lists the files that exist on disk, and not only inside the packed object.
	onDisk []string
	packed *api.Plugin // nil unless plugin.yaml holds a packed Plugin object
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
	f.onDisk = slices.Sorted(maps.Keys(f.files))
	if roots, _ := node.Parse([]byte(f.files[plugin.DefinitionFile])); len(roots) == 1 && krmfile.IsOurs(roots[0]) {
		f.packed = api.ParsePlugin(path.Join(top, plugin.DefinitionFile), roots[0], findings)
	}
	if f.packed == nil {
		return f
	}
	for file, text := range f.packed.Files {
		if !fs.ValidPath(file) || plugin.IsInGitFolder(file) {
			findings.Errorf(f.packed.Origin.At("files", file), "this is no path inside the plugin's folder; rename it")
		} else if _, onDisk := f.files[file]; !onDisk || file == plugin.DefinitionFile {
			f.files[file] = text
		}
	}
	return f
}

// metadata returns a field of the definition's metadata, or "".
func (f *folder) metadata(field string) string {
	if roots, _ := node.Parse([]byte(f.files[plugin.DefinitionFile])); len(roots) == 1 {
		return node.Text(roots[0], "metadata", field)
	}
	return ""
}

// Change is what to do to one plugin's folder. Its paths are relative to the folder.
type Change struct {
	Name   string
	Write  map[string]string
	Remove []string
}

// Apply makes the change. It writes every file before it removes any, so that a failure loses nothing.
func (c *Change) Apply(w files.Writer) error {
	top := plugin.Folder(c.Name)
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
			_ = w.Remove(path.Join(top, parent)) // fails, as intended, unless the folder is empty
		}
	}
	return nil
}

// refuseLink reports a plugin's folder that is a link or a file. Writing through a link could change files that others share.
func refuseLink(fsys fs.FS, name string, findings *api.Findings) {
	if info, err := fs.Lstat(fsys, plugin.Folder(name)); err == nil && !info.IsDir() {
		findings.Errorf(api.Origin{File: plugin.Folder(name)}, "this is a link or a file; put the plugin's folder itself here")
	}
}
