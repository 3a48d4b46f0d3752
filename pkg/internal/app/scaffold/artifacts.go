package scaffold

import (
	"cmp"
	"fmt"
	"maps"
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

// artifact is one entry of the config's artifacts.
type artifact struct {
	Name, Reference string
	// Rule has no strategy for an artifact that stays at Tag.
	Rule tags.Rule
	Tag  string
	// running is the version that the manifests had.
	running string
}

// use is a field named image.
type use struct {
	image
	value *yaml.Node
	at    api.Origin
}

// findImages returns the images that become artifacts, and the values of all
// other fields named image, which a reference would replace if it were spelt the same.
func (p *Plan) findImages(files []*manifestFile, own []image) (uses []use, others map[string]bool) {
	others = map[string]bool{}
	for _, file := range files {
		for _, object := range file.objects {
			root, ofContainer := object.Content[0], map[*yaml.Node]bool{}
			if kube.Encrypted(root) {
				continue
			}
			node.Walk(root, func(key string, value *yaml.Node) {
				if key == "containers" || key == "initContainers" {
					for _, container := range node.Items(value) {
						ofContainer[node.Get(container, "image")] = true
					}
				}
			})
			custom := !kube.BuiltIn(kube.Identify(root).Group)
			node.Walk(root, func(key string, value *yaml.Node) {
				text := node.Text(value)
				if key != "image" || text == "" {
					return
				}
				i, valid := parseImage(text)
				at, isOwn := api.Origin{File: file.shown, Line: value.Line}, valid && slices.ContainsFunc(own, p.sameRepository(i))
				switch {
				case !ofContainer[value] && (!custom || !isOwn):
					if isOwn || custom && valid && strings.ContainsAny(text, "/:") {
						p.Findings.Notef(at, "%s is not a container's image, so it stays as written", text)
					}
				case !valid:
					p.Findings.Errorf(at, "%q is not an image; write the one that runs, as [host[:port]/]path[:tag][@digest]", text)
				case i.digest != "" && (!isOwn || i.tag == ""):
					p.Findings.Notef(at, "%s has a digest, so it stays as written; to promote it, give it a tag and name it with --image", i.repository)
				default:
					i.tag = cmp.Or(i.tag, "latest")
					uses = append(uses, use{i, value, at})
					return
				}
				others[text] = true
			})
		}
	}
	return uses, others
}

func (p *Plan) sameRepository(inManifest image) func(given image) bool {
	return func(given image) bool {
		return given.pulled() == inManifest.pulled() || given.in(p.tree.registry()) == inManifest.pulled()
	}
}

// makeArtifacts gives each repository an artifact for each of its versions, and
// puts the references in place of the images.
func (p *Plan) makeArtifacts(files []*manifestFile, own []image) error {
	uses, taken := p.findImages(files, own)
	for _, given := range own {
		found := func(i image) bool { return p.sameRepository(i)(given) }
		kept := func(text string) bool { i, ok := parseImage(text); return ok && i.digest != "" && found(i) }
		if !p.Findings.Has(api.Error) && !slices.ContainsFunc(uses, func(u use) bool { return found(u.image) }) && !slices.ContainsFunc(slices.Collect(maps.Keys(taken)), kept) {
			repositories := map[string]bool{}
			for _, u := range uses {
				repositories[u.repository] = true
			}
			return fmt.Errorf("no manifest has the image %s; %s", given.repository, names.Suggest(given.repository, slices.Sorted(maps.Keys(repositories))))
		}
	}
	leading := p.leadingVersions(uses, own)
	// The user's own images have the first pick of names.
	follows := func(u use) bool { return leading[u.pulled()] == u.version() }
	uses = slices.Concat(slices.DeleteFunc(slices.Clone(uses), func(u use) bool { return !follows(u) }), slices.DeleteFunc(slices.Clone(uses), follows))
	references := map[[2]string]string{}
	for _, u := range uses {
		key := [2]string{u.pulled(), u.version()}
		if references[key] == "" {
			a := artifact{Name: u.pulled(), Reference: reference(u, uses, follows(u), taken), Tag: u.tag, running: u.version()}
			if follows(u) {
				a.Rule = p.rule(u.at, u.image)
			} else if len(own) > 0 {
				p.Findings.Notef(u.at, "%s stays at the tag %s, as the artifact %s", u.repository, u.tag, a.Reference)
			}
			references[key], taken[a.Reference], p.artifacts = a.Reference, true, append(p.artifacts, a)
		}
		for _, file := range files {
			if file.shown == u.at.File {
				file.replace(u.value, references[key])
			}
		}
	}
	if len(own) == 0 && len(uses) > 0 {
		p.Findings.Notef(api.Origin{}, "without --image, every image stays at the tag that it has; to follow your own releases, replace that artifact's tag by a tagVersionStrategy")
	}
	return nil
}

// leadingVersions returns, for each of the user's repositories, the one version
// that new releases replace: the one named, or else the highest.
func (p *Plan) leadingVersions(uses []use, own []image) map[string]string {
	order, _ := tags.New(tags.Rule{Strategy: "semver-tag"}) // the rule is valid
	leading := map[string]string{}
	for _, given := range own {
		same := slices.DeleteFunc(slices.Clone(uses), func(u use) bool { return !p.sameRepository(u.image)(given) })
		if len(same) == 0 {
			continue
		}
		best := slices.MaxFunc(same, func(a, b use) int { return order.Compare(a.tag, b.tag) })
		if i := slices.IndexFunc(same, func(u use) bool { return u.tag == given.tag }); i >= 0 {
			best = same[i]
		} else if given.tag != "" {
			p.Findings.Notef(best.at, "this has the tag %s, which counts in place of --image's %s", best.tag, given.tag)
		}
		leading[best.pulled()] = best.version()
	}
	return leading
}

// reference names an artifact by as little as tells it from the others.
func reference(u use, all []use, leads bool, taken map[string]bool) string {
	name := path.Base(u.pulled())
	if !leads && slices.ContainsFunc(all, func(o use) bool { return o.pulled() != u.pulled() && path.Base(o.pulled()) == name }) {
		name = path.Base(path.Dir(u.pulled())) + "-" + name
	}
	if !leads && slices.ContainsFunc(all, func(o use) bool { return o.pulled() == u.pulled() && o.version() != u.version() }) {
		name += "-" + u.tag
	}
	free := nameOf(name)
	for n := 2; taken[free]; n++ {
		free = nameOf(name) + "-" + strconv.Itoa(n)
	}
	return free
}

// rule is ruleFor, with a note where there is none.
func (p *Plan) rule(at api.Origin, i image) tags.Rule {
	rule, ok := ruleFor(i.tag)
	if !ok {
		p.Findings.Notef(at, "tags like %s have no order, so %s follows that one tag, and each push to it is a new version", i.tag, i.repository)
	}
	return rule
}
