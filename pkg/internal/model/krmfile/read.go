package krmfile

import (
	"bytes"
	"errors"
	"io/fs"
	"path"
	"strings"
	"unicode/utf8"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/files"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// OrIgnore ends a message about a file that may not be meant for Keelson.
const OrIgnore = "; if this file is not for keelson, list it in .krmignore"

// Unreadable words the failure to read a file, with the way out.
func Unreadable(err error, advice string) string {
	if limit, large := errors.AsType[files.TooLarge](err); large {
		return limit.Error() + "; split it" + OrIgnore
	}
	return err.Error() + "; " + advice
}

// PluginFiles returns the text files in a plugin's folder, by their paths in it.
func PluginFiles(fsys fs.FS, name string, findings *api.Findings) map[string]string {
	top, texts := path.Dir(api.PluginFile(name)), map[string]string{}
	Walk(fsys, top, findings, func(file string, _ fs.DirEntry) {
		data, err := files.Read(fsys, file)
		if err != nil {
			findings.Errorf(api.Origin{File: file}, "%s", Unreadable(err, "a plugin's file must be readable, and inside the source tree"))
			return
		}
		data = node.UTF8(data)
		if utf8.Valid(data) && bytes.IndexByte(data, 0) < 0 {
			if fault := node.MergeConflict(data); fault != nil {
				findings.Errorf(api.Origin{File: file, Line: fault.Line}, "%s", fault.Message)
			}
			texts[strings.TrimPrefix(file, top+"/")] = string(data)
		}
	})
	return texts
}
