// Package scaffold makes a first delivery config, for keelson init: around an
// image, or from copies of existing manifests.
package scaffold

import (
	"bytes"
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"text/template"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/files"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/base/urls"
	"github.com/keelson-fn/keelson/pkg/internal/source"
)

// Options are the command's PATH and flags.
type Options struct {
	Path, From, Name, Repo string
	Images                 []string
}

// Plan is what init would write. It must not be written if a finding is an error.
type Plan struct {
	Files []File
	// Findings name files from the working directory.
	Findings api.Findings

	options   Options
	target    string // Options.Path, absolute
	name      string
	tree      *tree
	artifacts []artifact
	// copies has the original of each copy, by its path from target.
	copies map[string]original
}

//go:embed files.tmpl
var templates string

// New reads the tree and the manifests, and writes nothing.
func New(options Options) (*Plan, error) {
	own, err := options.check()
	if err != nil {
		return nil, err
	}
	p := &Plan{options: options, copies: map[string]original{}}
	if p.target, err = filepath.Abs(options.Path); err != nil {
		return nil, err
	}
	for _, file := range []string{"delivery.yaml", "delivery.yml", "delivery.lock.yaml"} {
		if exists(filepath.Join(p.target, file)) {
			return nil, fmt.Errorf("%s exists, and init overwrites nothing; give another PATH", filepath.Join(options.Path, file))
		}
	}
	p.tree = findTree(p.target)
	var manifests []*manifestFile
	if options.From != "" {
		if manifests, err = readManifests(options.From, &p.Findings); err != nil {
			return nil, err
		}
	}
	if p.name = cmp.Or(options.Name, nameOf(subject(own, manifests))); slices.ContainsFunc(p.tree.configs, func(name string) bool { return names.Clean(name) == p.name }) {
		return nil, fmt.Errorf("this source tree has a config named %s; give another with --name", p.name)
	}
	folder := "manifests"
	if exists(filepath.Join(p.target, folder)) {
		if folder = p.name + "-manifests"; exists(filepath.Join(p.target, folder)) {
			return nil, fmt.Errorf("manifests and %s both exist in %s; give another PATH or --name", folder, options.Path)
		}
	}
	if options.From == "" {
		err = p.scaffold(own[0], folder)
	} else {
		err = p.adopt(manifests, own, folder)
	}
	if err != nil {
		return nil, err
	}
	config := map[string]any{"Name": p.name, "Artifacts": p.artifacts, "Folder": folder, "Copied": options.From != ""}
	return p, errors.Join(p.fill(filepath.Join(p.target, "delivery.yaml"), "delivery", config), p.addShared())
}

func (o Options) check() ([]image, error) {
	switch {
	case o.From == "" && len(o.Images) == 0:
		return nil, errors.New("give --image REPO to start from an image, or --from DIR to start from manifests")
	case o.From == "" && len(o.Images) > 1:
		return nil, errors.New("give one --image, or with several, their manifests as --from DIR")
	case o.Name != "" && o.Name != nameOf(o.Name):
		return nil, fmt.Errorf("--name takes at most %d lower-case letters, digits and '-', that YAML reads as text; try %s", maxName, nameOf(o.Name))
	case urls.HasCredential(o.Repo):
		return nil, errors.New("--repo holds a password or token, which would end up in git; remove it, and use .netrc")
	}
	var own []image
	for _, text := range o.Images {
		i, ok := parseImage(text)
		if !ok { // not repeated, as it may hold a login
			return nil, errors.New("--image takes [host[:port]/]path[:tag][@sha256:…], with the path in lower case, and no scheme or login")
		}
		own = append(own, i)
	}
	return own, nil
}

// fill adds a file from one of the templates.
func (p *Plan) fill(file, name string, data any) error {
	var text bytes.Buffer
	parsed, err := template.New("").Delims("[[", "]]").Funcs(template.FuncMap{"quote": node.Quote}).Parse(templates)
	if err == nil {
		err = parsed.ExecuteTemplate(&text, name, data)
	}
	p.Files = append(p.Files, File{file, text.Bytes()})
	return err
}

// scaffold adds manifests for an image.
func (p *Plan) scaffold(i image, folder string) error {
	a := artifact{Name: i.repository, Reference: p.name, Tag: i.tag, Rule: p.rule(api.Origin{}, i)}
	switch {
	case i.digest != "" && i.tag != "":
		a.running = i.version()
	case i.digest != "":
		p.Findings.Warnf(api.Origin{}, "versions are found by their tags, so a digest alone is not used, and dev takes the highest release; to start at it, give REPO:TAG@DIGEST")
	case i.tag != "" && a.Rule.Strategy != "":
		p.Findings.Notef(api.Origin{}, "dev takes the highest tag of the same form as %s", i.tag)
	}
	p.artifacts = []artifact{a}
	return p.fill(filepath.Join(p.target, folder, p.name+".yaml"), "manifests", p.name)
}

// addShared adds what a tree has only one of, unless it has.
func (p *Plan) addShared() error {
	t := p.tree
	if t.platform == nil {
		name, file := p.name, filepath.Join(t.root, "platform.yaml")
		if len(t.configs) > 0 {
			name = "default" // what their output is marked with
		}
		if exists(file) {
			return fmt.Errorf("%s exists and is no valid Platform, and init overwrites nothing; mend or rename it, or give another PATH", source.Display(file))
		}
		if err := p.fill(file, "platform", map[string]string{"Name": name, "Repo": p.options.Repo}); err != nil {
			return err
		}
	} else if p.options.Repo != "" && p.options.Repo != t.platform.Output.Repo {
		return fmt.Errorf("this source tree has a Platform, in %s; leave --repo out, and set output.repo there", source.Display(filepath.Join(t.root, t.platform.Origin.File)))
	}
	if t.kptfile == "" {
		data, err := NewKptfile(p.name)
		if err != nil {
			return err
		}
		p.Files = append(p.Files, File{filepath.Join(t.root, "Kptfile"), data})
	} else if data, err := files.ReadPath(t.kptfile); err == nil && !bytes.Contains(data, []byte("keelson")) {
		p.Findings.Warnf(api.Origin{File: source.Display(t.kptfile)}, "kpt and keelson follow this file's pipeline, which does not render the config; first add the mutator exec: keelson fn render")
	}
	return p.addIgnore()
}

func (p *Plan) addIgnore() (err error) {
	from := p.options.From
	if from != "" {
		if from, err = filepath.Abs(from); err != nil {
			return err
		}
	}
	lines, file := p.tree.unfitForKpt(from, p.target, &p.Findings), filepath.Join(p.tree.root, ".krmignore")
	switch {
	case len(lines) == 0:
	case exists(file) || len(p.tree.configs) > 0: // another config may deploy those files
		p.Findings.Notef(api.Origin{File: source.Display(file)}, "kpt would rewrite or refuse these; before you run it, list here those that no config uses: %s", strings.Join(lines, " "))
	default:
		p.Files = append(p.Files, File{file, []byte("# Not for keelson or kpt.\n" + strings.Join(lines, "\n") + "\n")})
	}
	return nil
}

// subject returns what to name the config after: the user's image, else the first workload.
func subject(own []image, files []*manifestFile) string {
	if len(own) > 0 {
		return path.Base(own[0].repository)
	}
	return firstWorkload(files)
}
