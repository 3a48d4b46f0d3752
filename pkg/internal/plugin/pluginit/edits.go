package pluginit

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/files"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/model/krmfile"
	"github.com/keelson-fn/keelson/pkg/internal/plugin"
)

// edit has the new entries for a plugin's api.Plugin.Files and api.Plugin.TreeFiles.
type edit struct {
	files     map[string][]byte
	treeFiles map[string]string
}

// editFor returns a plugin's edit, which starts empty.
func (r *run) editFor(pluginName string) *edit {
	if r.edits[pluginName] == nil {
		r.edits[pluginName] = &edit{files: map[string][]byte{}, treeFiles: map[string]string{}}
	}
	return r.edits[pluginName]
}

// store plans to write a file, given its path relative to a plugin's folder.
func (r *run) store(pluginName, relative string, data []byte) {
	r.editFor(pluginName).files[relative] = data
	r.files[path.Join(plugin.Folder(pluginName), relative)] = data
}

// packCertificate plans to copy a certificate into a plugin, if the plugin is packed. It ignores any other file.
func (r *run) packCertificate(p *api.Plugin, file string) {
	if data, err := r.read(file); err == nil && isCertificate(file) {
		r.editFor(p.Name).treeFiles[file] = string(node.UTF8(data))
	}
}

// applyEdits gives a config's plugins, in memory, the files that are planned so far.
func (r *run) applyEdits(config *api.DeliveryConfig) {
	for _, e := range config.Environments {
		for _, resource := range e.Resources {
			p := resource.Plugin
			if p == nil {
				continue
			}
			for file := range p.TreeFiles {
				r.packCertificate(p, file)
				if text, ok := r.editFor(p.Name).treeFiles[file]; ok {
					p.TreeFiles[file] = text
				}
			}
			for file, data := range r.editFor(p.Name).files {
				p.Files[file] = string(node.UTF8(data))
			}
		}
	}
}

// repack plans to write the edits into the Plugin object of each plugin that is packed.
func (r *run) repack() error {
	for _, name := range slices.Sorted(maps.Keys(r.edits)) {
		e := r.edits[name]
		file := api.PluginFile(name)
		if len(e.files)+len(e.treeFiles) == 0 {
			continue
		}
		data, err := files.Read(r.FS, file)
		if errors.Is(err, fs.ErrNotExist) {
			continue // the plugin is built in
		} else if err != nil {
			return err
		}
		documents, err := node.Documents(data)
		if err != nil || len(documents) == 0 {
			return fmt.Errorf("%s has changed meanwhile; run the command again", file)
		}
		root := documents[0].Content[0]
		if !krmfile.IsOurs(root) {
			continue // the plugin is not packed
		}
		before := node.Hash(root)
		for _, relative := range slices.Sorted(maps.Keys(e.files)) {
			node.Set(root, node.String(string(node.UTF8(e.files[relative]))), "spec", "files", relative)
			// kpt would fail to parse a template on disk, so update the file there only if it already exists.
			onDisk := path.Join(plugin.Folder(name), relative)
			if _, err := fs.Stat(r.FS, onDisk); err != nil {
				delete(r.files, onDisk)
			}
		}
		for _, certificate := range slices.Sorted(maps.Keys(e.treeFiles)) {
			node.Set(root, node.String(e.treeFiles[certificate]), "spec", "treeFiles", certificate)
		}
		if node.Hash(root) == before {
			continue
		}
		if data, err = node.Encode(documents...); err != nil {
			return err
		}
		r.write("updated", file, data)
	}
	return nil
}
