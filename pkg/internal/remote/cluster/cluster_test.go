package cluster

import (
	"context"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/client-go/rest"

	"github.com/keelson-fn/keelson/pkg/internal/remote"
)

const token = "a-secret-token"

var brisk = remote.Policy{Connect: 5 * time.Second, Reply: 10 * time.Second, Pause: time.Millisecond, InFlight: 4}

func noPod() (*rest.Config, error) { return nil, rest.ErrNotInCluster }

// serve starts a server that wants the token, and returns it with its kubeconfig entry.
func serve(t *testing.T, handler http.HandlerFunc) (*httptest.Server, string) {
	t.Helper()
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+token {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		handler(w, r)
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	return server, fmt.Sprintf("{server: %q, certificate-authority-data: %s}", server.URL, base64.StdEncoding.EncodeToString(authority(server)))
}

func authority(server *httptest.Server) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
}

func oneJob(w http.ResponseWriter, _ *http.Request) {
	fmt.Fprint(w, `{"kind": "JobList", "items": [1]}`)
}

// kubeconfig writes a file whose context prod has the cluster and user, and whose current context leads nowhere.
func kubeconfig(t *testing.T, cluster, user string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "config")
	text := fmt.Sprintf(`apiVersion: v1
kind: Config
current-context: laptop
clusters: [{name: c, cluster: %s}]
users: [{name: u, user: %s}]
contexts: [{name: prod, context: {cluster: c, user: u}}, {name: laptop, context: {cluster: gone, user: u}}]
`, cluster, user)
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return file
}

func prod(t *testing.T, cluster, user string) *Client {
	t.Helper()
	client, err := connect(kubeconfig(t, cluster, user), "prod", noPod, brisk)
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func wantJobs(t *testing.T, client *Client, selector, want string) {
	t.Helper()
	items, err := client.List(t.Context(), "batch/v1", "jobs", selector)
	if got := fmt.Sprintf("%s", items); err != nil || got != want {
		t.Fatalf("got %s, %v; want %s", got, err, want)
	}
}

func wantError(t *testing.T, err error, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if err == nil || !strings.Contains(err.Error(), phrase) || strings.Contains(err.Error(), token) {
			t.Errorf("got %v; want %q, and no token", err, phrase)
		}
	}
}

func TestListReadsAllPagesThroughTrouble(t *testing.T) {
	const first = "/apis/batch/v1/jobs?labelSelector=a%3Db&limit=500"
	next := func(from string) string { return strings.Replace(first, "?", "?continue="+from+"&", 1) }
	script := []struct {
		request string
		status  int
		body    string
	}{
		{first, 200, `{"kind": "JobList", "metadata": {"continue": "old"}, "items": [0]}`},
		{next("old"), 410, ""},
		{first, 200, `{"kind": "JobList", "metadata": {"continue": "new"}, "items": [1, 2]}`},
		{next("new"), 503, ""},
		{next("new"), 200, `{"kind": "JobList", "items": [3]}`},
	}
	var calls atomic.Int64
	_, cluster := serve(t, func(w http.ResponseWriter, r *http.Request) {
		step := script[calls.Add(1)-1]
		if r.Method != http.MethodGet || r.RequestURI != step.request {
			t.Errorf("got %s %s, want %s", r.Method, r.RequestURI, step.request)
		}
		w.WriteHeader(step.status)
		fmt.Fprint(w, step.body)
	})
	wantJobs(t, prod(t, cluster, "{token: "+token+"}"), "a=b", "[1 2 3]")
}

func TestListKeepsTheServersPath(t *testing.T) {
	server, cluster := serve(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"kind": "PodList", "items": [%q]}`, r.URL.Path)
	})
	client := prod(t, strings.Replace(cluster, server.URL, server.URL+"/k8s/east", 1), "{token: "+token+"}")
	items, err := client.List(t.Context(), "v1", "pods", "")
	if got := fmt.Sprintf("%s", items); err != nil || got != `["/k8s/east/api/v1/pods"]` {
		t.Fatalf("got %s, %v", got, err)
	}
}

func TestRefusals(t *testing.T) {
	for _, test := range []struct {
		status     int
		body, want string
		is         error
	}{
		{401, "", "renew", nil},
		{403, `{"message": "User ci cannot list"}`, "(User ci cannot list); bind the identity to a ClusterRole", ErrForbidden},
		{404, "404 page not found", "right cluster", ErrNotServed},
		{410, "", "expired", nil},
		{500, "", "tried 5 times", nil},
		{302, "", "302 Found", nil},
		{200, "<html>", "not a Kubernetes list", nil},
		{200, "{}", "not a Kubernetes list", nil},
	} {
		_, cluster := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(test.status)
			fmt.Fprint(w, test.body)
		})
		_, err := prod(t, cluster, "{token: "+token+"}").List(t.Context(), "batch/v1", "jobs", "")
		wantError(t, err, "list jobs.batch at 127.0.0.1:", test.want)
		for _, known := range []error{ErrForbidden, ErrNotServed} {
			if errors.Is(err, known) != errors.Is(test.is, known) {
				t.Errorf("status %d: errors.Is is wrong about %q", test.status, known)
			}
		}
	}
}

func TestServersThatCannotBeUsed(t *testing.T) {
	server, cluster := serve(t, oneJob)
	_, err := prod(t, fmt.Sprintf("{server: %q}", server.URL), "{}").List(t.Context(), "batch/v1", "jobs", "")
	wantError(t, err, "certificate")
	server.Close()
	_, err = prod(t, cluster, "{}").List(t.Context(), "batch/v1", "jobs", "")
	wantError(t, err, "connection refused", "check the address")
}

func TestProxy(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	proxy := httptest.NewServer(http.HandlerFunc(oneJob))
	defer proxy.Close()
	wantJobs(t, prod(t, fmt.Sprintf("{server: %q, proxy-url: %q}", server.URL, proxy.URL), "{}"), "", "[1]")
}

func TestExecPlugins(t *testing.T) {
	_, cluster := serve(t, oneJob)
	plugin := func(mode, script string) *Client {
		return prod(t, cluster, fmt.Sprintf("{exec: {apiVersion: client.authentication.k8s.io/v1, interactiveMode: %s, command: sh, args: [-c, %q]}}", mode, script))
	}
	login := `echo '{"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": {"token": "` + token + `"}}'`
	wantJobs(t, plugin("IfAvailable", login), "", "[1]")

	_, err := plugin("Always", login).List(t.Context(), "batch/v1", "jobs", "")
	wantError(t, err, "cannot support interactive mode")

	// This one runs until the test's folder is removed.
	stuck := plugin("Never", "exec >/dev/null 2>&1; while [ -d '"+t.TempDir()+"' ]; do sleep 0.1; done")
	stuck.policy.Reply = 10 * time.Millisecond
	_, err = stuck.List(t.Context(), "batch/v1", "jobs", "")
	wantError(t, err, "exec plugin")
}

func TestListEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	_, cluster := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
		panic(http.ErrAbortHandler)
	})
	if _, err := prod(t, cluster, "{token: "+token+"}").List(ctx, "batch/v1", "jobs", ""); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
}

func TestChoiceOfContext(t *testing.T) {
	server, cluster := serve(t, oneJob)
	file := kubeconfig(t, cluster, "{token: "+token+"}")
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	t.Setenv("KUBECONFIG", filepath.Join(t.TempDir(), "absent")+string(os.PathListSeparator)+file)

	client, err := Connect("", "prod")
	if err != nil {
		t.Fatal(err)
	}
	wantJobs(t, client, "", "[1]")
	for _, name := range []string{"staging", ""} {
		_, err = Connect("", name)
		wantError(t, err, file, "it has laptop, prod", "accounts.<account>.context")
	}
	_, err = Connect("", "laptop")
	wantError(t, err, `context "laptop"`, "no server")
	_, err = Connect(file+"-mistyped", "prod")
	wantError(t, err, "read the kubeconfig", "-mistyped")
	_, err = Connect(kubeconfig(t, cluster, "{auth-provider: {name: oidc}}"), "prod")
	wantError(t, err, "oidc", "exec plugin")

	pod := func() (*rest.Config, error) {
		return &rest.Config{Host: server.URL, BearerToken: token, TLSClientConfig: rest.TLSClientConfig{CAData: authority(server)}}, nil
	}
	for name, inCluster := range map[string]bool{"prod": false, "staging": true} {
		client, err := connect(file, name, pod, brisk)
		if err != nil || client.InCluster != inCluster {
			t.Fatalf("%s: got %+v, %v", name, client, err)
		}
		wantJobs(t, client, "", "[1]")
	}
	_, err = connect(file, "staging", func() (*rest.Config, error) { return nil, os.ErrNotExist }, brisk)
	wantError(t, err, "it has laptop, prod", "service account token")
}

func TestErrorsHideCredentialsInTheKubeconfigsURLs(t *testing.T) {
	for _, cluster := range []string{
		`{server: "https://ci:` + token + `/%@127.0.0.1:1"}`,
		`{server: "https://127.0.0.1:port?t=` + token + `"}`,
		`{server: "https://127.0.0.1:1", proxy-url: "ftp://ci:` + token + `@127.0.0.1:1"}`,
	} {
		_, err := connect(kubeconfig(t, cluster, "{}"), "prod", noPod, brisk)
		wantError(t, err, "correct it")
	}
}

func TestEndlessListIsRefused(t *testing.T) {
	var calls atomic.Int64
	_, cluster := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if page := calls.Add(1); page <= maxPages {
			fmt.Fprintf(w, `{"kind": "JobList", "metadata": {"continue": "%d"}, "items": [1]}`, page)
			return
		}
		oneJob(w, r) // Without the bound, the test fails here instead of hanging.
	})
	_, err := prod(t, cluster, "{token: "+token+"}").List(t.Context(), "batch/v1", "jobs", "")
	wantError(t, err, "does not end within 1000 pages")
}
