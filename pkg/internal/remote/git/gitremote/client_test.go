package gitremote

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/keelson-fn/keelson/internal/testbed"
	"github.com/keelson-fn/keelson/pkg/internal/remote"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// wantError wants no error when there are no parts.
func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	if len(parts) == 0 && err != nil {
		t.Error(err)
	}
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v, want one with %q", err, part)
		}
	}
	if err != nil && strings.Contains(err.Error(), "s3cret") {
		t.Errorf("the error shows a credential: %v", err)
	}
}

// start gives a server with the empty repository acme/shop, and a user who knows its host key but has no credentials.
func start(t *testing.T) (*testbed.Git, *testbed.Repo) {
	t.Helper()
	t.Setenv("HOME", t.TempDir())
	for variable := range strings.FieldsSeq(`NETRC SSH_AUTH_SOCK SSH_KNOWN_HOSTS KEELSON_SSH_KEY KEELSON_SSH_PASSPHRASE
		KEELSON_GIT_HOST KEELSON_GIT_TOKEN GITHUB_TOKEN GH_TOKEN GITHUB_SERVER_URL GITLAB_TOKEN CI_JOB_TOKEN CI_SERVER_HOST BITBUCKET_TOKEN`) {
		t.Setenv(variable, "")
	}
	server := must(testbed.StartGit(t.TempDir()))
	t.Cleanup(server.Close)
	writeHome(".ssh/known_hosts", server.KnownHosts)
	return server, must(server.CreateRepo("acme/shop"))
}

func writeHome[T string | []byte](name string, content T) string {
	path := inHome(name)
	must(0, os.MkdirAll(filepath.Dir(path), 0o700))
	must(0, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func quickPolicy() remote.Policy {
	policy := remote.DefaultPolicy()
	policy.Pause = time.Millisecond
	return policy
}

// list asks a new client.
func list(t *testing.T, url string) error {
	_, err := newClient(quickPolicy(), quickPolicy().Connections()).Refs(t.Context(), url)
	return err
}

func TestRefs(t *testing.T) {
	server, repo := start(t)
	writeHome(".ssh/id_ed25519", server.ClientKey)
	t.Chdir(server.Root)
	urls := []string{repo.HTTPURL, repo.HTTPURL + ".git/", repo.SSHURL, "file://" + repo.Dir, repo.Dir, "acme/shop.git"}
	check := func(want Refs) {
		t.Helper()
		for _, url := range urls {
			if got, err := New().Refs(t.Context(), url); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("%s: got %v, %v; want %v", url, got, err, want)
			}
		}
	}
	check(Refs{Tags: map[string]string{}, Branches: map[string]string{}})

	// With no main, the first ref that the server names is not HEAD.
	first := must(repo.Commit("release/1", map[string]string{"a": "1"}))
	second := must(repo.Commit("release/1", map[string]string{"a": "2"}))
	must(0, repo.Tag("v1", first))
	must(0, repo.AnnotatedTag("v2", second))
	must(0, repo.AnnotatedTag("nested/v2", "v2"))
	must(repo.Git("update-ref", "refs/pull/1/head", first))
	check(Refs{Tags: map[string]string{"v1": first, "v2": second, "nested/v2": second}, Branches: map[string]string{"release/1": second}})

	for _, url := range []string{repo.HTTPURL + "x", repo.SSHURL + "x", repo.Dir + "x"} {
		wantError(t, list(t, url), url, "repository not found", "check the")
	}
}

func TestEachRemoteIsAskedOnce(t *testing.T) {
	server, repo := start(t)
	client := New()
	var callers sync.WaitGroup
	for range 10 {
		callers.Go(func() {
			must(client.Refs(t.Context(), repo.HTTPURL)).Tags["each caller"] = "owns its maps"
			_, err := client.Refs(t.Context(), repo.HTTPURL+"x")
			wantError(t, err, "not found")
		})
	}
	callers.Wait()
	if got := server.Requests(); len(got) != 2 {
		t.Errorf("requests: %q", got)
	}
}

func TestBadURLs(t *testing.T) {
	for url, want := range map[string]string{
		"":                                   "not a git URL",
		"https://ci:s3cret@127.0.0.1/shop":   "holds a password",
		"ssh://ci:s3cret@127.0.0.1/shop":     "holds a password",
		"https://ci:s3cret/%@127.0.0.1/shop": "not a git URL",
		"https://s3cret@127.0.0.1:port/shop": "not a git URL",
		"git://127.0.0.1/shop":               "git:// is not supported",
	} {
		wantError(t, list(t, url), want)
	}
}
