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
)

// edit is what changes in a plugin, by the fields of api.Plugin.
type edit struct {
	files     map[string][]byte
	treeFiles map[string]string
}

func (r *run) edit(plugin string) *edit {
	if r.edits[plugin] == nil {
		r.edits[plugin] = &edit{map[string][]byte{}, map[string]string{}}
	}
	return r.edits[plugin]
}

// store puts a file into a plugin's folder.
func (r *run) store(plugin, within string, data []byte) {
	r.edit(plugin).files[within] = data
	r.files[path.Join(path.Dir(api.PluginFile(plugin)), within)] = data
}

// pack notes that a plugin needs a file. If that is a certificate, a packed plugin gets a copy.
func (r *run) pack(p *api.Plugin, file string) {
	if data, err := r.read(file); err == nil && isCertificate(file) {
		r.edit(p.Name).treeFiles[file] = string(node.UTF8(data))
	}
}

// refresh gives a config's plugins the files that the plan has so far.
func (r *run) refresh(config *api.DeliveryConfig) {
	for _, e := range config.Environments {
		for _, resource := range e.Resources {
			p := resource.Plugin
			if p == nil {
				continue
			}
			for file := range p.TreeFiles {
				r.pack(p, file)
				if text, ok := r.edit(p.Name).treeFiles[file]; ok {
					p.TreeFiles[file] = text
				}
			}
			for file, data := range r.edit(p.Name).files {
				p.Files[file] = string(node.UTF8(data))
			}
		}
	}
}

// repack makes the edits in the plugins that are packed.
func (r *run) repack() error {
	for _, name := range slices.Sorted(maps.Keys(r.edits)) {
		e, file := r.edits[name], api.PluginFile(name)
		if len(e.files)+len(e.treeFiles) == 0 {
			continue
		}
		data, err := files.Read(r.FS, file)
		if errors.Is(err, fs.ErrNotExist) {
			continue // it is built in
		} else if err != nil {
			return err
		}
		documents, err := node.Documents(data)
		if err != nil || len(documents) == 0 {
			return fmt.Errorf("%s has changed meanwhile; run the command again", file)
		}
		root := documents[0].Content[0]
		if !krmfile.IsOurs(root) {
			continue
		}
		before := node.Hash(root)
		for _, within := range slices.Sorted(maps.Keys(e.files)) {
			node.Set(root, node.String(string(node.UTF8(e.files[within]))), "spec", "files", within)
			// kpt would fail on a template beside it, so only a copy that is there is kept up.
			beside := path.Join(path.Dir(file), within)
			if _, err := fs.Stat(r.FS, beside); err != nil {
				delete(r.files, beside)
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
