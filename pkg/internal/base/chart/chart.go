// Package chart knows how Helm charts are addressed. It does no I/O.
package chart

import (
	"path"
	"strings"
)

const ociScheme = "oci://"

// Location is a chart's name and its repository. The repository is an oci:// URL, or the URL
// of an HTTP repository with an index.yaml.
type Location struct{ Repository, Name string }

// At returns the location of a chart, ignoring any slashes at the end of the repository's URL.
func At(repository, name string) Location {
	return Location{strings.TrimRight(repository, "/"), name}
}

// Parse reads what String writes. It reports false for an image's name or a git URL.
func Parse(text string) (Location, bool) {
	if strings.HasPrefix(text, ociScheme) {
		return At(path.Split(text)), true
	}
	repository, name, ok := strings.Cut(text, "#")
	return Location{repository, name}, ok
}

// String returns the form that a lock stores: oci://host/path/name, or https://host/path#name.
func (l Location) String() string {
	if l.OCI() {
		return l.Repository + "/" + l.Name
	}
	return l.Repository + "#" + l.Name
}

// OCI reports whether the chart is in a registry.
func (l Location) OCI() bool { return strings.HasPrefix(l.Repository, ociScheme) }

// Image returns the name of an OCI chart in its registry, starting with the host.
func (l Location) Image() string { return strings.TrimPrefix(l.String(), ociScheme) }

// Mirrored returns the location of an OCI chart after rename has changed its image name, as a
// mirror does. A chart in an HTTP repository is returned unchanged.
func (l Location) Mirrored(rename func(image string) string) Location {
	if !l.OCI() {
		return l
	}
	return At(path.Split(ociScheme + rename(l.Image())))
}

// Tag returns a version as Helm writes it in a tag or a label, neither of which may hold a '+'.
func Tag(version string) string { return strings.ReplaceAll(version, "+", "_") }

// Version undoes Tag.
func Version(tag string) string { return strings.ReplaceAll(tag, "_", "+") }
