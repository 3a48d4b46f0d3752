// Package include takes a folder of ordinary manifests into an environment.
package include

import (
	"context"
	"path"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/kptpkg/setters"
	"github.com/keelson-fn/keelson/pkg/internal/model/manifest"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// Run answers the requests for k8s/package@v1.
func Run(_ context.Context, u *krm.Unit) error {
	u.AnswerResources("include", func(request *krm.Object, r *api.Resource) []*krm.Object {
		filler := manifest.NewFiller(u, r, request.Place)
		var objects []*krm.Object
		for i, root := range withVariables(u, r, filler) {
			at := r.Manifests[i].Origin
			if !deployable(u, at, root) {
				continue
			}
			if root = filler.Fill(at, root); root != nil {
				o := request.With(root)
				o.Origin = at
				objects = append(objects, manifest.Objects(&u.Findings, o)...)
			}
		}
		return objects
	})
	return nil
}

// deployable is false for the documents that only describe the package: Kptfiles, local
// configuration, and kustomize's own files, which also get a finding.
func deployable(u *krm.Unit, at api.Origin, root *yaml.Node) bool {
	name := path.Base(at.File)
	if name == "kustomization.yaml" || name == "kustomization.yml" || strings.HasPrefix(node.Text(root, "apiVersion"), "kustomize.config.k8s.io/") {
		if kube.Identify(root).Group == kube.GroupKustomize {
			return true // This is a Flux Kustomization, whatever its file is called.
		}
		u.Warnf(at, "a package is every manifest in its folder, and this file is not applied; to have kustomize build it, use k8s/kustomize@v1, or else list it in .krmignore")
		for key := range node.Fields(root) {
			if key.Value != "apiVersion" && key.Value != "kind" && key.Value != "metadata" && key.Value != "resources" {
				u.Errorf(at.At(key.Value), "the package would be deployed without this; use the environment's namespace and patches, or k8s/kustomize@v1")
			}
		}
		return false
	}
	local := kube.Annotation(root, api.AnnotationLocalConfig)
	return name != "Kptfile" && (local == "" || local == "false")
}

// withVariables returns the package's documents with the resource's variables applied, or nil if a variable is invalid.
func withVariables(u *krm.Unit, r *api.Resource, filler *manifest.Filler) []*yaml.Node {
	roots := make([]*yaml.Node, len(r.Manifests))
	for i, m := range r.Manifests {
		roots[i] = m.Node
	}
	if len(r.Spec.Variables) == 0 {
		return roots
	}
	var documents []setters.Document
	for i, m := range r.Manifests {
		roots[i] = node.Copy(m.Node)
		documents = append(documents, setters.Document{File: m.Origin.File, Root: roots[i]})
	}
	var variables []setters.Variable
	for _, v := range r.Spec.Variables {
		variable, ok := renderVariable(u, v, filler)
		if !ok {
			return nil
		}
		variables = append(variables, variable)
	}
	used, problems := setters.Apply(documents, variables)
	for _, p := range problems {
		report := u.Warnf
		if p.Fatal {
			report = u.Errorf
		}
		report(api.Origin{File: p.File, Line: p.Line}, "%s", p.Message)
	}
	for _, v := range r.Spec.Variables {
		if !used[v.Name] {
			u.Warnf(v.Origin, "nothing in the package uses the variable %s; mark a field with # kpt-set: ${%s}, or remove it", v.Name, v.Name)
		}
	}
	for i := range roots {
		roots[i] = node.Canonical(roots[i])
	}
	return roots
}

// renderVariable renders a variable's value, which in a templated resource may be a template itself.
func renderVariable(u *krm.Unit, v *api.Variable, filler *manifest.Filler) (setters.Variable, bool) {
	value := node.String(v.Value)
	if v.ListValues != nil {
		value = node.Seq()
		for _, text := range v.ListValues {
			value.Content = append(value.Content, node.String(text))
		}
	}
	if value = filler.Render(v.Origin, value); value == nil {
		return setters.Variable{}, false
	}
	variable := setters.Variable{Name: v.Name, Value: node.Text(value), IsList: node.IsSeq(value)}
	isFlat := !node.IsMap(value)
	for _, item := range node.Items(value) {
		variable.List = append(variable.List, node.Text(item))
		isFlat = isFlat && item.Kind == yaml.ScalarNode
	}
	if !isFlat {
		u.Errorf(v.Origin, "a variable is a value or a list of values; for a mapping, use a template in the manifest")
	}
	return variable, isFlat
}
