package scaffold

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/files"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/model/krmfile"
	"github.com/keelson-fn/keelson/pkg/internal/source"
)

// tree is the source tree that the new config joins or starts.
type tree struct {
	// root is the folder that has, or will get, the Platform and the Kptfile.
	root     string
	platform *api.Platform // nil if there is none
	kptfile  string        // the path of the nearest Kptfile, or ""
	configs  []string      // the names of the existing configs
	inGit    bool
}

// findTree looks for a source tree at and above a folder, as far as the top of its git
// repository. The folder is absolute, and need not exist.
func findTree(folder string) *tree {
	t := &tree{}
	top, inGit := source.GitRoot(folder)
	for above := folder; ; above = filepath.Dir(above) {
		if t.root == "" && slices.ContainsFunc(slices.Concat(objectsIn(above, "platform.yaml"), objectsIn(above, "platform.yml")), krmfile.IsOurs) {
			t.root = above
		}
		if file := filepath.Join(above, "Kptfile"); t.kptfile == "" && exists(file) {
			t.kptfile = file
		}
		if above == top || above == filepath.Dir(above) {
			break
		}
	}
	if t.root == "" && t.kptfile != "" {
		t.root = filepath.Dir(t.kptfile)
	}
	t.inGit = inGit
	t.root = cmp.Or(t.root, folder)
	read := source.Read(os.DirFS(t.root), krmfile.Everything)
	if read.Shared.Platform.Origin.File != "" {
		t.platform = read.Shared.Platform
	}
	for _, u := range read.Units() {
		if u.Config.Name != "" {
			t.configs = append(t.configs, u.Config.Name)
		}
	}
	return t
}

// objectsIn returns nothing for a file that is absent or does not parse.
func objectsIn(folder, file string) []*yaml.Node {
	data, _ := files.ReadPath(filepath.Join(folder, file))
	roots, _ := node.Parse(data)
	return roots
}

func exists(file string) bool {
	_, err := os.Lstat(file)
	return err == nil
}

// registry returns the registry for images whose names have no host.
func (t *tree) registry() string {
	if t.platform == nil {
		return "docker.io"
	}
	return t.platform.Registry
}

// krmignoreLines returns a line for each path that kpt must not read: the
// originals, which it would rewrite, and YAML that is not KRM, which it refuses.
func (t *tree) krmignoreLines(from, target string, findings *api.Findings) []string {
	escapeGlob := strings.NewReplacer(`[`, `\[`, `*`, `\*`, `?`, `\?`)
	var lines []string
	var ignored api.Findings // keelson check reports what cannot be read
	krmfile.Walk(os.DirFS(t.root), ".", &ignored, func(file string, _ fs.DirEntry) {
		absolute := filepath.Join(t.root, filepath.FromSlash(file))
		if !krmfile.IsKRMFile(file) || absolute == t.kptfile {
			return
		}
		data, err := files.ReadPath(absolute)
		roots, errParse := node.Parse(data)
		isKRM := errors.Join(err, errParse) == nil && !slices.ContainsFunc(roots, func(root *yaml.Node) bool {
			return node.Text(root, "apiVersion") == "" || node.Text(root, "kind") == "" || node.Text(root, "metadata", "name") == ""
		})
		isOriginal := from != "" && within(absolute, from)
		isOurs := slices.ContainsFunc(roots, krmfile.IsOurs) || errParse != nil && source.LooksOurs(data)
		if isOurs || isKRM && !isOriginal {
			return
		}
		if isOriginal && filepath.Base(absolute) == "Kptfile" {
			findings.Notef(api.Origin{File: source.Display(absolute)}, "kpt rewrites a package even if .krmignore hides it; move the originals away before you run kpt")
		}
		// In a new source tree, one line hides all of --from, unless the new config is inside it.
		if isOriginal && !within(target, from) && t.platform == nil {
			absolute = from
		}
		relative, _ := filepath.Rel(t.root, absolute) // both are absolute
		lines = append(lines, "/"+escapeGlob.Replace(filepath.ToSlash(relative)))
	})
	return slices.Compact(lines)
}

func within(file, folder string) bool {
	relative, err := filepath.Rel(folder, file)
	return err == nil && filepath.IsLocal(relative)
}
