package cli_test

import (
	"errors"
	"flag"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"filippo.io/age"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/keelson-fn/keelson/internal/testbed"
	"github.com/keelson-fn/keelson/internal/testbed/clusters"
	"github.com/keelson-fn/keelson/pkg/cli"
)

var update = flag.Bool("update", false, "rewrite the expected output in the stories")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"keelson": func() { os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) },
	})
}

// TestStories runs testdata/stories, whose README lists the commands below.
func TestStories(t *testing.T) {
	folders, err := filepath.Glob("../../testdata/stories/[a-z]*")
	if err != nil || len(folders) == 0 {
		t.Fatalf("no stories: %v", err)
	}
	for _, folder := range folders {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			testscript.Run(t, testscript.Params{
				Dir: folder, Setup: setUp, UpdateScripts: *update,
				Cmds: map[string]func(*testscript.TestScript, bool, []string){
					"exits": exits, "push": push, "untag": untag, "tag": tag, "registry": registry, "requests": requests,
					"replace": replace, "remember": remember, "unchanged": unchanged,
					"origin": origin, "commit": commit, "commits": commits, "show": show, "sign": sign, "serve": serve,
					"cluster": cluster,
				},
				// A story skips what needs a missing program, except in CI. The corpus is optional there too.
				Condition: func(condition string) (bool, error) {
					if condition == "corpus" {
						corpus, err := testbed.FindCorpus()
						return corpus != "", err
					}
					_, err := exec.LookPath(condition)
					return err == nil || os.Getenv("KEELSON_REQUIRE_TOOLS") != "", nil
				},
			})
		})
	}
}

// world is a story's own registry, git server and clusters.
type world struct {
	registry *testbed.Registry
	git      *testbed.Git
	clusters *clusters.Server
	repos    map[string]*testbed.Repo
	down     atomic.Bool
	commits  int
	files    map[string]map[string]string
}

func worldOf(ts *testscript.TestScript) *world { return ts.Value("world").(*world) }

func setUp(env *testscript.Env) error {
	w := &world{repos: map[string]*testbed.Repo{}, files: map[string]map[string]string{}}
	env.Values["world"] = w
	home := filepath.Join(env.Getenv("TMPDIR"), "home")
	identity, err := age.GenerateX25519Identity()
	if err != nil {
		return err
	}
	if w.registry, err = testbed.StartRegistry(); err != nil {
		return err
	}
	env.Defer(w.registry.Close)
	w.registry.Wrap(func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
			if w.down.Load() {
				rw.Header().Set("Retry-After", "0")
				http.Error(rw, "down", http.StatusServiceUnavailable)
				return
			}
			testbed.Paging(3)(next).ServeHTTP(rw, r)
		})
	})
	if w.git, err = testbed.StartGit(filepath.Join(env.Getenv("TMPDIR"), "git")); err != nil {
		return err
	}
	env.Defer(w.git.Close)
	if err := w.startClusters(env); err != nil {
		return err
	}
	variables := map[string]string{
		"REGISTRY": w.registry.Host, "GIT": "http://" + w.git.Host, "SSH": "git@" + w.git.SSHHost, "RECIPIENT": identity.Recipient().String(),
		"SOPS_AGE_KEY": identity.String(), "HOME": home, "GIT_CONFIG_NOSYSTEM": "1",
		"KEELSON_CORPUS": os.Getenv("KEELSON_CORPUS"), "GORACE": "atexit_sleep_ms=0",
	}
	for name, value := range variables {
		env.Setenv(name, value)
	}
	err = errors.Join(
		os.MkdirAll(filepath.Join(home, ".ssh"), 0o700),
		os.WriteFile(filepath.Join(home, ".ssh", "id_ed25519"), w.git.ClientKey, 0o600),
		os.WriteFile(filepath.Join(home, ".ssh", "known_hosts"), []byte(w.git.KnownHosts+"\n"), 0o600),
		os.WriteFile(filepath.Join(home, ".gitconfig"), []byte("[user]\nname = tester\nemail = tester@example.com\n[init]\ndefaultBranch = main\n"), 0o600))
	fill := strings.NewReplacer("$REGISTRY", variables["REGISTRY"], "$GIT", variables["GIT"], "$SSH", variables["SSH"], "$RECIPIENT", variables["RECIPIENT"])
	return errors.Join(err, filepath.WalkDir(env.WorkDir, func(file string, entry fs.DirEntry, err error) error {
		// Expected output is compared with cmpenv, which fills in the variables itself.
		if err != nil || entry.IsDir() || filepath.Ext(file) == ".want" {
			return err
		}
		data, err := os.ReadFile(file)
		return errors.Join(err, os.WriteFile(file, []byte(fill.Replace(string(data))), 0o600))
	}))
}

func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		code = failed.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

func push(ts *testscript.TestScript, _ bool, args []string) {
	send := worldOf(ts).registry.Push
	if args[0] == "-index" {
		send, args = worldOf(ts).registry.PushIndex, args[1:]
	}
	for _, arg := range args[1:] {
		name, content, other := strings.Cut(arg, "=")
		if !other {
			content = name
		}
		digest, err := send(args[0], name, content)
		ts.Check(err)
		ts.Setenv("DIGEST", digest)
	}
}

func untag(ts *testscript.TestScript, _ bool, args []string) {
	for _, name := range args[1:] {
		ts.Check(worldOf(ts).registry.Delete(args[0], name))
	}
}

func (w *world) repo(ts *testscript.TestScript, name string) *testbed.Repo {
	if w.repos[name] == nil {
		repo, err := w.git.CreateRepo(name)
		ts.Check(err)
		w.repos[name] = repo
	}
	return w.repos[name]
}

func tag(ts *testscript.TestScript, _ bool, args []string) {
	w := worldOf(ts)
	repo := w.repo(ts, args[0])
	ts.Setenv("REPO", repo.Dir)
	for _, name := range args[1:] {
		w.commits++
		commit, err := repo.Commit("main", map[string]string{"version": name + " " + strconv.Itoa(w.commits)})
		ts.Check(err)
		ts.Check(repo.AnnotatedTag(name, commit))
		ts.Setenv("COMMIT", commit)
	}
}

func registry(ts *testscript.TestScript, _ bool, args []string) {
	worldOf(ts).down.Store(args[0] == "down")
}

func requests(ts *testscript.TestScript, _ bool, args []string) {
	if got := worldOf(ts).registry.Count(args[1]); strconv.Itoa(got) != args[0] {
		ts.Fatalf("%d of %s, want %s, in %q", got, args[1], args[0], worldOf(ts).registry.Requests())
	}
}

func replace(ts *testscript.TestScript, _ bool, args []string) {
	lines := strings.NewReplacer(`\n`, "\n")
	text, old := ts.ReadFile(args[0]), lines.Replace(args[1])
	if !strings.Contains(text, old) {
		ts.Fatalf("%s does not hold %q", args[0], old)
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.Replace(text, old, lines.Replace(args[2]), 1)), 0o600))
}

// fingerprint holds the time of each file too, to show that it was not even rewritten.
func fingerprint(ts *testscript.TestScript, path string) map[string]string {
	files := map[string]string{}
	ts.Check(filepath.Walk(ts.MkAbs(path), func(file string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().IsRegular() {
			files[file] = info.ModTime().String() + ts.ReadFile(file)
		}
		return err
	}))
	return files
}

func remember(ts *testscript.TestScript, _ bool, args []string) {
	worldOf(ts).files[args[0]] = fingerprint(ts, args[0])
}

func unchanged(ts *testscript.TestScript, negated bool, args []string) {
	before, remembered := worldOf(ts).files[args[0]]
	if same := maps.Equal(before, fingerprint(ts, args[0])); !remembered || same == negated {
		ts.Fatalf("%s: remembered %v, unchanged %v", args[0], remembered, same)
	}
}
