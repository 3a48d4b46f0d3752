package gitremote

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/keelson-fn/keelson/internal/testbed"
)

func TestHTTPCredentials(t *testing.T) {
	server, repo := start(t)
	server.Wrap(testbed.BasicAuth("ci", "s3cret"))
	writeHome(".netrc", "default login ci password s3cret")
	wantError(t, list(t, repo.HTTPURL), repo.HTTPURL, "authentication required", "KEELSON_GIT_HOST="+server.Host)

	writeHome(".netrc", "machine 127.0.0.1 login ci password old-s3cret")
	wantError(t, list(t, repo.HTTPURL), "came from "+inHome(".netrc"))

	t.Setenv("NETRC", writeHome("other", "machine 127.0.0.1 login ci password s3cret"))
	wantError(t, list(t, repo.HTTPURL))

	t.Setenv("NETRC", "")
	t.Setenv("KEELSON_GIT_HOST", server.Host)
	t.Setenv("KEELSON_GIT_TOKEN", "s3cret")
	wantError(t, list(t, strings.Replace(repo.HTTPURL, "//", "//ci@", 1)))
}

func TestEachCredentialHasItsHost(t *testing.T) {
	start(t)
	check := func(host, user, want string) {
		t.Helper()
		got := ""
		if found := must(findCredential(&url.URL{Scheme: "https", Host: host}, user)); found != nil {
			got = found.user + ":" + found.password
		}
		if got != want {
			t.Errorf("%s gets %q, want %q", host, got, want)
		}
	}
	for _, variable := range []string{"GH_TOKEN", "CI_JOB_TOKEN", "BITBUCKET_TOKEN", "KEELSON_GIT_TOKEN"} {
		t.Setenv(variable, variable)
	}
	check("github.com", "", "x-access-token:GH_TOKEN")
	check("gitlab.com", "", "gitlab-ci-token:CI_JOB_TOKEN")
	check("bitbucket.org", "", "x-token-auth:BITBUCKET_TOKEN")
	check("github.com.test", "", "")

	t.Setenv("GITHUB_TOKEN", "hub")
	t.Setenv("GITHUB_SERVER_URL", "https://hub.test")
	t.Setenv("GITLAB_TOKEN", "lab")
	t.Setenv("CI_SERVER_HOST", "lab.test")
	check("hub.test", "", "x-access-token:hub")
	check("lab.test", "", "oauth2:lab")
	check("github.com", "", "")
	check("gitlab.com", "", "")

	writeHome(".netrc", `# machine hub.test login no password no
macdef init
machine hub.test login no password no

machine hub.test
  login a
  password #machine
machine hub.test login b password "two words"
machine lab.test login c
default login no password no
`)
	check("hub.test", "", "a:#machine")
	check("hub.test", "b", "b:two words")
	check("lab.test", "", "oauth2:lab")
	check("other.test", "", "")
}

func forbidCredentials(t *testing.T) testbed.Middleware {
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Authorization") != "" {
				t.Errorf("%s was sent a credential", r.Host)
			}
			next.ServeHTTP(w, r)
		})
	}
}

func TestRedirectCarriesNoCredential(t *testing.T) {
	server, repo := start(t)
	other := must(testbed.StartGit(server.Root))
	defer other.Close()
	other.Wrap(forbidCredentials(t))
	server.Wrap(func(http.Handler) http.Handler {
		return http.RedirectHandler("http://"+other.Host+"/acme/shop/info/refs?service=git-upload-pack", http.StatusFound)
	})
	server.Wrap(testbed.BasicAuth("x-access-token", "s3cret"))
	t.Setenv("KEELSON_GIT_HOST", server.Host)
	t.Setenv("KEELSON_GIT_TOKEN", "s3cret")
	wantError(t, list(t, repo.HTTPURL))
}

func TestNoCredentialOverPlainHTTP(t *testing.T) {
	server, _ := start(t)
	server.Wrap(testbed.BasicAuth("x-access-token", "s3cret"))
	server.Wrap(forbidCredentials(t))
	t.Setenv("KEELSON_GIT_HOST", "git.test")
	t.Setenv("KEELSON_GIT_TOKEN", "s3cret")
	toLoopback := &http.Transport{DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, server.Host)
	}}
	_, err := newClient(quickPolicy(), toLoopback).Refs(t.Context(), "http://s3cret@git.test/acme/shop")
	wantError(t, err, "never sent over plain HTTP")
}

func TestBusyRemote(t *testing.T) {
	server, repo := start(t)
	server.Wrap(testbed.Fail(4, http.StatusTooManyRequests, "0"))
	wantError(t, list(t, repo.HTTPURL))
	server.Wrap(testbed.Fail(1, http.StatusServiceUnavailable, "3600"))
	wantError(t, list(t, repo.HTTPURL), "Retry-After of 1h")
}

func TestReplyThatIsNotAWholeList(t *testing.T) {
	server, repo := start(t)
	cutShort := "001e# service=git-upload-pack\n0000003e" + strings.Repeat("a", 40) + " refs/tags/v1\x00a=b\n"
	for _, body := range []string{"<html>Sign in</html>", "", cutShort} {
		server.Wrap(func(http.Handler) http.Handler {
			return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, body) })
		})
		wantError(t, list(t, repo.HTTPURL), "clone URL")
	}
}

func TestErrorsHideQueries(t *testing.T) {
	server, repo := start(t)
	wantError(t, list(t, repo.HTTPURL+"?t=s3cret"), repo.HTTPURL+"?***")
	wantError(t, list(t, "file://"+repo.Dir+"?t=s3cret"), "not found")
	server.Wrap(func(http.Handler) http.Handler {
		return http.RedirectHandler("/signed/info/refs?sig=s3cret", http.StatusFound)
	})
	wantError(t, list(t, repo.HTTPURL), "too many redirects")
}
