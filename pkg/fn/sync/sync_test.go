package sync_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	gosync "sync"
	"testing"

	"github.com/keelson-fn/keelson/internal/testbed"
	"github.com/keelson-fn/keelson/pkg/fn/sync"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/krm/host"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func serve(t *testing.T, folder, input string) (code int, stdout, stderr string) {
	var out, messages bytes.Buffer
	run, options := sync.New(folder)
	code = host.Function{Alone: run, Options: options}.Serve(t.Context(), strings.NewReader(input), &out, &messages)
	return code, out.String(), messages.String()
}

// list is a ResourceList that asks for each ref of a repository.
func list(options, repo string, refs ...string) string {
	var packages []string
	for i, ref := range refs {
		packages = append(packages, fmt.Sprintf("{name: p%d, git: {repo: %q, directory: app, ref: %q}}", i, repo, ref))
	}
	return `apiVersion: config.kubernetes.io/v1
kind: ResourceList
functionConfig: {apiVersion: v1, kind: ConfigMap, metadata: {name: options}, data: {` + options + `}}
items:
- {apiVersion: v1, kind: Namespace, metadata: {name: before}}
- {apiVersion: kpt.seek.com/v1alpha1, kind: ClusterPackages, metadata: {name: c}, spec: {packages: [` + strings.Join(packages, ", ") + `]}}
- {apiVersion: v1, kind: Namespace, metadata: {name: after}}
`
}

// upstream has the commits v1 to v4 on main. Each holds a ConfigMap of that name.
func upstream(t *testing.T) (*testbed.Git, *testbed.Repo, []string) {
	testbed.Tool(t, "git")
	for _, name := range []string{"SSH_AUTH_SOCK", "KEELSON_SSH_KEY", "XDG_CACHE_HOME"} {
		t.Setenv(name, "")
	}
	t.Setenv("HOME", t.TempDir())
	server := must(testbed.StartGit(t.TempDir()))
	t.Cleanup(server.Close)
	repo := must(server.CreateRepo("catalog"))
	var commits []string
	for i := range 4 {
		commits = append(commits, must(repo.Commit("main", map[string]string{
			"app/Kptfile":     "{apiVersion: kpt.dev/v1alpha1, kind: Kptfile, metadata: {name: app}}",
			"app/config.yaml": fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: v%d}}", i+1),
		})))
	}
	must(0, repo.AnnotatedTag("annotated", commits[0]))
	must(0, repo.Tag("light", commits[1]))
	return server, repo, commits
}

func expect(t *testing.T, input, want string) {
	t.Helper()
	code, stdout, stderr := serve(t, ".", input)
	var got []string
	for _, item := range node.Items(node.Get(must(node.Parse([]byte(stdout)))[0], "items")) {
		if node.Text(item, "kind") != "Kptfile" {
			got = append(got, node.Text(item, "metadata", "name"))
		}
	}
	if want = "before " + want + " after"; code != 0 || strings.Join(got, " ") != want {
		t.Errorf("exit %d with %v, want %s\n%s", code, got, want, stderr)
	}
}

func TestEveryKindOfRefInOneFetch(t *testing.T) {
	server, repo, commits := upstream(t)
	expect(t, list("", repo.HTTPURL, "main", "annotated", "light", commits[2], commits[2][:8], "", "refs/heads/main"), "v4 v1 v2 v3 v3 v4 v4")
	if requests := server.Requests(); len(requests) != 2 {
		t.Errorf("want one listing and one download, got %q", requests)
	}
}

func TestServerThatServesAnyCommit(t *testing.T) {
	_, repo, commits := upstream(t)
	must(repo.Git("config", "uploadpack.allowReachableSHA1InWant", "true"))
	expect(t, list("", repo.HTTPURL, commits[2], "main"), "v3 v4")
	if code, _, stderr := serve(t, ".", list("", repo.HTTPURL, strings.Repeat("a", 40))); code != 2 || !strings.Contains(stderr, "leads to the commit") {
		t.Errorf("exit %d: %s", code, stderr)
	}
}

func TestCacheIsSharedByParallelRuns(t *testing.T) {
	server, repo, commits := upstream(t)
	cache := t.TempDir()
	input := list(fmt.Sprintf("cacheDir: %q", cache), repo.HTTPURL, commits[0], commits[2])
	var runs gosync.WaitGroup
	for range 6 {
		runs.Go(func() { expect(t, input, "v1 v3") })
	}
	runs.Wait()
	packs := must(filepath.Glob(filepath.Join(cache, "*", "*")))
	if len(packs) != 2 {
		t.Fatalf("the cache holds %q, want a pack for each commit", packs)
	}
	must(0, os.Truncate(packs[0], 100))
	expect(t, input, "v1 v3")

	before := len(server.Requests())
	expect(t, input, "v1 v3")
	if requests := server.Requests()[before:]; len(requests) > 0 {
		t.Errorf("a full cache still led to %q", requests)
	}
}

func TestKeepCacheFalseLeavesTheFolderAlone(t *testing.T) {
	_, repo, _ := upstream(t)
	cache := t.TempDir()
	must(0, os.WriteFile(filepath.Join(cache, "mine"), nil, 0o600))
	expect(t, list(fmt.Sprintf("cacheDir: %q, keepCache: 'false'", cache), repo.HTTPURL, "main"), "v4")
	if entries := must(os.ReadDir(cache)); len(entries) != 1 || entries[0].Name() != "mine" {
		t.Errorf("the folder holds %v", entries)
	}
}

func TestKeyFile(t *testing.T) {
	server, repo, _ := upstream(t)
	key, hosts := filepath.Join(t.TempDir(), "key"), filepath.Join(t.TempDir(), "hosts")
	must(0, os.WriteFile(key, server.ClientKey, 0o600))
	must(0, os.WriteFile(hosts, []byte(server.KnownHosts+"\n"), 0o600))
	t.Setenv("SSH_KNOWN_HOSTS", hosts)
	expect(t, list(fmt.Sprintf("authMethod: keyFile, gitKeyFile: %q, logLevel: debug", key), repo.SSHURL, "light"), "v2")
	if code, _, stderr := serve(t, ".", list("", repo.SSHURL, "light")); code != 3 {
		t.Errorf("without the key: exit %d: %s", code, stderr)
	}
}

func TestBadOptionsReachNoRemote(t *testing.T) {
	server, repo, _ := upstream(t)
	for options, want := range map[string]string{
		"authMethod: keySecret, gitKeySecretID: key": "gitKeyFile=FILE",
		"authMethod: keyfile":                        "keyFile",
		"authMethod: keyFile":                        "id_rsa",
		"authMethod: sshAgent":                       "SSH_AUTH_SOCK",
		"keepCache: perhaps":                         "neither true nor false",
		"logLevel: loud":                             "unknown level",
	} {
		if code, _, stderr := serve(t, ".", list(options, repo.HTTPURL, "main")); code != 2 || !strings.Contains(stderr, want) {
			t.Errorf("%s: exit %d: %s", options, code, stderr)
		}
	}
	if requests := server.Requests(); len(requests) > 0 {
		t.Errorf("the server got %q", requests)
	}
}
