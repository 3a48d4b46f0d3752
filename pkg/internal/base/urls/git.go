// Package urls reads the URLs of git repositories.
package urls

import "regexp"

var scpLike = regexp.MustCompile(`^([^@:/\s]+@(?:\[[0-9A-Fa-f:.]+\]|[^@:/\s\[\]]+)):/?(.+)$`)

// WithScheme turns git@host:path, which Flux refuses, into ssh://git@host/path.
// Any other URL comes back unchanged.
func WithScheme(url string) string { return scpLike.ReplaceAllString(url, "ssh://$1/$2") }
