package output

import (
	"path"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/model/krmfile"
	"github.com/keelson-fn/keelson/pkg/internal/output/layout"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// Rendered is what remains of a unit once it is emitted.
type Rendered struct {
	*krm.Unit
	// Selected is false for a neighbour, which is rendered only to see what it shares.
	Selected bool

	files    []*File
	withheld map[string]*krm.Object // by path
	// shelf has the files of its objects from Shrink until they are planned.
	shelf *shelf
	// via says how versions got where they are, if not by promotion.
	via map[[2]string]string // by environment and reference
}

// Collect prints a unit's objects into files, and lets go of their nodes.
func Collect(u *krm.Unit, selected bool) (*Rendered, error) {
	r := &Rendered{Unit: u, Selected: selected}
	header := krmfile.Header{Tree: u.Shared.Platform.Name, File: u.Config.Origin.File}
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
			f.slots = []string{name}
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
	u.Objects, r.via = nil, vias(u.Lock)
	return r, r.collectMachines(header)
}
