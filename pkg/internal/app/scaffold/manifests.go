package scaffold

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/files"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/model/krmfile"
)

// originals is what --from names.
type originals struct {
	folder   string
	fsys     fs.FS
	findings *api.Findings
	// listed has, by folder, the resources of its kustomization.
	listed map[string][]string
}

func (o *originals) at(file string, line int) api.Origin {
	return api.Origin{File: filepath.Join(o.folder, filepath.FromSlash(file)), Line: line}
}

// readManifests returns the files that have objects to deploy, and reports all that it leaves out.
func readManifests(from string, findings *api.Findings) ([]*manifestFile, error) {
	info, err := os.Stat(from)
	if err != nil {
		return nil, fmt.Errorf("--from: %w; give a folder of manifests, or one file", err)
	}
	o, top := &originals{folder: from, findings: findings, listed: map[string][]string{}}, "."
	if !info.IsDir() {
		o.folder, top = filepath.Dir(from), filepath.Base(from)
	}
	o.fsys = os.DirFS(o.folder)
	var all, charts []string
	var walked api.Findings
	krmfile.Walk(o.fsys, top, &walked, func(file string, _ fs.DirEntry) {
		if all = append(all, file); path.Base(file) == "Chart.yaml" {
			charts = append(charts, path.Dir(file))
			findings.Warnf(o.at(path.Dir(file), 0), "this Helm chart is left out; add what helm template makes of it to the copies, or deliver it as a k8s/helm@v1")
		}
	})
	for _, f := range walked {
		findings.Errorf(o.at(f.Origin.File, f.Origin.Line), "%s", f.Message)
	}
	all = slices.DeleteFunc(all, func(file string) bool { return slices.ContainsFunc(charts, holds(file)) })
	for _, file := range all {
		if isKustomization(file) {
			o.readKustomization(file, all)
		}
	}
	var files []*manifestFile
	for _, file := range all {
		switch info, err := fs.Stat(o.fsys, file); {
		case isKustomization(file), path.Base(file) == ".krmignore":
		case err == nil && info.IsDir():
			findings.Errorf(o.at(file, 0), "init does not follow a link to a folder; copy its files, or list it in .krmignore")
		case file != top && !krmfile.IsKRMFile(file) && !strings.EqualFold(path.Ext(file), ".json") && !o.names(file):
			findings.Notef(o.at(file, 0), "left out: it is not named as YAML or JSON")
		case !o.applies(file):
			findings.Notef(o.at(file, 0), "left out: the kustomization does not list it")
		default:
			if f := o.read(file); f != nil && len(f.objects) > 0 {
				files = append(files, f)
			}
		}
	}
	if _, err := fs.Stat(o.fsys, ".krmignore"); err == nil {
		findings.Notef(o.at(".krmignore", 0), "what this hides is left out")
	}
	if len(files) == 0 && !findings.Has(api.Error) {
		findings.Errorf(o.at(top, 0), "there is no Kubernetes object here; give a folder of plain manifests, such as helm template or kustomize build writes")
	}
	return files, nil
}

// holds returns whether a path is the file, or a folder above it.
func holds(file string) func(string) bool {
	return func(above string) bool { return krmfile.Selection{Path: above}.Holds(file) }
}

var templateSyntax = regexp.MustCompile(`\{\{|\{%|<%`)

func (o *originals) read(file string) *manifestFile {
	data, err := files.Read(o.fsys, file)
	if err != nil {
		o.findings.Errorf(o.at(file, 0), "%v; mend it, or list it in .krmignore", err)
		return nil
	}
	f := &manifestFile{name: file, shown: o.at(file, 0).File, text: node.UTF8(data)}
	if _, generated := krmfile.ReadHeader(f.text); generated {
		o.findings.Notef(o.at(file, 0), "left out: keelson generated it")
		return nil
	}
	documents, err := expandedDocuments(f.text)
	if templateSyntax.Match(f.text) && (err != nil || slices.ContainsFunc(documents, isTemplate)) {
		o.findings.Warnf(o.at(file, 0), "this template is left out; add what it renders to (as by helm template) to the copies")
		return nil
	}
	if fault, failed := errors.AsType[*node.Error](err); failed {
		o.findings.Errorf(o.at(file, fault.Line), "%s; if it is no manifest, list it in .krmignore", fault.Message)
	}
	for _, document := range documents {
		o.add(f, document)
	}
	return f
}

// isTemplate tells a template that happens to parse from a manifest that holds one as data, such as an alert's text.
func isTemplate(document *yaml.Node) bool {
	root := document.Content[0]
	found := strings.Contains(node.Text(root, "metadata", "name")+node.Text(root, "metadata", "namespace"), "{{")
	node.Walk(root, func(key string, value *yaml.Node) {
		found = found || key == "image" && strings.Contains(node.Text(value), "{{")
		for _, n := range append([]*yaml.Node{value}, node.Items(value)...) {
			// {{ x }} without quotes is a mapping whose key is a mapping.
			found = found || node.IsMap(n) && len(n.Content) > 0 && node.IsMap(n.Content[0])
		}
	})
	return found
}

// add takes a document into the file's objects. Lists are taken apart, since kpt refuses them.
func (o *originals) add(f *manifestFile, document *yaml.Node) {
	root := document.Content[0]
	at, local := o.at(f.name, root.Line), kube.Annotation(root, api.AnnotationLocalConfig)
	apiVersion, kind := node.Text(root, "apiVersion"), node.Text(root, "kind")
	switch {
	case kube.IsList(root) && !node.IsSeq(node.Get(root, "items")):
		o.findings.Errorf(at, "a List needs items, as a list of objects; if it is no manifest, list it in .krmignore")
	case kube.IsList(root) || slices.ContainsFunc(node.Items(root), func(n *yaml.Node) bool { return node.Text(n, "kind") != "" }):
		for _, item := range itemDocuments(document) {
			o.add(f, item)
		}
	case kind == "" && apiVersion == "":
		o.findings.Notef(at, "left out: it has no apiVersion and kind")
	case strings.HasPrefix(apiVersion, "kustomize.config.k8s.io/"):
		o.refuseKustomization(at, "this")
	case kind == "Kptfile" && node.Get(root, "pipeline") != nil:
		o.findings.Warnf(at, "left out, and its pipeline is not run: the manifests are copied as they are, so render them first")
	case krmfile.IsOurs(root) || kind == "Kptfile" || local != "" && local != "false":
		o.findings.Notef(at, "left out: this %s is not for a cluster", kind)
	default:
		if dropServerFields(root) {
			o.findings.Notef(at, "this was read from a cluster; the copy lacks its status, uid and other metadata that the server sets")
		}
		f.objects = append(f.objects, document)
		return
	}
	f.text = nil
}
