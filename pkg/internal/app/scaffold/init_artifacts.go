package scaffold

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/base/tags"
)

// artifact is one entry of the config's artifacts. The template reads its exported fields.
type artifact struct {
	Name, Reference string
	// Rule has no strategy for an artifact that stays at Tag.
	Rule tags.Rule
	Tag  string
	// running is the version that runs today, for the user to pin. It is "" if that is unknown.
	running string
}

// imageField is a field named image in a manifest, which will hold an artifact's reference.
type imageField struct {
	image
	value  *yaml.Node
	origin api.Origin
}

// findImages returns the fields whose images become artifacts, and the values of all other
// fields named image. No reference may be spelt like one of these, or a render would replace it.
func (p *Plan) findImages(files []*manifestFile, followed []image) (fields []imageField, untouched map[string]bool) {
	untouched = map[string]bool{}
	for _, file := range files {
		for _, object := range file.objects {
			root := object.Content[0]
			if kube.Encrypted(root) {
				continue
			}
			inContainer := containerImages(root)
			isCustom := !kube.BuiltIn(kube.Identify(root).Group)
			node.Walk(root, func(key string, value *yaml.Node) {
				text := node.Text(value)
				if key != "image" || text == "" {
					return
				}
				img, valid := parseImage(text)
				origin := api.Origin{File: file.displayPath, Line: value.Line}
				isFollowed := valid && slices.ContainsFunc(followed, func(given image) bool { return p.sameRepository(img, given) })
				switch {
				// Outside a container, only a custom resource's image is taken, and only if --image names it.
				case !inContainer[value] && (!isCustom || !isFollowed):
					if isFollowed || isCustom && valid && strings.ContainsAny(text, "/:") {
						p.Findings.Notef(origin, "%s is not a container's image, so it stays as written", text)
					}
				case !valid:
					p.Findings.Errorf(origin, "%q is not an image; write the one that runs, as [host[:port]/]path[:tag][@digest]", text)
				case img.digest != "" && (!isFollowed || img.tag == ""):
					p.Findings.Notef(origin, "%s has a digest, so it stays as written; to promote it, give it a tag and name it with --image", img.repository)
				default:
					img.tag = cmp.Or(img.tag, "latest")
					fields = append(fields, imageField{img, value, origin})
					return
				}
				untouched[text] = true
			})
		}
	}
	return fields, untouched
}

// containerImages returns the image values of all containers and init containers in an object.
func containerImages(object *yaml.Node) map[*yaml.Node]bool {
	images := map[*yaml.Node]bool{}
	node.Walk(object, func(key string, value *yaml.Node) {
		if key == "containers" || key == "initContainers" {
			for _, container := range node.Items(value) {
				images[node.Get(container, "image")] = true
			}
		}
	})
	return images
}

// sameRepository reports whether an image given with --image names a manifest's image.
// A given name without a host may mean Docker Hub or the Platform's registry.
func (p *Plan) sameRepository(inManifest, given image) bool {
	return given.pulledFrom() == inManifest.pulledFrom() || given.in(p.tree.registry()) == inManifest.pulledFrom()
}

// makeArtifacts gives each repository an artifact for each of its versions, and
// puts the references in place of the images. The followed images are those of --image.
func (p *Plan) makeArtifacts(files []*manifestFile, followed []image) error {
	fields, taken := p.findImages(files, followed)
	// After an error, an image may be missing only because its file could not be read.
	if !p.Findings.Has(api.Error) {
		for _, given := range followed {
			if err := p.requireImage(given, fields, taken); err != nil {
				return err
			}
		}
	}
	leading := p.leadingVersions(fields, followed)
	leads := func(f imageField) bool { return leading[f.pulledFrom()] == f.version() }
	// The leading versions go first, so that they get the shortest references.
	var first, rest []imageField
	for _, f := range fields {
		if leads(f) {
			first = append(first, f)
		} else {
			rest = append(rest, f)
		}
	}
	type artifactKey struct{ repository, version string }
	references := map[artifactKey]string{}
	for _, f := range slices.Concat(first, rest) {
		key := artifactKey{f.pulledFrom(), f.version()}
		if references[key] == "" {
			a := artifact{Name: f.pulledFrom(), Reference: newReference(f, fields, leads(f), taken), Tag: f.tag, running: f.version()}
			if leads(f) {
				a.Rule = p.tagRule(f.origin, f.image)
			} else if len(followed) > 0 {
				p.Findings.Notef(f.origin, "%s stays at the tag %s, as the artifact %s", f.repository, f.tag, a.Reference)
			}
			references[key] = a.Reference
			taken[a.Reference] = true
			p.artifacts = append(p.artifacts, a)
		}
		for _, file := range files {
			if file.displayPath == f.origin.File {
				file.replaceImage(f.value, references[key])
			}
		}
	}
	if len(followed) == 0 && len(fields) > 0 {
		p.Findings.Notef(api.Origin{}, "without --image, every image stays at the tag that it has; to follow your own releases, replace that artifact's tag by a tagVersionStrategy")
	}
	return nil
}

// requireImage fails unless a manifest has the image given with --image: in a
// field that gets a reference, or left untouched with its digest.
func (p *Plan) requireImage(given image, fields []imageField, untouched map[string]bool) error {
	for text := range untouched {
		if img, ok := parseImage(text); ok && img.digest != "" && p.sameRepository(img, given) {
			return nil
		}
	}
	var repositories []string
	for _, f := range fields {
		if p.sameRepository(f.image, given) {
			return nil
		}
		repositories = append(repositories, f.repository)
	}
	return fmt.Errorf("no manifest has the image %s; %s", given.repository, names.Suggest(given.repository, names.SortedUnique(repositories)))
}

// leadingVersions returns, for each followed repository, the one version in the manifests
// that new releases replace: the version that --image names, or else the highest.
func (p *Plan) leadingVersions(fields []imageField, followed []image) map[string]string {
	order, _ := tags.New(tags.Rule{Strategy: "semver-tag"}) // the rule is valid
	leading := map[string]string{}
	for _, given := range followed {
		matches := slices.DeleteFunc(slices.Clone(fields), func(f imageField) bool { return !p.sameRepository(f.image, given) })
		if len(matches) == 0 {
			continue
		}
		best := slices.MaxFunc(matches, func(a, b imageField) int { return order.Compare(a.tag, b.tag) })
		if i := slices.IndexFunc(matches, func(f imageField) bool { return f.tag == given.tag }); i >= 0 {
			best = matches[i]
		} else if given.tag != "" {
			p.Findings.Notef(best.origin, "this has the tag %s, which counts in place of --image's %s", best.tag, given.tag)
		}
		leading[best.pulledFrom()] = best.version()
	}
	return leading
}

// newReference returns a free reference for a field's image: the last part of its repository.
// Unless the version leads, the part before that and the tag are added where other images need telling apart.
func newReference(f imageField, all []imageField, leads bool, taken map[string]bool) string {
	repository := f.pulledFrom()
	base := path.Base(repository)
	sharesBase := func(o imageField) bool { return o.pulledFrom() != repository && path.Base(o.pulledFrom()) == base }
	isOtherVersion := func(o imageField) bool { return o.pulledFrom() == repository && o.version() != f.version() }
	name := base
	if !leads && slices.ContainsFunc(all, sharesBase) {
		name = path.Base(path.Dir(repository)) + "-" + name
	}
	if !leads && slices.ContainsFunc(all, isOtherVersion) {
		name += "-" + f.tag
	}
	free := safeName(name)
	for n := 2; taken[free]; n++ {
		free = safeName(name) + "-" + strconv.Itoa(n)
	}
	return free
}

// tagRule returns the rule for an image's tag, and adds a note if such tags have no order.
func (p *Plan) tagRule(origin api.Origin, img image) tags.Rule {
	rule, ok := guessRule(img.tag)
	if !ok {
		p.Findings.Notef(origin, "tags like %s have no order, so %s follows that one tag, and each push to it is a new version", img.tag, img.repository)
	}
	return rule
}
