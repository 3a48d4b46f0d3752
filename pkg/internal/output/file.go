package output

import (
	"bytes"
	"slices"
	"sync"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/model/krmfile"
	"github.com/keelson-fn/keelson/pkg/internal/model/record"
	"github.com/keelson-fn/keelson/pkg/internal/output/layout"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// File is a generated file, fresh or of the previous output. It keeps only bytes,
// and parses them again in the few cases that need the objects.
type File struct {
	Path  string
	Data  []byte
	Place krm.Place // without a stage for a file under clusters/

	header  krmfile.Header
	records []record.Record // of a file under clusters/
	// objectNames has the layout.FileName of each object, which stands for its identity.
	objectNames []string

	// The fields below are set only in a fresh file.
	unit      *Rendered
	origin    api.Origin
	exclusive string
	// order keeps the files of one path in the order in which they were rendered.
	order int
	// hasCopies is set if another file gives the account the same object.
	hasCopies bool
}

// slot identifies an object in one account, whichever files hold it.
type slot struct{ account, name string }

// IsObject reports whether the file holds an object other than our own Kustomizations.
func (f *File) IsObject() bool { return len(f.records) == 0 && len(f.objectNames) > 0 }

// Nodes parses the file. It returns nil for one that a hand edit has broken.
func (f *File) Nodes() []*yaml.Node {
	nodes, _ := node.Parse(f.Data)
	return nodes
}

// object returns the file's object that has one of its objectNames, or nil.
func (f *File) object(name string) *yaml.Node {
	nodes := f.Nodes()
	if i := slices.IndexFunc(nodes, func(n *yaml.Node) bool { return layout.FileName(kube.Identify(n)) == name }); i >= 0 {
		return nodes[i]
	}
	return nil
}

// deployRecord returns what a file under clusters/ says about the stage deploy. The file may be nil.
func (f *File) deployRecord() (record.Record, bool) {
	if f != nil {
		if i := slices.IndexFunc(f.records, func(r record.Record) bool { return r.Place.Stage == krm.Deploy }); i >= 0 {
			return f.records[i], true
		}
	}
	return record.Record{}, false
}

// describe names where the file comes from.
func (f *File) describe() string {
	if f.unit != nil && f.Place.Config == "" {
		return f.origin.Position()
	}
	if f.unit != nil {
		return f.origin.Position() + " (" + f.Place.Config + ", " + f.Place.Environment + ")"
	}
	return f.Path + " (in the output, from " + f.header.File + " of the source tree " + f.header.Tree + ")"
}

func (f *File) encode(nodes ...*yaml.Node) error {
	for _, n := range nodes {
		// kpt and kustomize would join a leading comment with the header.
		n.HeadComment, n.Content[0].HeadComment = "", ""
	}
	scratch := scratches.Get().(*[]byte)
	defer scratches.Put(scratch)
	var err error
	*scratch, err = node.Append(f.header.Append((*scratch)[:0]), nodes...)
	f.Data = bytes.Clone(*scratch)
	return err
}

// scratches are buffers in which a text grows, so that the copy in its File has no spare room.
var scratches = sync.Pool{New: func() any { return new([]byte) }}

func (f *File) readRecords(kustomizations []*yaml.Node) {
	for _, k := range kustomizations {
		if r, ok := record.Read(k); ok {
			f.records = append(f.records, r)
			f.objectNames = append(f.objectNames, layout.FileName(kube.Identify(k)))
			f.Place = r.Place
		}
	}
	f.Place.Stage = ""
}
