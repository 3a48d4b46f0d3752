package output

import (
	"bytes"
	"path"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/model/krmfile"
	"github.com/keelson-fn/keelson/pkg/internal/output/layout"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// Rendered is what remains of a unit once it is emitted: its files, its lock, and the outline of its config.
type Rendered struct {
	*krm.Unit
	files []*File
	// withheld says, by path, why an object is not written. The objects have no nodes.
	withheld map[string]*krm.Object
}

// Collect prints a unit's objects into files. It takes all YAML nodes out of the unit,
// since a fleet's nodes need ten times the memory of its files.
// A file that the previous output, which may be nil, has already shares its bytes with that.
func Collect(u *krm.Unit, previous Previous) (*Rendered, error) {
	r := &Rendered{Unit: u}
	header := krmfile.Header{Tree: u.Shared.Platform.Name, File: u.Config.Origin.File}
	// A file under clusters/ holds several Kustomizations, so it is printed once all are known.
	clusters := map[string][]*yaml.Node{}
	for _, o := range u.Objects {
		if o.Withheld != "" {
			if r.withheld == nil {
				r.withheld = map[string]*krm.Object{}
			}
			r.withheld[o.Path] = &krm.Object{Origin: o.Origin.Detached(), Withheld: o.Withheld}
			continue
		}
		f := &File{Path: o.Path, Place: o.Place, header: header, unit: r, origin: o.Origin.Detached(), exclusive: o.Exclusive}
		if strings.HasPrefix(o.Path, layout.Clusters+"/") {
			if clusters[o.Path] == nil {
				r.files = append(r.files, f)
			}
			clusters[o.Path] = append(clusters[o.Path], o.Node)
			continue
		}
		if name := path.Base(o.Path); name != layout.Placeholder {
			f.objectNames = []string{name}
		}
		if err := f.encode(o.Node); err != nil {
			return nil, err
		}
		r.files = append(r.files, f)
	}
	for _, f := range r.files {
		if nodes := clusters[f.Path]; nodes != nil {
			f.readRecords(nodes)
			if err := f.encode(nodes...); err != nil {
				return nil, err
			}
		}
	}
	for _, f := range r.files {
		if bytes.Equal(f.Data, previous[f.Path]) {
			f.Data = previous[f.Path]
		}
	}
	u.Objects, u.Config = nil, u.Config.Outline()
	if u.Lock != nil {
		u.Lock = new(*u.Lock)
		u.Lock.Origin = u.Lock.Origin.Detached()
	}
	return r, r.collectMachines(header)
}
