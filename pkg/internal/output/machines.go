package output

import (
	"bytes"
	"path"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/model/krmfile"
	"github.com/keelson-fn/keelson/pkg/internal/output/layout"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// machineIndex lists a folder's files with their use. It also stands in for the
// header in the files that can have no comment, such as JSON.
const machineIndex = "index.yaml"

// cloudConfig must be a file's first line for cloud-init to read it.
const cloudConfig = "#cloud-config\n"

func (r *Rendered) collectMachines(header krmfile.Header) error {
	add := func(place krm.Place, name string, data []byte) *File {
		f := &File{Path: path.Join(layout.MachineFolder(place), name), Data: data, Place: place, header: header, unit: r, origin: r.Config.Origin.Detached()}
		r.files = append(r.files, f)
		return f
	}
	indexes := map[krm.Place]*yaml.Node{}
	for _, m := range r.Machines {
		m.Place.Stage = ""
		if path.Ext(m.Name) == ".yaml" {
			rest, _ := bytes.CutPrefix(m.Data, []byte(cloudConfig))
			m.Data = bytes.Join([][]byte{m.Data[:len(m.Data)-len(rest)], []byte(header.String()), rest}, nil)
		}
		add(m.Place, m.Name, m.Data)
		if indexes[m.Place] == nil {
			indexes[m.Place] = node.Map()
		}
		node.Set(indexes[m.Place], node.String(m.Use), "files", m.Name)
	}
	for place, index := range indexes {
		if err := add(place, machineIndex, nil).encode(index); err != nil {
			return err
		}
	}
	r.Machines = nil
	return nil
}

// machineFile returns a file below machines/, or nil unless it has a header, or its folder's index lists it.
func (p Previous) machineFile(file string) *File {
	place, name, ok := layout.MachinePlaceOf(file)
	if !ok || p[file] == nil {
		return nil
	}
	f := &File{Path: file, Data: p[file], Place: place}
	if f.header, ok = krmfile.ReadHeader(f.Data); ok {
		return f
	}
	index := File{Data: p[path.Join(layout.MachineFolder(place), machineIndex)]}
	if f.header, ok = krmfile.ReadHeader(index.Data); ok && len(index.Nodes()) > 0 && node.Get(index.Nodes()[0], "files", name) != nil {
		return f
	}
	return nil
}
