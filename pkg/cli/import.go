package cli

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

	"github.com/spf13/cobra"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/app/scaffold"
	"github.com/keelson-fn/keelson/pkg/internal/base/files"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/plugin/pluginstore"
	"github.com/keelson-fn/keelson/pkg/internal/source"
)

func (c *console) importCommand() *cobra.Command {
	var name, image, account string
	cmd := onPath(&cobra.Command{
		Use:   "import PATH",
		Short: "Rewrite Keel configs and plugins as KRM, or make a config of a fiaas.yml",
		Long: `Import wraps each bare Keel delivery config as a DeliveryConfig, in place and with
its comments, and adds a Kptfile if the source tree has none. It packs each plugin's
folder into its plugin.yaml, with copies of the other files that the plugin reads; run
it again when those change. Only kpt needs this: the other commands read Keel's files
and plugins as they are.

Given a fiaas.yml with --name and --image, it writes a delivery.yaml beside it.`,
		Example: `  keelson import .
  kpt fn render --allow-exec
  keelson import fiaas.yml --name shop --image ghcr.io/acme/shop`,
	}, func(_ *cobra.Command, w *source.Workspace) error {
		if name+image != "" || strings.HasPrefix(path.Base(w.Selection.Path), "fiaas.") {
			return c.importFIAAS(w, name, image, account)
		}
		tree := w.Read("")
		if len(tree.Selected()) == 0 && !pluginstore.SelectsPlugin(w.FS(), w.Selection) {
			tree.ReportEmpty(&tree.Findings)
		}
		findings := tree.Report(tree.Selected())
		if findings.Has(api.Error) {
			return c.report(w, findings)
		}
		wrapped := wrapFiles(w, tree, &findings)
		packed := pluginstore.Pack(w.FS(), tree.Selection, tree.Units, &findings)
		if err := c.report(w, findings); err != nil {
			return err
		}
		for _, change := range packed {
			if err := change.Apply(w); err != nil {
				return fmt.Errorf("%w; run import again to finish", err)
			}
			c.sayf("packed the plugin %s into %s, and moved %s there", change.Name, w.Display(api.PluginFile(change.Name)), count(len(change.Remove), "YAML file"))
		}
		for _, file := range slices.Sorted(maps.Keys(wrapped)) {
			target := kptName(file)
			if err := w.Write(target, wrapped[file]); err != nil {
				return err
			}
			// Where case is ignored, a.YML and a.yml are one file, which is why the new name ends in .yaml.
			if target != file {
				if err := w.Remove(file); err != nil {
					return err
				}
			}
			c.sayf("rewrote %s as a DeliveryConfig in %s", w.Display(file), path.Base(target))
		}
		if len(wrapped) == 0 {
			c.sayf("every config is KRM already")
		}
		return c.addKptfile(w)
	})
	cmd.Flags().StringVar(&name, "name", "", "the `NAME` of a fiaas.yml's application")
	cmd.Flags().StringVar(&image, "image", "", "its image's `REPO`, without a tag")
	cmd.Flags().StringVar(&account, "account", "dev", "the cluster of its first environment, by `NAME`")
	return cmd
}

func (c *console) importFIAAS(w *source.Workspace, name, image, account string) error {
	file := w.Selection.Path
	if name == "" || image == "" {
		return errors.New("a fiaas.yml has neither the application's name nor its image; give --name and --image")
	}
	data, err := files.Read(w.FS(), file)
	if err != nil {
		return fmt.Errorf("%w; with --name and --image, PATH is a fiaas.yml", err)
	}
	if data, err = scaffold.FromFIAAS(data, name, image, account); err != nil {
		return fmt.Errorf("%s: %w", w.Display(file), err)
	}
	target := path.Join(path.Dir(file), "delivery.yaml")
	if _, err := fs.Lstat(w.FS(), target); err == nil {
		return fmt.Errorf("%s exists; move it away, or add the application to it as a k8s/application@v1", w.Display(target))
	}
	if err := w.Write(target, data); err != nil {
		return err
	}
	c.sayf("wrote %s, which takes the place of %s; add your environments there, then run: keelson update", w.Display(target), w.Display(file))
	return nil
}

// kptName returns the name under which kpt reads a file.
func kptName(file string) string {
	if extension := path.Ext(file); !strings.EqualFold(extension, ".yaml") && extension != ".yml" {
		return strings.TrimSuffix(file, extension) + ".yaml"
	}
	return file
}

// wrapFiles returns the new content of each selected file that holds a bare config.
func wrapFiles(w *source.Workspace, tree *source.Tree, findings *api.Findings) map[string][]byte {
	wrapped := map[string][]byte{}
	for file, starts := range tree.Bare {
		if !tree.Selection.Holds(file) {
			continue
		}
		at, tolerant := api.Origin{File: file}, false
		data, err := files.Read(w.FS(), file)
		if err == nil {
			wrapped[file], tolerant, err = scaffold.Wrap(data, starts)
		}
		if _, errTarget := fs.Stat(w.FS(), kptName(file)); kptName(file) != file && errTarget == nil {
			err = fmt.Errorf("kpt would need it as %s, which exists; rename one", kptName(file))
		}
		if err != nil {
			findings.Errorf(at, "%v", err)
		} else if tolerant {
			findings.Notef(at, "it has unknown fields, so it gets the annotation %s; remove that once they are gone", api.AnnotationUnknownFields)
		}
	}
	return wrapped
}

func (c *console) addKptfile(w *source.Workspace) error {
	if _, err := fs.Stat(w.FS(), "Kptfile"); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	data, err := scaffold.NewKptfile(cmp.Or(names.Clean(filepath.Base(w.Folder)), "delivery"))
	if err == nil {
		err = w.Write("Kptfile", data)
	}
	if err == nil {
		c.sayf("added %s; list any YAML that is not KRM in .krmignore, then run: kpt fn render --allow-exec", w.Display("Kptfile"))
	}
	return err
}
