// Package urls reads the URLs of git repositories.
package urls

import "regexp"

// Over HTTP a token may stand alone as the user. The prefixes are those of
// GitHub's, GitLab's and Atlassian's tokens.
var credentialInURL = regexp.MustCompile(`(?i)^[a-z][a-z0-9+.-]*://([^/@]*:[^/]*|(gh[pousr]_|github_pat_|gl[a-z]+-|AT[A-Z]TT)[^/@]*|[0-9a-z]{32,})@`)

// HasCredential reports whether a URL holds a password or a token.
func HasCredential(url string) bool { return credentialInURL.MatchString(url) }

var scpLike = regexp.MustCompile(`^([^@:/\s]+@(?:\[[0-9A-Fa-f:.]+\]|[^@:/\s\[\]]+)):/?(.+)$`)

// WithScheme turns git@host:path, which Flux refuses, into ssh://git@host/path.
// Any other URL comes back unchanged.
func WithScheme(url string) string { return scpLike.ReplaceAllString(url, "ssh://$1/$2") }
