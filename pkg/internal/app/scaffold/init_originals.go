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

// originals reads the manifests that --from names.
type originals struct {
	folder   string
	fsys     fs.FS
	findings *api.Findings
	// kustomizations maps each folder that has a kustomization to the paths that it lists.
	kustomizations map[string][]string
}

func (o *originals) origin(file string, line int) api.Origin {
	return api.Origin{File: filepath.Join(o.folder, filepath.FromSlash(file)), Line: line}
}

// readManifests returns the files that have objects to deploy, and reports all that it leaves out.
func readManifests(from string, findings *api.Findings) ([]*manifestFile, error) {
	info, err := os.Stat(from)
	if err != nil {
		return nil, fmt.Errorf("--from: %w; give a folder of manifests, or one file", err)
	}
	o := &originals{folder: from, findings: findings, kustomizations: map[string][]string{}}
	top := "."
	if !info.IsDir() {
		o.folder, top = filepath.Dir(from), filepath.Base(from)
	}
	o.fsys = os.DirFS(o.folder)
	var all, charts []string
	var walkFindings api.Findings
	krmfile.Walk(o.fsys, top, &walkFindings, func(file string, _ fs.DirEntry) {
		all = append(all, file)
		if path.Base(file) == "Chart.yaml" {
			charts = append(charts, path.Dir(file))
			findings.Warnf(o.origin(path.Dir(file), 0), "this Helm chart is left out; add what helm template makes of it to the copies, or deliver it as a k8s/helm@v1")
		}
	})
	for _, f := range walkFindings {
		findings.Errorf(o.origin(f.Origin.File, f.Origin.Line), "%s", f.Message)
	}
	all = slices.DeleteFunc(all, func(file string) bool { return isUnderAny(file, charts) })
	for _, file := range all {
		if isKustomization(file) {
			o.readKustomization(file, all)
		}
	}
	var manifests []*manifestFile
	for _, file := range all {
		info, err := fs.Stat(o.fsys, file)
		switch {
		case isKustomization(file), path.Base(file) == ".krmignore":
		case err == nil && info.IsDir():
			findings.Errorf(o.origin(file, 0), "init does not follow a link to a folder; copy its files, or list it in .krmignore")
		case file != top && !krmfile.IsKRMFile(file) && !strings.EqualFold(path.Ext(file), ".json") && !o.isListed(file):
			findings.Notef(o.origin(file, 0), "left out: it is not named as YAML or JSON")
		case !o.isDeployed(file):
			findings.Notef(o.origin(file, 0), "left out: the kustomization does not list it")
		default:
			if f := o.readFile(file); f != nil && len(f.objects) > 0 {
				manifests = append(manifests, f)
			}
		}
	}
	if _, err := fs.Stat(o.fsys, ".krmignore"); err == nil {
		findings.Notef(o.origin(".krmignore", 0), "what this hides is left out")
	}
	if len(manifests) == 0 && !findings.Has(api.Error) {
		findings.Errorf(o.origin(top, 0), "there is no Kubernetes object here; give a folder of plain manifests, such as helm template or kustomize build writes")
	}
	return manifests, nil
}

// isAtOrUnder reports whether top is the file itself, or a folder above it.
func isAtOrUnder(file, top string) bool { return krmfile.Selection{Path: top}.Holds(file) }

func isUnderAny(file string, folders []string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return isAtOrUnder(file, folder) })
}

var templateSyntax = regexp.MustCompile(`\{\{|\{%|<%`)

// readFile returns nil, after adding a finding, for a file that is unreadable, generated or a template.
func (o *originals) readFile(file string) *manifestFile {
	data, err := files.Read(o.fsys, file)
	if err != nil {
		o.findings.Errorf(o.origin(file, 0), "%v; mend it, or list it in .krmignore", err)
		return nil
	}
	f := &manifestFile{name: file, displayPath: o.origin(file, 0).File, text: node.UTF8(data)}
	if _, generated := krmfile.ReadHeader(f.text); generated {
		o.findings.Notef(o.origin(file, 0), "left out: keelson generated it")
		return nil
	}
	documents, err := expandedDocuments(f.text)
	if templateSyntax.Match(f.text) && (err != nil || slices.ContainsFunc(documents, isTemplate)) {
		o.findings.Warnf(o.origin(file, 0), "this template is left out; add what it renders to (as by helm template) to the copies")
		return nil
	}
	if syntax, ok := errors.AsType[*node.Error](err); ok {
		o.findings.Errorf(o.origin(file, syntax.Line), "%s; if it is no manifest, list it in .krmignore", syntax.Message)
	}
	for _, document := range documents {
		o.addDocument(f, document)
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

// addDocument adds a document to the file's objects, or reports why it is left out.
// Lists are taken apart, since kpt refuses them.
func (o *originals) addDocument(f *manifestFile, document *yaml.Node) {
	root := document.Content[0]
	origin := o.origin(f.name, root.Line)
	localConfig := kube.Annotation(root, api.AnnotationLocalConfig)
	apiVersion, kind := node.Text(root, "apiVersion"), node.Text(root, "kind")
	switch {
	case kube.IsList(root) && !node.IsSeq(node.Get(root, "items")):
		o.findings.Errorf(origin, "a List needs items, as a list of objects; if it is no manifest, list it in .krmignore")
	case kube.IsList(root) || slices.ContainsFunc(node.Items(root), func(n *yaml.Node) bool { return node.Text(n, "kind") != "" }):
		for _, item := range itemDocuments(document) {
			o.addDocument(f, item)
		}
	case kind == "" && apiVersion == "":
		o.findings.Notef(origin, "left out: it has no apiVersion and kind")
	case strings.HasPrefix(apiVersion, "kustomize.config.k8s.io/"):
		o.refuseKustomization(origin, "this")
	case kind == "Kptfile" && node.Get(root, "pipeline") != nil:
		o.findings.Warnf(origin, "left out, and its pipeline is not run: the manifests are copied as they are, so render them first")
	case krmfile.IsOurs(root) || kind == "Kptfile" || localConfig != "" && localConfig != "false":
		o.findings.Notef(origin, "left out: this %s is not for a cluster", kind)
	default:
		if dropServerFields(root) {
			o.findings.Notef(origin, "this was read from a cluster; the copy lacks its status, uid and other metadata that the server sets")
		}
		f.objects = append(f.objects, document)
		return
	}
	f.text = nil // The text no longer matches the objects.
}
