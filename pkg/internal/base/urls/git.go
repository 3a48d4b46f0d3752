package urls

import "regexp"

var scpLike = regexp.MustCompile(`^([^@:/\s]+@(?:\[[0-9A-Fa-f:.]+\]|[^@:/\s\[\]]+)):/?(.+)$`)

// WithScheme turns git@host:path, which Flux refuses, into ssh://git@host/path.
// Any other URL comes back unchanged.
func WithScheme(address string) string { return scpLike.ReplaceAllString(address, "ssh://$1/$2") }
