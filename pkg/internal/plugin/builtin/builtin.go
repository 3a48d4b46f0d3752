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

// Names returns those of the built-in plugins, sorted.
func Names() []string {
	entries, _ := fs.ReadDir(FS, "plugins") // it is embedded
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names
}
