// Package builtin holds the plugins that come with Keelson.
package builtin

import (
	"embed"
	"io/fs"
)

// FS is laid out like a source tree: each plugin is a folder in plugins/.
//
//go:embed plugins
var FS embed.FS

// Names returns the sorted names of the built-in plugins.
func Names() []string {
	entries, _ := fs.ReadDir(FS, "plugins") // reading an embedded folder cannot fail
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names
}
