package manifest

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/fluxapi"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// Objects returns an object, or the items of a List, checked and made ready for Flux. It leaves out,
// with an error, each object that lacks a usable apiVersion, kind or name.
func Objects(f *api.Findings, o *krm.Object) []*krm.Object {
	if !kube.IsList(o.Node) {
		if !prepareForFlux(f, o) {
			return nil
		}
		return []*krm.Object{o}
	}
	items := node.Get(o.Node, "items")
	if !node.IsSeq(items) {
		f.Errorf(o.Origin.At("items"), "a List needs items, as a list of objects")
	}
	var objects []*krm.Object
	for i, n := range node.Items(items) {
		item := o.With(n)
		item.Origin = o.Origin.At("items").Item(i)
		objects = append(objects, Objects(f, item)...)
	}
	return objects
}

// identityFields are the fields that identify an object, each with the values that Kubernetes accepts.
var identityFields = []struct {
	path   []string
	syntax *regexp.Regexp
}{
	{[]string{"apiVersion"}, regexp.MustCompile(`^([a-z0-9][a-z0-9.-]*/)?[a-z][a-z0-9-]*$`)},
	{[]string{"kind"}, regexp.MustCompile(`^[A-Za-z][A-Za-z0-9-]*$`)},
	// Some kinds, such as roles, take any name that fits in a URL.
	{[]string{"metadata", "name"}, regexp.MustCompile(`^[^/%\x00-\x1f\x7f]+$`)},
}

// CheckKindAndName reports whether an object has a usable apiVersion, kind and name.
func CheckKindAndName(f *api.Findings, at api.Origin, object *yaml.Node) bool {
	ok := true
	for _, field := range identityFields {
		value := node.Text(object, field.path...)
		switch {
		case value == "":
			ok = false
			f.Errorf(at.At(field.path...), "%s is required; add it", strings.Join(field.path, "."))
		case !field.syntax.MatchString(value) || utf8.RuneCountInString(value) > 253 || value == "." || value == "..":
			ok = false
			f.Errorf(at.At(field.path...), "Kubernetes does not accept %q as %s; correct it", value, strings.Join(field.path, "."))
		}
	}
	return ok
}

// prepareForFlux upgrades an object of an old Flux API version, lets Flux replace a Job, and warns of
// what would go wrong in the cluster. It reports whether the object has a usable apiVersion, kind and
// name.
func prepareForFlux(f *api.Findings, o *krm.Object) bool {
	ok := CheckKindAndName(f, o.Origin, o.Node)
	o.Verbatim = kube.Encrypted(o.Node)
	if !ok || o.Verbatim {
		return ok
	}
	for _, problem := range fluxapi.Upgrade(o.Node) {
		report := f.Warnf
		if problem.Fatal {
			report = f.Errorf
		}
		report(o.Origin.At(problem.Path...), "%s", problem.Message)
	}
	id := kube.Identify(o.Node)
	switch {
	case id.Is("batch", "Job"):
		// A Job is immutable. Unless Flux may replace it, its next image would block the whole environment.
		node.SetDefault(o.Node, "enabled", "metadata", "annotations", kube.AnnotationForce)
		if node.Get(o.Node, "spec", "ttlSecondsAfterFinished") != nil {
			f.Warnf(o.Origin.At("spec", "ttlSecondsAfterFinished"), "Flux will run this Job again each time that it is deleted; remove this field")
		}
	case id.Is("", "Secret") && (node.IsMap(node.Get(o.Node, "data")) || node.IsMap(node.Get(o.Node, "stringData"))):
		f.Warnf(o.Origin, "the Secret %s is written to git in the clear; use keelson seal and a k8s/credential@v1 resource", id.Name)
	}
	return true
}
