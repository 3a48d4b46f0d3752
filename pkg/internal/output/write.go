package output

import (
	"bufio"
	"fmt"
	"io"
	"path"

	"github.com/keelson-fn/keelson/pkg/internal/base/files"
)

// Write applies the changes to a folder, and touches no other file.
func (p *Plan) Write(folder string) error {
	root, err := files.OpenFolder(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, change := range p.Changes {
		if change.New != nil {
			err = files.WriteAtomically(root, change.Path, change.New, false)
		} else {
			err = root.Remove(change.Path)
			// Removing a folder fails unless it is empty.
			for above := path.Dir(change.Path); above != "." && root.Remove(above) == nil; {
				above = path.Dir(above)
			}
		}
		if err != nil {
			return fmt.Errorf("writing %s: %w; mend that, and the next run completes the output", folder, err)
		}
	}
	return nil
}

// Objects returns the files of the environments' objects, with one copy of
// those that an environment has several times in an account.
func (p *Plan) Objects() []*File {
	var objects []*File
	type placed struct {
		environment string
		slot
	}
	seen := map[placed]bool{}
	for _, f := range p.Files {
		if !f.IsObject() {
			continue
		}
		if !f.hasCopies {
			objects = append(objects, f)
		} else if key := (placed{f.Place.Environment, slot{f.Place.Account, f.objectNames[0]}}); !seen[key] {
			seen[key] = true
			objects = append(objects, f)
		}
	}
	return objects
}

// Print writes the Objects as one YAML stream.
func (p *Plan) Print(to io.Writer) error {
	out := bufio.NewWriterSize(to, 256<<10)
	for i, f := range p.Objects() {
		if i > 0 {
			_, _ = out.WriteString("---\n") // Flush returns the first error
		}
		_, _ = out.Write(f.Data)
	}
	return out.Flush()
}
