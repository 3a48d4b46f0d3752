package app

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/app/scaffold"
	"github.com/keelson-fn/keelson/pkg/internal/base/files"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/plugin/pluginstore"
	"github.com/keelson-fn/keelson/pkg/internal/source"
)

// Imported is what keelson import has done. It is of use after an error too.
type Imported struct {
	Findings api.Findings
	Plugins  []*pluginstore.Change
	Configs  []Rewrite
	// AllWereKRM is set if there was no config to rewrite.
	AllWereKRM   bool
	AddedKptfile bool
}

// Rewrite is a file of the source tree that has taken the place of another, or of itself.
type Rewrite struct{ From, To string }

// ImportKeel rewrites a workspace's Keel configs and its plugins as KRM, so that kpt can read them.
func ImportKeel(w *source.Workspace) (result Imported, err error) {
	tree := w.Read("")
	result.Findings = tree.Report(tree.Selected())
	if !pluginstore.SelectsPlugin(w.FS(), w.Selection) {
		tree.ReportIfEmpty(&result.Findings)
	}
	if result.Findings.Has(api.Error) {
		return result, nil
	}
	wrapped := wrapBareConfigs(w, tree, &result.Findings)
	packed := pluginstore.Pack(w.FS(), tree.Selection, tree.Units(), &result.Findings)
	if result.Findings.Has(api.Error) {
		return result, nil
	}
	for _, change := range packed {
		if err := change.Apply(w); err != nil {
			return result, fmt.Errorf("%w; run import again to finish", err)
		}
		result.Plugins = append(result.Plugins, change)
	}
	for _, file := range slices.Sorted(maps.Keys(wrapped)) {
		target := kptName(file)
		if err := w.Write(target, wrapped[file]); err != nil {
			return result, err
		}
		if target != file {
			if err := w.Remove(file); err != nil {
				return result, err
			}
		}
		result.Configs = append(result.Configs, Rewrite{file, target})
	}
	result.AllWereKRM = len(wrapped) == 0
	result.AddedKptfile, err = addKptfile(w)
	return result, err
}

// kptName returns the name under which kpt reads a file. A new name ends in .yaml,
// since a.YML and a.yml would be one file where case is ignored.
func kptName(file string) string {
	if extension := path.Ext(file); !strings.EqualFold(extension, ".yaml") && extension != ".yml" {
		return strings.TrimSuffix(file, extension) + ".yaml"
	}
	return file
}

// wrapBareConfigs returns the new content of each selected file that holds a config in Keel's format.
func wrapBareConfigs(w *source.Workspace, tree *source.Tree, findings *api.Findings) map[string][]byte {
	startLines := map[string][]int{}
	for _, start := range tree.BareConfigs() {
		if tree.Selection.Holds(start.File) {
			startLines[start.File] = append(startLines[start.File], start.Line)
		}
	}
	wrapped := map[string][]byte{}
	for file, lines := range startLines {
		at := api.Origin{File: file}
		var hasUnknownFields bool
		data, err := files.Read(w.FS(), file)
		if err == nil {
			wrapped[file], hasUnknownFields, err = scaffold.FromKeel(data, lines)
		}
		if _, errTarget := fs.Stat(w.FS(), kptName(file)); kptName(file) != file && errTarget == nil {
			err = fmt.Errorf("kpt would need it as %s, which exists; rename one", kptName(file))
		}
		if err != nil {
			findings.Errorf(at, "%v", err)
		} else if hasUnknownFields {
			findings.Notef(at, "it has unknown fields, so it gets the annotation %s; remove that once they are gone", api.AnnotationUnknownFields)
		}
	}
	return wrapped
}

// addKptfile reports whether it has added one.
func addKptfile(w *source.Workspace) (bool, error) {
	if _, err := fs.Stat(w.FS(), "Kptfile"); !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	data, err := scaffold.NewKptfile(cmp.Or(names.Clean(filepath.Base(w.Folder)), "delivery"))
	if err == nil {
		err = w.Write("Kptfile", data)
	}
	return err == nil, err
}

// ImportFIAAS is keelson import on a fiaas.yml.
type ImportFIAAS struct{ Name, Image, Account string }

// IsMeant reports whether the user has asked for this import, and not for ImportKeel.
func (i ImportFIAAS) IsMeant(w *source.Workspace) bool {
	return i.Name != "" || i.Image != "" || strings.HasPrefix(path.Base(w.Selection.Path), "fiaas.")
}

// Run writes a config beside the fiaas.yml that the workspace selects.
func (i ImportFIAAS) Run(w *source.Workspace) (Rewrite, error) {
	file := w.Selection.Path
	if i.Name == "" || i.Image == "" {
		return Rewrite{}, errors.New("a fiaas.yml has neither the application's name nor its image; give --name and --image")
	}
	data, err := files.Read(w.FS(), file)
	if err != nil {
		return Rewrite{}, fmt.Errorf("%w; with --name and --image, PATH is a fiaas.yml", err)
	}
	if data, err = scaffold.FromFIAAS(data, i.Name, i.Image, i.Account); err != nil {
		return Rewrite{}, fmt.Errorf("%s: %w", w.Display(file), err)
	}
	target := path.Join(path.Dir(file), "delivery.yaml")
	if _, err := fs.Lstat(w.FS(), target); err == nil {
		return Rewrite{}, fmt.Errorf("%s exists; move it away, or add the application to it as a k8s/application@v1", w.Display(target))
	}
	return Rewrite{file, target}, w.Write(target, data)
}
