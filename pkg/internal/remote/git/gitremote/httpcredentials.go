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
// set up for that host wins over the tokens that a CI system sets by itself.
func findCredential(target *url.URL, user string) (*credential, error) {
	if found := tokenFromEnv(target, "KEELSON_GIT_TOKEN", os.Getenv("KEELSON_GIT_HOST"), cmp.Or(user, "x-access-token")); found != nil {
		return found, nil
	}
	login, err := remote.NetrcLogin(target, user)
	if err != nil {
		return nil, err
	}
	if login != nil {
		return &credential{user: login.User, password: login.Password, source: login.File}, nil
	}
	// A self-hosted server's token must not reach the public service.
	github := cmp.Or(os.Getenv("GITHUB_SERVER_URL"), "github.com")
	gitlab := cmp.Or(os.Getenv("CI_SERVER_HOST"), "gitlab.com")
	return cmp.Or(
		tokenFromEnv(target, "GITHUB_TOKEN", github, "x-access-token"),
		tokenFromEnv(target, "GH_TOKEN", github, "x-access-token"),
		tokenFromEnv(target, "GITLAB_TOKEN", gitlab, "oauth2"),
		tokenFromEnv(target, "CI_JOB_TOKEN", gitlab, "gitlab-ci-token"),
		tokenFromEnv(target, "BITBUCKET_TOKEN", "bitbucket.org", "x-token-auth"),
	), nil
}

// tokenFromEnv returns the token in an environment variable, or nil if the variable is empty or target is not on host.
func tokenFromEnv(target *url.URL, variable, host, user string) *credential {
	value := strings.TrimSpace(os.Getenv(variable))
	if value == "" || !urls.HostMatches(host, target) {
		return nil
	}
	return &credential{user: user, password: value, source: variable}
}
