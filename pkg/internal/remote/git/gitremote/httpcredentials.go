package gitremote

import (
	"cmp"
	"net/url"
	"os"
	"strings"

	"github.com/keelson-fn/keelson/pkg/internal/base/urls"
	"github.com/keelson-fn/keelson/pkg/internal/remote"
)

type credential struct {
	user, password string
	// source names the variable or file, for errors.
	source string
}

// findCredential returns the credential for target's host, or nil. What a person
// set up for that host wins over the tokens that a CI system sets unasked.
func findCredential(target *url.URL, user string) (*credential, error) {
	if found := token(target, "KEELSON_GIT_TOKEN", os.Getenv("KEELSON_GIT_HOST"), cmp.Or(user, "x-access-token")); found != nil {
		return found, nil
	}
	if found, err := remote.NetrcLogin(target, user); err != nil {
		return nil, err
	} else if found != nil {
		return &credential{user: found.User, password: found.Password, source: found.File}, nil
	}
	// A self-hosted server's token must not reach the public service.
	github := cmp.Or(os.Getenv("GITHUB_SERVER_URL"), "github.com")
	gitlab := cmp.Or(os.Getenv("CI_SERVER_HOST"), "gitlab.com")
	return cmp.Or(
		token(target, "GITHUB_TOKEN", github, "x-access-token"),
		token(target, "GH_TOKEN", github, "x-access-token"),
		token(target, "GITLAB_TOKEN", gitlab, "oauth2"),
		token(target, "CI_JOB_TOKEN", gitlab, "gitlab-ci-token"),
		token(target, "BITBUCKET_TOKEN", "bitbucket.org", "x-token-auth"),
	), nil
}

// token returns the token in variable, if there is one and target is on its host.
func token(target *url.URL, variable, host, user string) *credential {
	value := strings.TrimSpace(os.Getenv(variable))
	if value == "" || !urls.HostMatches(host, target) {
		return nil
	}
	return &credential{user: user, password: value, source: variable}
}
