// Package files reads what users supply, and refuses what is too large before
// it is all in memory.
package files

import (
	"bytes"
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
func Read(fsys fs.FS, name string) ([]byte, error) { return ReadInto(nil, fsys, name) }

// ReadInto is Read that overwrites room, if that is large enough.
func ReadInto(room []byte, fsys fs.FS, name string) ([]byte, error) {
	file, err := fsys.Open(name)
	if err != nil {
		return nil, err
	}
	return readAndClose(room, file, name)
}

// ReadPath is os.ReadFile, up to MaxFileMiB.
func ReadPath(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	return readAndClose(nil, file, name)
}

func readAndClose(room []byte, file fs.File, name string) ([]byte, error) {
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	const limit = MaxFileMiB << 20
	data := bytes.NewBuffer(room[:0])
	if info.Size() <= limit {
		data.Grow(int(info.Size()) + bytes.MinRead)
		// A pipe tells no size.
		if _, err := data.ReadFrom(io.LimitReader(file, limit+1)); err != nil {
			return nil, err
		}
	}
	if info.Size() > limit || data.Len() > limit {
		return nil, &fs.PathError{Op: "read", Path: name, Err: TooLarge(MaxFileMiB)}
	}
	return data.Bytes(), nil
}

// ReadAll is io.ReadAll, up to a limit.
func ReadAll(r io.Reader, limitMiB int) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, int64(limitMiB)<<20+1))
	if len(data) > limitMiB<<20 {
		return nil, TooLarge(limitMiB)
	}
	return data, err
}
