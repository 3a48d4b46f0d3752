package output

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/model/krmfile"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// Shrink lets go of what a plan against the previous output, which may be nil,
// will not need: a second copy of each unchanged file, and the versions and the
// lock unless the guards have a change to judge. The plan must get the same previous.
func (r *Rendered) Shrink(previous Previous) {
	judged := false
	var objects, others []*File
	for _, f := range r.files {
		old, exists := previous[f.Path]
		unchanged := old != nil && bytes.Equal(old, f.Data)
		if f.IsObject() && f.exclusive == "" {
			if objects = append(objects, f); unchanged {
				f.Data = nil
			}
			continue
		}
		if others = append(others, f); unchanged {
			f.Data = old
		}
		for i := range f.records {
			if judged = judged || exists && !unchanged; unchanged || previous == nil {
				f.records[i].Versions = nil
			}
		}
	}
	if r.files, r.shelf = others, shelve(objects); !judged && r.Lock != nil {
		r.Lock = &api.DeliveryLock{}
	}
}

// shelf holds files without a pointer for each, as the garbage collector would
// spend a third of a large fleet's time on following those.
type shelf struct {
	header krmfile.Header
	places []krm.Place
	// data and words have the files' parts end to end.
	data  []byte
	words string
	files []shelved
}

// shelved has the lengths of a file's parts. Its data is empty if it is that of the previous output.
type shelved struct {
	data, path, originFile, originField int32
	originLine, place                   int32
}

func shelve(files []*File) *shelf {
	if len(files) == 0 {
		return nil
	}
	s := &shelf{header: files[0].header, files: make([]shelved, len(files))}
	data, words := make([][]byte, len(files)), make([]string, 0, 3*len(files))
	for i, f := range files {
		if !slices.Contains(s.places, f.Place) {
			s.places = append(s.places, f.Place)
		}
		data[i], words = f.Data, append(words, f.Path, f.origin.File, f.origin.Field)
		s.files[i] = shelved{
			int32(len(f.Data)), int32(len(f.Path)), int32(len(f.origin.File)), int32(len(f.origin.Field)),
			int32(f.origin.Line), int32(slices.Index(s.places, f.Place)),
		}
	}
	s.data, s.words = bytes.Join(data, nil), strings.Join(words, "")
	return s
}

func (r *Rendered) unshelve(previous Previous) {
	s := r.shelf
	if r.shelf = nil; s == nil {
		return
	}
	word := func(length int32) (next string) {
		next, s.words = s.words[:length], s.words[length:]
		return next
	}
	files, slots := make([]File, len(s.files)), make([]string, len(s.files))
	objects := make([]*File, len(s.files), len(s.files)+len(r.files))
	for i, sizes := range s.files {
		f := &files[i]
		*f = File{Path: word(sizes.path), Place: s.places[sizes.place], header: s.header, unit: r, slots: slots[i : i+1 : i+1]}
		f.origin = api.Origin{File: word(sizes.originFile), Field: word(sizes.originField), Line: int(sizes.originLine)}
		if f.Data, s.data = slices.Clip(s.data[:sizes.data]), s.data[sizes.data:]; sizes.data == 0 {
			f.Data = previous[f.Path]
		}
		slots[i], objects[i] = path.Base(f.Path), f
	}
	r.files = append(objects, r.files...)
}
