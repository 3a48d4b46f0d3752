// Package manifest turns what a person wrote in a resource into objects: it pins
// images, renders templates, and checks the result.
package manifest

import (
	"cmp"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/base/tmpl"
	"github.com/keelson-fn/keelson/pkg/internal/model/artifact"
	"github.com/keelson-fn/keelson/pkg/internal/model/versions"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// Filler pins the images and renders the templates in the documents of one resource, for one place.
type Filler struct {
	unit   *krm.Unit
	place  krm.Place
	images map[string]string // the pinned images, by reference
	data   map[string]any    // what templates see; nil unless the resource is templated
}

// NewFiller returns the filler for a resource of the place's environment.
func NewFiller(u *krm.Unit, r *api.Resource, place krm.Place) *Filler {
	f := &Filler{unit: u, place: place}
	f.images, _ = versions.PinnedImages(u.Lock, place.Environment, r.Images...)
	if !r.Templated {
		return f
	}
	account := u.Shared.Platform.Account(place.Account)
	artifacts := map[string]any{}
	for _, a := range r.Needs {
		release := cmp.Or(u.Lock.Current(place.Environment, a.Reference), placeholderRelease)
		artifacts[a.Reference] = artifact.TypeOf(a).TemplateFields(a, release, account.Mirror)
	}
	values := node.Merge(account.Values, u.Config.Environment(place.Environment).Values)
	f.data = map[string]any{
		"Values": node.Value(values), "Environment": place.Environment, "Account": place.Account,
		"Application": r.Spec.Metadata["application"], "Artifacts": artifacts,
	}
	return f
}

// placeholderRelease is what templates see of an artifact that has no version yet. The resource is
// withheld from the output, but its templates are still rendered to find their errors.
var placeholderRelease = &api.Release{Repository: "waiting", Version: api.Version{Tag: "0.0.0", Digest: "sha256:" + strings.Repeat("0", 64)}}

// Fill returns a copy of an object with its images and templates filled in, and checks its metadata.
// It returns nil if a template fails or the result is not a mapping.
func (f *Filler) Fill(at api.Origin, object *yaml.Node) *yaml.Node {
	object = f.Render(at, object)
	if object != nil {
		CheckMetadata(&f.unit.Findings, at, object)
	}
	if !node.IsMap(object) {
		return nil
	}
	return object
}

// Render returns a copy of any value with its images and templates filled in, or nil if a template
// fails. An encrypted document is copied unchanged.
func (f *Filler) Render(at api.Origin, n *yaml.Node) *yaml.Node {
	n = node.Copy(n)
	if kube.Encrypted(n) {
		return n
	}
	// Images are pinned first, so that the result of a template is never taken for a reference.
	kube.SetImages(n, f.images)
	if f.data == nil {
		return n
	}
	ok := true
	node.WalkScalars(n, func(path []string, scalar *yaml.Node, isKey bool) {
		if isKey || !strings.Contains(scalar.Value, "{{") {
			return
		}
		template, err := tmpl.Parse(scalar.Value, tmpl.Options{})
		if err != nil {
			ok = false // parsing the config has reported it
			return
		}
		value, err := template.Value(f.data)
		if err != nil {
			ok = false
			f.unit.Errorf(at.At(path...), "in %s (%s): %v", f.place.Environment, f.place.Account, err)
			return
		}
		*scalar = *node.From(value)
	})
	if !ok {
		return nil
	}
	return n
}
