package scaffold

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// File is a file to create.
type File struct {
	// Path is absolute.
	Path string
	Data []byte
}

// Write creates all of the plan's files, or none. It never replaces a file, even one
// that has appeared since the plan was made.
func (p *Plan) Write() error {
	var created []string
	for _, file := range p.Files {
		if err := createFile(file, &created); err != nil {
			for _, path := range slices.Backward(created) {
				err = errors.Join(err, os.Remove(path))
			}
			return fmt.Errorf("%w; nothing was written", err)
		}
	}
	return nil
}

// createFile creates a file and its folders, and appends each new path to created, so that Write can undo it.
func createFile(file File, created *[]string) error {
	if err := createFolder(filepath.Dir(file.Path), created); err != nil {
		return err
	}
	f, err := os.OpenFile(file.Path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	*created = append(*created, file.Path)
	_, err = f.Write(file.Data)
	return errors.Join(err, f.Close())
}

func createFolder(folder string, created *[]string) error {
	if exists(folder) || folder == filepath.Dir(folder) {
		return nil
	}
	err := createFolder(filepath.Dir(folder), created)
	if err == nil {
		err = os.Mkdir(folder, 0o755)
	}
	if err == nil {
		*created = append(*created, folder)
	}
	return err
}
