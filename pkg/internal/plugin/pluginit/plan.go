package pluginit

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/files"
)

// Plan is what keelson plugin init will write, with its findings.
type Plan struct {
	api.Findings
	// Steps describe the changes to the user. The list is empty if nothing changes.
	Steps []Step

	files map[string][]byte // the new content by path; nil removes the file
}

// Step is one change to a file of the source tree. Action is in the past tense, such as "fetched".
type Step struct{ Action, File string }

// Folder is a source tree on disk.
type Folder interface {
	FS() fs.FS
	files.Writer
}

func (p *Plan) write(did, file string, data []byte) {
	p.files[file] = data
	p.Steps = append(p.Steps, Step{did, file})
}

// Apply writes the whole plan. If a write fails, it undoes the earlier writes,
// because a certificate is of no use without its sealed key.
func (p *Plan) Apply(folder Folder) error {
	put := func(file string, data []byte) error {
		if data == nil {
			return folder.Remove(file)
		}
		return folder.Write(file, data)
	}
	// Write the sealed keys, then the certificates, and remove files last. If the
	// process is killed part way, no certificate is left without its key.
	rank := func(file string) int {
		switch {
		case p.files[file] == nil:
			return 2
		case isCertificate(file):
			return 1
		}
		return 0
	}
	order := slices.Sorted(maps.Keys(p.files))
	slices.SortStableFunc(order, func(a, b string) int { return rank(a) - rank(b) })
	before := map[string][]byte{}
	for _, file := range order {
		old, err := fs.ReadFile(folder.FS(), file)
		if err == nil || errors.Is(err, fs.ErrNotExist) {
			err = put(file, p.files[file])
		}
		if err == nil {
			before[file] = old
			continue
		}
		var undoErr error
		for written, old := range before {
			undoErr = errors.Join(undoErr, put(written, old))
		}
		if undoErr != nil {
			return fmt.Errorf("%w, and then %w; restore credentials/ and plugins/ from git", err, undoErr)
		}
		return fmt.Errorf("%w; no file has changed", err)
	}
	return nil
}
