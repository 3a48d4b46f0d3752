package oci

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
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

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v, want one with %q", err, part)
		}
	}
}

// start gives a registry that holds acme/shop:v1, and a user with no credentials.
func start(t *testing.T) (server *testbed.Registry, repository string) {
	t.Helper()
	home := t.TempDir()
	for _, variable := range []string{"HOME", "DOCKER_CONFIG", "XDG_CONFIG_HOME", "XDG_RUNTIME_DIR", "REGISTRY_AUTH_FILE"} {
		t.Setenv(variable, home)
	}
	server = must(testbed.StartRegistry())
	t.Cleanup(server.Close)
	must(server.Push("acme/shop", "v1", "one"))
	return server, server.Host + "/acme/shop"
}

func quickPolicy() remote.Policy {
	policy := remote.DefaultPolicy()
	policy.Pause = time.Millisecond
	return policy
}

func quickClient() *Client { return newClient(Options{}, quickPolicy(), quickPolicy().Connections()) }

// answer lets handler answer the requests whose "METHOD /path" contains match.
func answer(match string, handler http.HandlerFunc) testbed.Middleware {
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if strings.Contains(r.Method+" "+r.URL.Path, match) {
				handler(w, r)
			} else {
				next.ServeHTTP(w, r)
			}
		})
	}
}

func writeTags(w http.ResponseWriter, link string, tags ...string) {
	if link != "" {
		w.Header().Set("Link", link)
	}
	_ = json.NewEncoder(w).Encode(map[string]any{"name": "acme/shop", "tags": tags})
}

func TestTagsReadsEveryPage(t *testing.T) {
	server, repository := start(t)
	want := []string{"v1", "v2", "v3", "v4", "v5"}
	for _, tag := range want {
		must(server.Push("acme/shop", tag, tag))
	}
	server.Wrap(testbed.Paging(2))
	if got := must(New(Options{}).Tags(t.Context(), repository)); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
	if n := server.Count("GET /v2/acme/shop/tags/list"); n != 3 {
		t.Errorf("asked for %d pages", n)
	}
}

func TestTagsPagesWithoutLinks(t *testing.T) {
	server, repository := start(t)
	for i := range pageSize + 4 {
		must(server.Push("acme/shop", fmt.Sprint(i), "same"))
	}
	if got := must(quickClient().Tags(t.Context(), repository)); len(got) != pageSize+5 {
		t.Errorf("got %d tags", len(got))
	}
}

func TestTagsFollowsOnlyTheNextLink(t *testing.T) {
	server, repository := start(t)
	server.Wrap(answer("/tags/list", func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Query().Get("page") {
		case "":
			writeTags(w, `<?page=0>; rel="prev", <?page=2>; rel=next`, "a")
		case "2":
			writeTags(w, `<?page=3>; rel="next"`)
		case "3":
			writeTags(w, `<?page=2>; rel="prev"`, "b")
		}
	}))
	if got := must(quickClient().Tags(t.Context(), repository)); !slices.Equal(got, []string{"a", "b"}) {
		t.Errorf("got %v", got)
	}
}

func TestTagsRefusesBadLists(t *testing.T) {
	next := func(page int64) string { return fmt.Sprintf(`<?page=%d>; rel="next"`, page) }
	for _, c := range []struct {
		name, want string
		reply      func(w http.ResponseWriter, page int64)
	}{
		{"same link", "loop", func(w http.ResponseWriter, _ int64) { writeTags(w, next(1)) }},
		{"same tags", "loop", func(w http.ResponseWriter, page int64) { writeTags(w, next(page), "a") }},
		{"endless pages", "does not end", func(w http.ResponseWriter, page int64) { writeTags(w, next(page), fmt.Sprint(page)) }},
		{"too many tags", "does not end", func(w http.ResponseWriter, _ int64) {
			tags := make([]string, maxTags+1)
			for i := range tags {
				tags[i] = fmt.Sprint(i)
			}
			writeTags(w, "", tags...)
		}},
		{"one tag without end", "does not end", func(w http.ResponseWriter, _ int64) {
			_, _ = fmt.Fprint(w, `{"tags":[`, strings.Repeat(`"a",`, 5*maxTags))
		}},
		{"other host", "another host", func(w http.ResponseWriter, _ int64) { writeTags(w, `<//localhost/more>; rel="next"`, "a") }},
		{"bad link", "Link header", func(w http.ResponseWriter, _ int64) { writeTags(w, "more", "a") }},
		{"web page", "not a tag list", func(w http.ResponseWriter, _ int64) { _, _ = fmt.Fprint(w, "<html>") }},
		{"other JSON", "not a tag list", func(w http.ResponseWriter, _ int64) { _, _ = fmt.Fprint(w, "{}") }},
		{"second page fails", "500", func(w http.ResponseWriter, page int64) {
			if page > 1 {
				w.WriteHeader(http.StatusInternalServerError)
			}
			writeTags(w, next(page), "a")
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			server, repository := start(t)
			var page atomic.Int64
			server.Wrap(answer("/tags/list", func(w http.ResponseWriter, _ *http.Request) { c.reply(w, page.Add(1)) }))
			_, err := quickClient().Tags(t.Context(), repository)
			wantError(t, err, repository, c.want)
		})
	}
}

func TestEachQuestionIsAskedOnce(t *testing.T) {
	server, _ := start(t)
	want := must(server.PushIndex("a/b/c", "v1", "one"))
	server.Wrap(testbed.TokenAuth("", ""))
	client := quickClient()
	var callers sync.WaitGroup
	for range 20 {
		callers.Go(func() {
			must(client.Tags(t.Context(), server.Host+"/a/b/c"))[0] = "each caller owns its list"
			if got := must(client.Digest(t.Context(), server.Host+"/a/b/c", "v1")); got != want {
				t.Errorf("got %s, want the index's %s", got, want)
			}
			_, err := client.Tags(t.Context(), server.Host+"/missing")
			wantError(t, err, "/missing", "repository not found")
		})
	}
	callers.Wait()
	requests := []string{"GET /token", "GET /token", "GET /v2/", "GET /v2/a/b/c/tags/list", "GET /v2/missing/tags/list", "HEAD /v2/a/b/c/manifests/v1"}
	if got := slices.Sorted(slices.Values(server.Requests())); !slices.Equal(got, requests) {
		t.Errorf("requests: %q", got)
	}
}

func TestDigestFallsBackToGet(t *testing.T) {
	for _, status := range []int{http.StatusOK, http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusNotImplemented} {
		server, repository := start(t)
		want := must(server.PushIndex("acme/shop", "v2", "two"))
		server.Wrap(answer("HEAD", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }))
		if got, err := quickClient().Digest(t.Context(), repository, "v2"); got != want {
			t.Errorf("HEAD answering %d: got %q, %v", status, got, err)
		}
	}
}

func TestDigestErrors(t *testing.T) {
	server, repository := start(t)
	must(0, server.Delete("acme/shop", "v1"))
	server.Wrap(answer("/manifests/page", func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, "<html>") }))
	server.Wrap(answer("/manifests/altered", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Docker-Content-Digest", "sha256:"+strings.Repeat("0", 64))
		_, _ = fmt.Fprint(w, `{"schemaVersion": 2}`)
	}))
	for _, c := range []struct{ repository, tag, want string }{
		{repository, "v1", "no such tag"},
		{repository, "../v1", "at most 128"},
		{repository, "page", "not an OCI"},
		{repository, "altered", "the registry states"},
		{repository + "x", "v1", "repository not found"},
		{server.Host + "/Shop", "v1", "invalid image repository"},
	} {
		_, err := quickClient().Digest(t.Context(), c.repository, c.tag)
		wantError(t, err, c.want)
		if errors.Is(err, ErrNoSuchTag) != (c.want == "no such tag") {
			t.Errorf("errors.Is is wrong about %v", err)
		}
	}
}

func TestParseRepository(t *testing.T) {
	if got := must(parseRepository("docker.io/nginx")).Name(); got != "index.docker.io/library/nginx" {
		t.Errorf("got %s", got)
	}
	_, err := parseRepository("acme/shop")
	wantError(t, err, "registry host")
}

func TestBusyRegistry(t *testing.T) {
	for _, c := range []struct {
		failures, status int
		retryAfter, want string
		requests         int
	}{
		{4, http.StatusTooManyRequests, "0", "", 5},
		{99, http.StatusServiceUnavailable, "", "503 Service Unavailable (tried 5 times)", 5},
		{1, http.StatusTooManyRequests, "3600", "Retry-After of 1h0m0s", 1},
	} {
		server, repository := start(t)
		client := quickClient()
		must(client.Digest(t.Context(), repository, "v1"))
		server.Wrap(testbed.Fail(c.failures, c.status, c.retryAfter))
		if _, err := client.Tags(t.Context(), repository); c.want != "" {
			wantError(t, err, repository, c.want)
		} else if err != nil {
			t.Error(err)
		}
		if n := server.Count("GET /v2/acme/shop/tags/list"); n != c.requests {
			t.Errorf("%+v: %d requests", c, n)
		}
	}
}

func TestRegistryThatIsDown(t *testing.T) {
	server, repository := start(t)
	server.Wrap(answer("", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	policy := quickPolicy()
	policy.Connect = 50 * time.Millisecond
	_, err := newClient(Options{}, policy, policy.Connections()).Tags(t.Context(), repository)
	wantError(t, err, repository, "did not answer in time")

	server.Close()
	_, err = quickClient().Tags(t.Context(), repository)
	wantError(t, err, repository, "refused", "try again later")
}

// BenchmarkRepositories resolves 200 repositories behind tokens, at 50 ms a request.
func BenchmarkRepositories(b *testing.B) {
	server := must(testbed.StartRegistry())
	defer server.Close()
	for i := range 200 {
		must(server.Push(fmt.Sprint("app", i), "v1", "one"))
	}
	server.Wrap(testbed.TokenAuth("", ""))
	server.Wrap(func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			time.Sleep(50 * time.Millisecond)
			next.ServeHTTP(w, r)
		})
	})
	for b.Loop() {
		client := New(Options{})
		var callers sync.WaitGroup
		for i := range 200 {
			callers.Go(func() {
				repository := fmt.Sprint(server.Host, "/app", i)
				must(client.Digest(b.Context(), repository, must(client.Tags(b.Context(), repository))[0]))
			})
		}
		callers.Wait()
	}
}
