package urls

import (
	"net/url"
	"regexp"
	"strings"
)

const (
	scheme = `[a-z][a-z0-9+.-]*://`
	// knownToken matches the start of GitHub's, GitLab's and Atlassian's tokens.
	knownToken = `(?:gh[pousr]_|github_pat_|gl[a-z]+-|AT[A-Z]TT)`
	// secretName matches the names of query parameters that carry a credential.
	secretName = `(?:[\w.-]*(?:token|password|passwd|secret|signature|credential|(?:api|access|private|ssh)[_-]?key)|key|sig|auth|jwt)`
)

var (
	// credentialInLogin matches user:password@, or a token that stands alone as the user.
	credentialInLogin = regexp.MustCompile(`(?i)^(` + scheme + `)(?:[^/@]*:[^/]*|` + knownToken + `[^/@]*|[0-9a-z]{32,})@`)
	credentialInQuery = regexp.MustCompile(`(?i)[?&](?:` + secretName + `=[^&#]|(?:[^=&]*=)?` + knownToken + `[\w-]{16})`)
)

// HasCredential reports whether a URL holds a password or a token, before its host or in its query.
// It serves to refuse a URL, so it recognises only what is almost certainly a credential.
func HasCredential(address string) bool {
	_, query := cutQuery(address)
	return credentialInLogin.MatchString(address) || credentialInQuery.MatchString(query)
}

// cutQuery splits a URL before its "?". A path on disk has no query, whatever its name.
func cutQuery(address string) (base, query string) {
	start := strings.Index(address, "?")
	if start < 0 || !strings.Contains(WithScheme(address), "://") {
		return address, ""
	}
	return address[:start], address[start:]
}

// Each pattern matches a login with a password and, over HTTP, a lone user too, since tokens are often written there.
var (
	login = regexp.MustCompile(`(?i)^(https?://)[^/]*@|^([^:/]+://)[^@/]*:[^/]*@`)
	// looseLogin runs to the last "@", since a password may hold a "/" that was not escaped.
	looseLogin = regexp.MustCompile(`(?is)^(https?://).*@|^([^:/]+://)[^@/]*:.*@`)
)

// Redact returns a URL that is safe to print, even if it does not parse: its login and its query become ***.
// It hides more than HasCredential recognises, since any query may be a secret.
func Redact(address string) string { return redact(address, looseLogin) }

func redact(address string, loginPattern *regexp.Regexp) string {
	base, query := cutQuery(address)
	if _, err := url.Parse(WithScheme(base)); err != nil && strings.Contains(query, "@") {
		// The "?" may be part of a password or the "@" part of the query, so neither side is safe to show.
		protocol, _, _ := strings.Cut(WithScheme(base), "://")
		return protocol + "://***"
	}
	base = loginPattern.ReplaceAllString(base, "$1$2***@")
	base = credentialInLogin.ReplaceAllString(base, "$1***@")
	if len(query) > 1 {
		query = "?***"
	}
	return base + query
}

var (
	// urlInText matches a URL up to its closing quote or, if it is not quoted, up to a space or the sentence's punctuation.
	urlInText = regexp.MustCompile(`(?i)"` + scheme + `(?:[^"\\\n]|\\.)*|` + scheme + unquotedRest)
	// queryInText matches a query that has lost its scheme and host, as in a relative redirect or a server's complaint.
	// It must follow a path, or have a secret's name, since a regular expression may hold "?name=" too.
	queryInText = regexp.MustCompile(`(?i)(/[\w./%~-]*)\?[\w.-]+=` + unquotedRest + `|\?` + secretName + `=` + unquotedRest)
)

const unquotedRest = `[^\s"]*[^\s"'.,:;?)>` + "`]"

// RedactText hides the login and the query of every URL in a message.
func RedactText(text string) string {
	if strings.Contains(text, "://") {
		text = urlInText.ReplaceAllStringFunc(text, func(match string) string {
			address := strings.TrimPrefix(match, `"`)
			quote := strings.TrimSuffix(match, address)
			if _, err := url.Parse(address); err != nil {
				return quote + Redact(address)
			}
			// An "@" in the path stays: it leads an image's digest or a plugin's ref.
			return quote + redact(address, login)
		})
	}
	return queryInText.ReplaceAllString(text, "$1?***")
}

// RedactError returns err with RedactText applied to its message. errors.Is and errors.As still see the original.
func RedactError(err error) error {
	if err == nil {
		return nil
	}
	if message := RedactText(err.Error()); message != err.Error() {
		return &redactedError{message: message, cause: err}
	}
	return err
}

type redactedError struct {
	message string
	cause   error
}

func (e *redactedError) Error() string { return e.message }
func (e *redactedError) Unwrap() error { return e.cause }
