package pluginit

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/keelson-fn/keelson/pkg/api"
)

// Plan is what a run writes.
type Plan struct {
	api.Findings
	// Steps say what is done. There are none if nothing changes.
	Steps []Step

	files map[string][]byte // nil removes one
}

// Step is one thing done, as a verb in the past tense, to a file of the tree.
type Step struct{ Did, File string }

// Folder is a source tree on disk.
type Folder interface {
	FS() fs.FS
	Write(file string, data []byte) error
	Remove(file string) error
}

func (p *Plan) write(did, file string, data []byte) {
	p.files[file], p.Steps = data, append(p.Steps, Step{did, file})
}

// Apply writes all of the plan, or puts back what it has written: a certificate
// is of no use without its sealed key.
func (p *Plan) Apply(folder Folder) error {
	put := func(file string, data []byte) error {
		if data == nil {
			return folder.Remove(file)
		}
		return folder.Write(file, data)
	}
	// If the process is killed, the keys are there before any certificate asks for them.
	rank := func(file string) int {
		switch {
		case p.files[file] == nil:
			return 2
		case isCertificate(file):
			return 1
		}
		return 0
	}
	files := slices.Sorted(maps.Keys(p.files))
	slices.SortStableFunc(files, func(a, b string) int { return rank(a) - rank(b) })
	before := map[string][]byte{}
	for _, file := range files {
		old, err := fs.ReadFile(folder.FS(), file)
		if err == nil || errors.Is(err, fs.ErrNotExist) {
			err = put(file, p.files[file])
		}
		if err == nil {
			before[file] = old
			continue
		}
		var undo error
		for written, old := range before {
			undo = errors.Join(undo, put(written, old))
		}
		if undo != nil {
			return fmt.Errorf("%w, and then %w; restore credentials/ and plugins/ from git", err, undo)
		}
		return fmt.Errorf("%w; no file has changed", err)
	}
	return nil
}
