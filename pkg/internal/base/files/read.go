// Package files reads what users supply, up to a limit, and writes files so that
// a crash or a full disk leaves the old content or the new, and never a part.
package files

import (
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// MaxFileMiB is the most that could be parsed.
const MaxFileMiB = node.MaxFileMiB

// TooLarge is the error for what exceeds a limit of so many MiB.
type TooLarge int

func (e TooLarge) Error() string { return fmt.Sprintf("it is larger than the limit of %d MiB", int(e)) }

// Read is fs.ReadFile, up to MaxFileMiB.
func Read(fsys fs.FS, name string) ([]byte, error) {
	file, err := fsys.Open(name)
	if err != nil {
		return nil, err
	}
	return readAndClose(file, name)
}

// ReadPath is os.ReadFile, up to MaxFileMiB.
func ReadPath(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	return readAndClose(file, name)
}

func readAndClose(file fs.File, name string) ([]byte, error) {
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	const limit = MaxFileMiB << 20
	var data []byte
	if info.Size() <= limit {
		// The reader has a limit of its own, since a pipe tells no size.
		if data, err = io.ReadAll(io.LimitReader(file, limit+1)); err != nil {
			return nil, err
		}
	}
	if info.Size() > limit || len(data) > limit {
		return nil, &fs.PathError{Op: "read", Path: name, Err: TooLarge(MaxFileMiB)}
	}
	return data, nil
}

// ReadAll is io.ReadAll, up to a limit.
func ReadAll(r io.Reader, limitMiB int) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, int64(limitMiB)<<20+1))
	if len(data) > limitMiB<<20 {
		return nil, TooLarge(limitMiB)
	}
	return data, err
}
