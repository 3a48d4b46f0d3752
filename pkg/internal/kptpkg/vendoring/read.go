package vendoring

import (
	"bytes"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/files"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/model/krmfile"
)

// File is a YAML file of a package.
type File struct {
	Path string // within the package
	// Documents are document nodes, each with a KRM object.
	Documents []*yaml.Node

	original []byte // the text of the upstream file
	printed  []byte // how the documents printed before anything was set
}

// Bytes returns the file's content. A file in which nothing was set keeps its original text.
func (f *File) Bytes() ([]byte, error) {
	data, err := node.Encode(f.Documents...)
	if err != nil {
		return nil, err
	}
	if bytes.Equal(data, f.printed) {
		return f.original, nil
	}
	if f.readsBack(data) {
		return data, nil
	}
	f.SecureBlocks()
	data, err = node.Encode(f.Documents...)
	if err == nil && !f.readsBack(data) {
		err = errors.New("printing this file would change a value; write its multi-line strings in double quotes")
	}
	return data, err
}

// readsBack reports whether parsing data gives the values of the file's documents.
func (f *File) readsBack(data []byte) bool {
	roots, err := node.Parse(data)
	return err == nil && slices.EqualFunc(roots, f.Documents, func(root, document *yaml.Node) bool { return sameValues(root, document.Content[0]) })
}

func sameValues(a, b *yaml.Node) bool {
	return a.Kind == b.Kind && a.Value == b.Value && slices.EqualFunc(a.Content, b.Content, sameValues)
}

// SecureBlocks respells the block strings that the YAML library may misprint,
// such as a folded one with an indented line.
func (f *File) SecureBlocks() {
	for _, document := range f.Documents {
		node.WalkScalars(document.Content[0], func(_ []string, n *yaml.Node, _ bool) {
			if n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 && strings.Contains(n.Value, "\n") {
				n.Style = node.String(n.Value).Style
			}
		})
	}
}

// readPackage returns a package's files in lexical order.
func readPackage(fsys fs.FS, findings *api.Findings) []*File {
	var listed []string
	krmfile.Walk(fsys, ".", findings, func(name string, entry fs.DirEntry) {
		if krmfile.IsKRMFile(name) {
			listed = append(listed, name)
		} else if entry.Type() == fs.ModeSymlink {
			if info, err := fs.Stat(fsys, name); err != nil || info.IsDir() {
				findings.Errorf(api.Origin{File: name}, "sync does not follow a link to a folder, or out of the source; copy the files, or list it in the package's .krmignore")
			}
		}
	})
	if !withinLimits(fsys, listed, findings) {
		return nil
	}
	var packageFiles []*File
	spellings := names.Spellings{}
	for _, name := range listed {
		if spelling, other := spellings.Add(name); spelling != "" {
			findings.Errorf(api.Origin{File: name}, "%s and %s are one where case is ignored; rename one, or list it in the package's .krmignore", spelling, other)
		}
		if file := readFile(fsys, name, findings); len(file.Documents) > 0 {
			packageFiles = append(packageFiles, file)
		}
	}
	if !findings.Has(api.Error) && !slices.ContainsFunc(packageFiles, func(f *File) bool { return f.Path == kptfile }) {
		findings.Errorf(api.Origin{}, "this folder has no Kptfile, so it is not a package; correct the directory, or run kpt pkg init there")
	}
	return packageFiles
}

const (
	maxPackageFiles = 10_000
	maxPackageMiB   = 64
)

func withinLimits(fsys fs.FS, paths []string, findings *api.Findings) bool {
	var size int64
	for _, file := range paths[:min(len(paths), maxPackageFiles)] {
		if info, err := fs.Stat(fsys, file); err == nil { // readFile reports a file that cannot be read.
			size += info.Size()
		}
	}
	within := len(paths) <= maxPackageFiles && size <= maxPackageMiB<<20
	if !within {
		findings.Errorf(api.Origin{}, "this package's YAML exceeds the limit of %d files or %d MiB; give a directory further down, or split the package", maxPackageFiles, maxPackageMiB)
	}
	return within
}

func readFile(fsys fs.FS, name string, findings *api.Findings) *File {
	file := &File{Path: name}
	data, err := files.Read(fsys, name)
	if err == nil {
		file.Documents, err = node.Documents(data)
	}
	if err == nil {
		file.original = node.UTF8(data)
		file.printed, err = node.Encode(file.Documents...)
	}
	if fault, ok := errors.AsType[*node.Error](err); ok {
		findings.Errorf(api.Origin{File: name, Line: fault.Line}, "%s; correct it, or list it in the package's .krmignore", fault.Message)
	} else if err != nil {
		findings.Errorf(api.Origin{File: name}, "%v; a package's files must be readable, and inside its source", err)
	}
	isKptfile := path.Base(name) == kptfile
	file.Documents = slices.DeleteFunc(file.Documents, func(document *yaml.Node) bool {
		root := document.Content[0]
		at := api.Origin{File: name, Line: root.Line}
		apiVersion, kind := node.Text(root, "apiVersion"), node.Text(root, "kind")
		switch {
		case isKptfile && (kind != kptfile || document != file.Documents[0]), !isKptfile && kind == kptfile:
			findings.Errorf(at, "an object of kind Kptfile belongs alone in a file named Kptfile; move it")
		case apiVersion == "" && kind == "":
			findings.Warnf(at, "this is not a Kubernetes object, so it is left out; list it in the package's .krmignore")
			return true
		case apiVersion == "" || kind == "":
			findings.Errorf(at, "an object needs both apiVersion and kind; add the other, or list the file in the package's .krmignore")
		}
		return false
	})
	return file
}
