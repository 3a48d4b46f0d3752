package output

import (
	"bytes"
	"errors"
	"io/fs"
	"path"
	"strings"

	"github.com/keelson-fn/keelson/pkg/internal/base/concurrency"
	"github.com/keelson-fn/keelson/pkg/internal/base/files"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/model/krmfile"
	"github.com/keelson-fn/keelson/pkg/internal/output/layout"
)

// Previous holds, by path, everything in the output's folders, whoever wrote
// it. The content of a symbolic link or another special file is nil.
type Previous map[string][]byte

// Read loads the output whose root is fsys, which need not exist yet. It follows no link.
func Read(fsys fs.FS) (Previous, error) {
	if _, err := fs.Stat(fsys, "."); errors.Is(err, fs.ErrNotExist) {
		return Previous{}, nil
	}
	previous := Previous{}
	for level := []string{"."}; len(level) > 0; {
		listings := concurrency.Map(level, func(folder string) listing { return list(fsys, folder) })
		level = nil
		for _, l := range listings {
			if l.err != nil {
				return nil, l.err
			}
			level = append(level, l.folders...)
			for i, file := range l.files {
				previous[file] = l.contents[i]
			}
		}
	}
	return previous, nil
}

// listing is what one folder holds.
type listing struct {
	folders, files []string
	contents       [][]byte
	err            error
}

func list(fsys fs.FS, folder string) (l listing) {
	entries, err := fs.ReadDir(fsys, folder)
	for _, entry := range entries {
		file := path.Join(folder, entry.Name())
		var content []byte
		switch {
		case !layout.Holds(file + "/"):
			continue
		case entry.IsDir():
			l.folders = append(l.folders, file)
			continue
		case entry.Type().IsRegular():
			data, errRead := files.Read(fsys, file)
			if _, large := errors.AsType[files.TooLarge](errRead); large {
				errRead = nil // the file is someone else's, and only its presence matters
			}
			content = node.UTF8(data)
			err = errors.Join(err, errRead)
		}
		l.files = append(l.files, file)
		l.contents = append(l.contents, content)
	}
	l.err = err
	return l
}

// recognise returns the file at a path, or nil unless Keelson has generated it, from any source tree.
func (p Previous) recognise(file string) *File {
	if strings.HasPrefix(file, layout.Machines+"/") {
		return p.machineFile(file)
	}
	data := p[file]
	f := &File{Path: file, Data: data}
	var ok bool
	if f.header, ok = krmfile.ReadHeader(data); !ok && bytes.Contains(data, []byte(kube.AnnotationGeneratedBy)) {
		// Some tool has dropped the comments.
		if nodes := f.Nodes(); len(nodes) > 0 {
			f.header.Tree = kube.Annotation(nodes[0], kube.AnnotationGeneratedBy)
		}
	}
	if f.header.Tree == "" || path.Ext(file) != ".yaml" {
		return nil
	}
	if strings.HasPrefix(file, layout.Clusters+"/") {
		f.readRecords(f.Nodes())
		return f
	}
	if f.Place, ok = layout.PlaceOf(file); !ok && !layout.IsStandalone(file) {
		return nil
	}
	if name := path.Base(file); name != layout.Placeholder {
		f.objectNames = []string{name}
	}
	return f
}
