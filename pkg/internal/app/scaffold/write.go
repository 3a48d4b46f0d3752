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

// Write creates all of the plan's files, or none. It replaces none, even one that has appeared since.
func (p *Plan) Write() error {
	var made []string
	for _, file := range p.Files {
		if err := create(file, &made); err != nil {
			for _, path := range slices.Backward(made) {
				err = errors.Join(err, os.Remove(path))
			}
			return fmt.Errorf("%w; nothing was written", err)
		}
	}
	return nil
}

func create(file File, made *[]string) error {
	if err := makeFolder(filepath.Dir(file.Path), made); err != nil {
		return err
	}
	f, err := os.OpenFile(file.Path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	*made = append(*made, file.Path)
	_, err = f.Write(file.Data)
	return errors.Join(err, f.Close())
}

func makeFolder(folder string, made *[]string) error {
	if exists(folder) || folder == filepath.Dir(folder) {
		return nil
	}
	err := makeFolder(filepath.Dir(folder), made)
	if err == nil {
		err = os.Mkdir(folder, 0o755)
	}
	if err == nil {
		*made = append(*made, folder)
	}
	return err
}
