package git

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/keelson-fn/keelson/internal/testbed"
)

func TestPushCreatesUpdatesAndNeverForces(t *testing.T) {
	overEachTransport(t, func(t *testing.T, remote *testbed.Repo, url string) {
		ctx, repo := t.Context(), Open(url)
		first := must(drafted(repo, nil, contents{"a/b": "1", "a.b": "2", "a-b": "3"}).Push(ctx, "main", "First", author))
		second := must(drafted(repo, first, contents{"a/b": "4"}).Push(ctx, "main", "Second\n\nKey: value", author))
		if got := must(remote.Git("log", "-1", "--format=%H %P %cn %ae %(trailers)")); got != second.Hash+" "+first.Hash+" Keelson keelson@keelson.test Key: value" {
			t.Errorf("got the commit %s", got)
		}
		wantMoved := func(head *Commit, branch string) {
			t.Helper()
			if _, err := drafted(repo, head, contents{"late": ""}).Push(ctx, branch, "Late", author); !errors.Is(err, ErrMoved) {
				t.Errorf("got %v, want ErrMoved", err)
			}
		}
		wantMoved(first, "main")
		wantMoved(nil, "main")
		wantMoved(second, "deleted")
		must(remote.Git("update-ref", "refs/heads/main", first.Hash))
		wantMoved(second, "main")

		repo = Open(url)
		draft := repo.Draft(must(repo.Branch(ctx, "main")))
		for _, path := range []string{"a/b", "a.b", "a-b"} {
			draft.Remove(path)
		}
		must(draft.Push(ctx, "main", "Empty", author))
		wantFiles(t, must(Open(url).Branch(ctx, "main")).FS(), contents{})
	})
}

func TestRacingPushesAllLand(t *testing.T) {
	overEachTransport(t, func(t *testing.T, remote *testbed.Repo, url string) {
		want := contents{}
		var racers sync.WaitGroup
		for i := range 8 {
			name := fmt.Sprintf("shard/%d", i)
			want[name] = name
			racers.Go(func() {
				repo, err := Open(url), ErrMoved
				for errors.Is(err, ErrMoved) {
					var head *Commit
					if head, err = repo.Branch(t.Context(), "main"); err == nil {
						_, err = drafted(repo, head, contents{name: name}).Push(t.Context(), "main", name, author)
					}
				}
				if err != nil {
					t.Error(err)
				}
			})
		}
		racers.Wait()
		wantFiles(t, must(Open(url).Branch(t.Context(), "main")).FS(), want)
		if got := must(remote.Git("rev-list", "--count", "main")); got != "8" {
			t.Errorf("got %s commits", got)
		}
	})
}

// onPush hands the nth push over HTTP to handle.
func onPush(server *testbed.Git, nth int64, handle func(http.ResponseWriter, *http.Request, http.Handler)) {
	var pushes atomic.Int64
	server.Wrap(func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if strings.HasSuffix(r.URL.Path, "/git-receive-pack") && pushes.Add(1) == nth {
				handle(w, r, next)
			} else {
				next.ServeHTTP(w, r)
			}
		})
	})
}

func TestALostReplyIsNotALostPush(t *testing.T) {
	for _, later := range []int{0, 1, 70} {
		server, remote := start(t)
		grow(remote, "main", 3)
		onPush(server, 1, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			next.ServeHTTP(httptest.NewRecorder(), r)
			grow(remote, "main", later)
			w.WriteHeader(http.StatusBadGateway)
		})
		repo := Open(remote.HTTPURL)
		pushed := must(drafted(repo, must(repo.Branch(t.Context(), "")), contents{"a": "a"}).Push(t.Context(), "", "Mine", author))
		if got := must(remote.Git("rev-parse", fmt.Sprint("main~", later))); got != pushed.Hash {
			t.Errorf("got %s, want %s", got, pushed.Hash)
		}
	}
}

func TestAHeldLockIsWaitedFor(t *testing.T) {
	server, remote := start(t)
	lock := filepath.Join(remote.Dir, "refs/heads/main.lock")
	must(0, os.WriteFile(lock, nil, 0o644))
	onPush(server, 3, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		must(0, os.Remove(lock))
		next.ServeHTTP(w, r)
	})
	if pushed := must(drafted(Open(remote.HTTPURL), nil, contents{"a": "a"}).Push(t.Context(), "main", "Mine", author)); pushed.Hash != must(remote.Git("rev-parse", "main")) {
		t.Error("the push did not land")
	}
}

func TestARefusalHasTheServersReason(t *testing.T) {
	overEachTransport(t, func(t *testing.T, remote *testbed.Repo, url string) {
		must(0, os.MkdirAll(filepath.Join(remote.Dir, "hooks"), 0o755))
		must(0, os.WriteFile(filepath.Join(remote.Dir, "hooks/pre-receive"), []byte("#!/bin/sh\necho run >>runs\necho non-fast-forward, ask ops >&2\nexit 1\n"), 0o755))
		_, err := drafted(Open(url), nil, contents{"a": "a"}).Push(t.Context(), "main", "Mine", author)
		wantError(t, err, "hook declined", "ask ops")
		if runs := string(must(os.ReadFile(filepath.Join(remote.Dir, "runs")))); errors.Is(err, ErrMoved) || runs != "run\n" {
			t.Errorf("got %v after %q", err, runs)
		}
	})
	_, remote := start(t)
	grow(remote, "main", 1)
	repo := Open(clone(t, remote).Dir)
	_, err := drafted(repo, must(repo.Branch(t.Context(), "")), contents{"a": "a"}).Push(t.Context(), "main", "Mine", author)
	wantError(t, err, "checked out")
}

func TestEdits(t *testing.T) {
	_, remote := start(t)
	fastImport(remote, commitOn("main", 1, file("100755", "run", "1"), file("100644", "file", "f"), file("100644", "d/e/f", "f"), file("100644", "gone/x/y", "y"),
		file("120000", "link", "d"), file("120000", "alias", "file"), "M 160000 "+strings.Repeat("1", 40)+" module\n"))
	repo := Open(remote.Dir)
	head := must(repo.Branch(t.Context(), ""))

	for path, reason := range (contents{"link/x": "is a link", "file/x": "is a file", "d": "is a folder", "module/x": "is a submodule",
		"../x": "relative", "/x": "relative", "": "relative", "a/.GIT/x": "relative", ".git": "relative", "git~1/x": "relative", ".g\u200cit/x": "relative"}) {
		written, removed := drafted(repo, head, contents{path: "x"}), repo.Draft(head)
		removed.Remove(path)
		for _, draft := range []*Draft{written, removed} {
			_, readErr := fs.ReadFile(draft.FS(), "file")
			wantError(t, readErr, reason)
			if !draft.Changed() {
				t.Errorf("%q would go unreported", path)
			}
			_, err := draft.Push(t.Context(), "main", "Bad", author)
			wantError(t, err, reason)
		}
	}

	draft := drafted(repo, head, contents{"run": "1"})
	draft.Remove("no/such/file")
	if draft.Changed() || repo.Draft(nil).Changed() {
		t.Error("a draft without a difference has changed")
	}
	_, err := draft.Push(t.Context(), "main", "Bad", Author{Name: "a <b>"})
	wantError(t, err, "author")

	want := contents{"run": "2", "d": "was a folder", "file/x": "was a file", "alias": "was a link", ".gitignore": ""}
	draft = drafted(repo, head, want)
	for _, path := range []string{"d/e/f", "file", "gone/x/y"} {
		draft.Remove(path)
	}
	wantFiles(t, draft.FS(), want)
	must(draft.Push(t.Context(), "main", "Edit", author))
	got := strings.Join(strings.Fields(must(remote.Git("ls-tree", "--format=%(path):%(objectmode)", "main"))), " ")
	if got != ".gitignore:100644 alias:100644 d:100644 file:040000 link:120000 module:160000 run:100755" {
		t.Errorf("got the tree %s", got)
	}
}

func TestMerge(t *testing.T) {
	overEachTransport(t, func(t *testing.T, remote *testbed.Repo, url string) {
		ctx := t.Context()
		merge := func(branch string) *Draft {
			repo := Open(url)
			return must(repo.Merge(ctx, must(repo.Branch(ctx, branch)), must(repo.Branch(ctx, "main"))))
		}
		push := func(draft *Draft, branch string, parents ...string) {
			t.Helper()
			want := strings.Fields(must(remote.Git(append([]string{"rev-parse"}, parents...)...)))
			must(draft.Push(ctx, branch, "Update", author))
			if got := must(remote.Git("log", "-1", "--format=%P", branch, "--")); got != strings.Join(want, " ") {
				t.Errorf("got the parents %s, want %v", got, parents)
			}
		}
		grow(remote, "main", 60)
		must(remote.Commit("main", contents{"d/head": "0", "d/base": "0", "d/both": "0", "d/dropped": "0", "old/x": "0"}))

		draft := merge("pr")
		if draft.Changed() {
			t.Error("a new branch differs from its base")
		}
		for _, path := range []string{"d/head", "d/both", "old/x", "old/new"} {
			draft.Write(path, []byte("head"))
		}
		draft.Remove("d/dropped")
		push(draft, "pr", "main")
		push(merge("pr"), "pr", "pr")

		fastImport(remote, commitOn("main", 1, "from refs/heads/main^0\n", file("100644", "d/base", "base"), file("100644", "d/both", "base"), "D old\n"))
		grow(remote, "main", 70)
		push(merge("pr"), "pr", "pr", "main")
		wantFiles(t, must(Open(url).Branch(ctx, "pr")).FS(), contents{"main": "70", "d/head": "head", "d/base": "base", "d/both": "base", "old/new": "head"})
		if merge("pr").Changed() {
			t.Error("a second merge changes something")
		}

		must(remote.Commit("unrelated", contents{"d/base": "mine", "own": "mine"}))
		draft = merge("unrelated")
		wantFiles(t, draft.FS(), contents{"main": "70", "d/head": "0", "d/base": "base", "d/both": "base", "d/dropped": "0", "own": "mine"})
		push(draft, "unrelated", "unrelated", "main")
	})
}
