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

// Options are the PATH and flags of keelson init.
type Options struct {
	Path, From, Name, Repo string
	Images                 []string
}

// Plan is what init would write. It must not be written if a finding is an error.
type Plan struct {
	Files []File
	// Findings give their files as paths from the working directory.
	Findings api.Findings

	options   Options
	target    string // Options.Path, absolute
	name      string // the new config's name
	tree      *tree
	artifacts []artifact
	// copies maps each copy's path, relative to target, to its original.
	copies map[string]original
}

//go:embed init.tmpl
var templates string

// NewPlan plans a first config. It reads the source tree and the manifests, and writes nothing.
func NewPlan(options Options) (*Plan, error) {
	followed, err := options.validate()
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
	p.name = cmp.Or(options.Name, defaultName(followed, manifests))
	if slices.ContainsFunc(p.tree.configs, func(name string) bool { return names.Clean(name) == p.name }) {
		return nil, fmt.Errorf("this source tree has a config named %s; give another with --name", p.name)
	}
	folder := "manifests"
	if exists(filepath.Join(p.target, folder)) {
		folder = p.name + "-manifests"
		if exists(filepath.Join(p.target, folder)) {
			return nil, fmt.Errorf("manifests and %s both exist in %s; give another PATH or --name", folder, options.Path)
		}
	}
	if options.From == "" {
		err = p.startFromImage(followed[0], folder)
	} else {
		err = p.adopt(manifests, followed, folder)
	}
	if err != nil {
		return nil, err
	}
	config := map[string]any{"Name": p.name, "Artifacts": p.artifacts, "Folder": folder, "Copied": options.From != ""}
	return p, errors.Join(p.addFromTemplate(filepath.Join(p.target, "delivery.yaml"), "delivery", config), p.addTreeFiles())
}

// validate checks the flags, and returns the images of --image, whose new releases the config follows.
func (o Options) validate() ([]image, error) {
	switch {
	case o.From == "" && len(o.Images) == 0:
		return nil, errors.New("give --image REPO to start from an image, or --from DIR to start from manifests")
	case o.From == "" && len(o.Images) > 1:
		return nil, errors.New("give one --image, or with several, their manifests as --from DIR")
	case o.Name != "" && o.Name != safeName(o.Name):
		return nil, fmt.Errorf("--name takes at most %d lower-case letters, digits and '-', that YAML reads as text; try %s", maxNameLength, safeName(o.Name))
	case urls.HasCredential(o.Repo):
		return nil, errors.New("--repo holds a password or token, which would end up in git; remove it, and use .netrc")
	}
	var followed []image
	for _, text := range o.Images {
		img, ok := parseImage(text)
		if !ok { // The message does not repeat the text, which may hold a password.
			return nil, errors.New("--image takes [host[:port]/]path[:tag][@sha256:…], with the path in lower case, and no scheme or login")
		}
		followed = append(followed, img)
	}
	return followed, nil
}

// addFromTemplate adds a file to the plan, made from the template of that name.
func (p *Plan) addFromTemplate(file, name string, data any) error {
	var text bytes.Buffer
	parsed, err := template.New("").Delims("[[", "]]").Funcs(template.FuncMap{"quote": node.Quote}).Parse(templates)
	if err == nil {
		err = parsed.ExecuteTemplate(&text, name, data)
	}
	p.Files = append(p.Files, File{file, text.Bytes()})
	return err
}

// startFromImage adds an artifact for the image, and new manifests that run it.
func (p *Plan) startFromImage(i image, folder string) error {
	a := artifact{Name: i.repository, Reference: p.name, Tag: i.tag, Rule: p.tagRule(api.Origin{}, i)}
	switch {
	case i.digest != "" && i.tag != "":
		a.running = i.version()
	case i.digest != "":
		p.Findings.Warnf(api.Origin{}, "versions are found by their tags, so a digest alone is not used, and dev takes the highest release; to start at it, give REPO:TAG@DIGEST")
	case i.tag != "" && a.Rule.Strategy != "":
		p.Findings.Notef(api.Origin{}, "dev takes the highest tag of the same form as %s", i.tag)
	}
	p.artifacts = []artifact{a}
	return p.addFromTemplate(filepath.Join(p.target, folder, p.name+".yaml"), "manifests", p.name)
}

// addTreeFiles adds the files that a source tree has only once, where they are
// missing: the Platform, the Kptfile and .krmignore.
func (p *Plan) addTreeFiles() error {
	t := p.tree
	if t.platform == nil {
		name := p.name
		file := filepath.Join(t.root, "platform.yaml")
		if len(t.configs) > 0 {
			name = "default" // The output of the existing configs is already marked with this name.
		}
		if exists(file) {
			return fmt.Errorf("%s exists and is no valid Platform, and init overwrites nothing; mend or rename it, or give another PATH", source.Display(file))
		}
		if err := p.addFromTemplate(file, "platform", map[string]string{"Name": name, "Repo": p.options.Repo}); err != nil {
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
	return p.addKrmignore()
}

// addKrmignore hides from kpt the files that it would rewrite or refuse. Where that
// is not safe, it adds a note instead.
func (p *Plan) addKrmignore() (err error) {
	from := p.options.From
	if from != "" {
		if from, err = filepath.Abs(from); err != nil {
			return err
		}
	}
	lines := p.tree.krmignoreLines(from, p.target, &p.Findings)
	file := filepath.Join(p.tree.root, ".krmignore")
	switch {
	case len(lines) == 0:
	case exists(file) || len(p.tree.configs) > 0: // another config may deploy those files
		p.Findings.Notef(api.Origin{File: source.Display(file)}, "kpt would rewrite or refuse these; before you run it, list here those that no config uses: %s", strings.Join(lines, " "))
	default:
		p.Files = append(p.Files, File{file, []byte("# Not for keelson or kpt.\n" + strings.Join(lines, "\n") + "\n")})
	}
	return nil
}

// defaultName names the config after the first --image, or else after the first workload.
func defaultName(followed []image, manifests []*manifestFile) string {
	if len(followed) > 0 {
		return safeName(path.Base(followed[0].repository))
	}
	return safeName(firstWorkload(manifests))
}
