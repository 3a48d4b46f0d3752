package source

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/keelson-fn/keelson/pkg/internal/model/krmfile"
)

// Locate returns the root of the source tree that a file or folder belongs to:
// the nearest folder with a platform.yaml, looking upwards only within a git
// repository, or else the folder itself.
func Locate(target string) (root string, selection krmfile.Selection, err error) {
	info, err := os.Stat(target)
	if err != nil {
		return "", selection, fmt.Errorf("%w; give a delivery config, or a folder that holds some", err)
	}
	if target, err = filepath.Abs(target); err != nil {
		return "", selection, err
	}
	folder := target
	if !info.IsDir() {
		folder = filepath.Dir(target)
	}
	top, inGit := GitRoot(folder)
	if !inGit {
		top = folder
	}
	relative, err := filepath.Rel(top, target)
	if err == nil {
		root, selection, err = LocateIn(os.DirFS(top), filepath.ToSlash(relative))
	}
	return filepath.Join(top, filepath.FromSlash(root)), selection, err
}

// LocateIn is Locate within the files of a git repository.
func LocateIn(repository fs.FS, file string) (root string, selection krmfile.Selection, err error) {
	file = path.Clean(file)
	info, err := fs.Stat(repository, file)
	if err != nil {
		return "", selection, fmt.Errorf("%w; give a delivery config, or a folder that holds some, as a path in the repository", err)
	}
	folder := file
	if !info.IsDir() {
		folder = path.Dir(file)
	}
	for root = folder; !hasPlatformFile(repository, root); root = path.Dir(root) {
		if root == "." {
			root, selection.SingleFile = folder, !info.IsDir()
			break
		}
	}
	selection.Path = strings.TrimPrefix(file, root+"/")
	if file == root {
		selection.Path = "."
	}
	return root, selection, nil
}

// GitRoot returns the top of the git work tree that holds an absolute path.
func GitRoot(folder string) (string, bool) {
	for ; !exists(filepath.Join(folder, ".git")); folder = filepath.Dir(folder) {
		if folder == filepath.Dir(folder) {
			return "", false
		}
	}
	return folder, true
}

var platformFiles = []string{"platform.yaml", "platform.yml", "platform.YAML", "platform.YML"}

func hasPlatformFile(fsys fs.FS, folder string) bool {
	return slices.ContainsFunc(platformFiles, func(name string) bool {
		_, err := fs.Stat(fsys, path.Join(folder, name))
		return err == nil
	})
}

func exists(file string) bool {
	_, err := os.Lstat(file)
	return err == nil
}
