package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/keelson-fn/keelson/internal/testbed"
)

func TestBranchSeesEachMove(t *testing.T) {
	overEachTransport(t, func(t *testing.T, remote *testbed.Repo, url string) {
		ctx, repo := t.Context(), Open(url)
		if must(repo.Branch(ctx, "")) != nil || must(repo.Head(ctx, "main")) != "" {
			t.Fatal("an empty remote has a branch")
		}
		grow(remote, "main", 5)
		first := must(repo.Branch(ctx, ""))
		if first.Branch != "main" || first.Time.Unix() != 1004 || len(repo.store.commits) != 1 || must(repo.Branch(ctx, "other")) != nil {
			t.Errorf("got %+v and %d commits", first, len(repo.store.commits))
		}
		moved := must(remote.Commit("main", contents{"a/b": "b"}))
		second := must(repo.Branch(ctx, "main"))
		if second.Hash != moved || must(repo.Head(ctx, "")) != moved {
			t.Errorf("got %s, want %s", second.Hash, moved)
		}
		wantFiles(t, first.FS(), contents{"main": "5"})
		wantFiles(t, second.FS(), contents{"main": "5", "a/b": "b"})

		_, err := Open(url+"-missing").Branch(ctx, "")
		wantError(t, err, "not found")
		ended, cancel := context.WithCancel(ctx)
		cancel()
		if _, err := repo.Branch(ended, ""); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v after the context ended", err)
		}
	})
}

func TestDefaultBranch(t *testing.T) {
	_, remote := start(t)
	want := func(url, branch string) {
		t.Helper()
		if got := must(Open(url).Branch(t.Context(), "")).Branch; got != branch {
			t.Errorf("got %q, want %q", got, branch)
		}
	}
	must(remote.Git("symbolic-ref", "HEAD", "refs/heads/unborn"))
	grow(remote, "one", 1)
	want(remote.HTTPURL, "one")
	grow(remote, "two", 2)
	_, err := Open(remote.HTTPURL).Branch(t.Context(), "")
	wantError(t, err, "name one")
	grow(remote, "main", 1)
	want(remote.HTTPURL, "main")
	must(remote.Git("symbolic-ref", "HEAD", "refs/heads/two"))
	want(remote.HTTPURL, "two")

	work := clone(t, remote)
	want(work.Dir, "two")
	must(work.Git("checkout", "--detach", "HEAD~"))
	want(work.Dir, "")
}

func TestCheck(t *testing.T) {
	for _, branch := range []string{"a..b", "a b", "-x", "x.lock", "HEAD", "refs/heads/x", "x/"} {
		wantError(t, CheckURLAndBranch("repo", branch), branch)
	}
	for _, url := range []string{"", "ftp://host.test/x", "https://me:s3cret@host.test/x", "https://ghp_s3cret@host.test/x"} {
		if err := CheckURLAndBranch(url, ""); err == nil || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%q: got %v", url, err)
		}
	}
	must(0, errors.Join(CheckURLAndBranch("git@host.test:x", ""), CheckURLAndBranch("../x", "deploy/prod")))
}

func TestFilesReadAsInACheckout(t *testing.T) {
	_, remote := start(t)
	lines := []string{file("100644", "d/a", "a"), file("100755", "d/e/run", "run"), file("100644", "d.x", ""), "M 160000 " + strings.Repeat("1", 40) + " d/module\n"}
	links := contents{"d/near": "a", "d/e/up": "../a", "deep": "d/e/", "back": "deep/../a", "out": "../work/d/a", "abs": "/d/a", "loop": "loop", "broken": "none", "odd": "d/a/../a"}
	for name, target := range links {
		lines = append(lines, file("120000", name, target))
	}
	fastImport(remote, commitOn("main", 1, lines...))
	fsys := must(Open(remote.Dir).Branch(t.Context(), "")).FS()
	if err := fstest.TestFS(must(fs.Sub(fsys, "d")), "a", "near", "e/run", "e/up"); err != nil {
		t.Error(err)
	}
	root := must(os.OpenRoot(clone(t, remote).Dir))
	defer root.Close()
	for name := range strings.FieldsSeq("d d/a d/a/x d/near deep deep/up back out abs loop broken odd none ../x") {
		got, err := fs.ReadFile(fsys, name)
		want, wantErr := fs.ReadFile(root.FS(), name)
		if string(got) != string(want) || (err == nil) != (wantErr == nil) || errors.Is(err, fs.ErrNotExist) != errors.Is(wantErr, fs.ErrNotExist) {
			t.Errorf("%s: got %q, %v; want %q, %v", name, got, err, want, wantErr)
		}
	}
	if got := fmt.Sprint(must(fs.ReadDir(fsys, "d"))); got != "[- a d e/ L near]" {
		t.Errorf("got the entries %s", got)
	}
}

func TestManyFiles(t *testing.T) {
	_, remote := start(t)
	content := contents{}
	for i := range 20000 {
		content[fmt.Sprintf("%d/%d.yaml", i%7, i)] = fmt.Sprint(i)
	}
	must(drafted(Open(remote.HTTPURL), nil, content).Push(t.Context(), "main", "All", author))
	repo := Open(remote.HTTPURL)
	head := must(repo.Branch(t.Context(), "main"))
	var readers sync.WaitGroup
	for range 2 {
		readers.Go(func() { wantFiles(t, head.FS(), content) })
	}
	readers.Wait()
	must(drafted(repo, head, contents{"0/0.yaml": "new"}).Push(t.Context(), "main", "One", author))
	if got := must(remote.Git("count-objects")); !strings.HasPrefix(got, "4 objects") {
		t.Errorf("one file took %s, want a blob, two trees and a commit", got)
	}
}

func TestLogDeepensAsItGoes(t *testing.T) {
	overEachTransport(t, func(t *testing.T, remote *testbed.Repo, url string) {
		grow(remote, "main", 600)
		want := strings.Fields(must(remote.Git("rev-list", "main")))
		repo := Open(url)
		head := must(repo.Branch(t.Context(), "main"))
		must(remote.Commit("main", contents{"moved": "meanwhile"}))
		var got []string
		for commit, err := range head.Log(t.Context()) {
			got = append(got, must(commit, err).Hash)
			if fetched, ok := map[int]int{1: 1, 2: 50, 100: 500}[len(got)]; ok && len(repo.store.commits) != fetched {
				t.Errorf("%d commits were fetched to yield %d", len(repo.store.commits), len(got))
			}
			wantFiles(t, commit.FS(), contents{"main": fmt.Sprint(601 - len(got))})
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %d commits, want the %d of rev-list in order", len(got), len(want))
		}
	})
}

func TestLogPutsALongSideBranchBeforeItsFork(t *testing.T) {
	_, remote := start(t)
	fork := must(remote.Commit("main", contents{"a": "a"})) // Its clock is far ahead.
	must(remote.Git("branch", "side", "main"))
	grow(remote, "side", 70)
	fastImport(remote, commitOn("main", 1, "from "+fork+"\n", "merge refs/heads/side^0\n"))
	var got []string
	for commit, err := range must(Open(remote.HTTPURL).Branch(t.Context(), "main")).Log(t.Context()) {
		got = append(got, must(commit, err).Hash)
	}
	if len(got) != 72 || got[71] != fork {
		t.Errorf("the fork is number %d of %d", slices.Index(got, fork)+1, len(got))
	}
}

func TestLogSaysWhyItCannotGoOn(t *testing.T) {
	_, remote := start(t)
	grow(remote, "main", 5)
	grow(remote, "other", 1)
	want := func(head *Commit, commits int, reason error) {
		t.Helper()
		var errs []error
		for _, err := range head.Log(t.Context()) {
			errs = append(errs, err)
		}
		if len(errs) != commits+1 || !errors.Is(errs[commits], reason) {
			t.Errorf("got %v, want %d commits and %v", errs, commits, reason)
		}
	}
	want(must(Open(clone(t, remote, "--depth=3").Dir).Branch(t.Context(), "")), 3, ErrShallow)
	head := must(Open(remote.HTTPURL).Branch(t.Context(), "main"))
	must(remote.Git("update-ref", "refs/heads/main", "other"))
	want(head, 1, ErrMoved)
}

func clone(t *testing.T, remote *testbed.Repo, options ...string) *testbed.Repo {
	dir := filepath.Join(must(filepath.EvalSymlinks(t.TempDir())), "work")
	must(remote.Git(slices.Concat([]string{"clone"}, options, []string{"file://" + remote.Dir, dir})...))
	return &testbed.Repo{Dir: dir}
}

func TestBranchWithLogNeedsNoSecondFetch(t *testing.T) {
	server, remote := start(t)
	grow(remote, "main", 2*firstDepth)
	head := must(Open(remote.HTTPURL).BranchWithLog(t.Context(), "main"))
	requests, seen := len(server.Requests()), 0
	for _, err := range head.Log(t.Context()) {
		must(0, err)
		if seen++; seen == firstDepth && len(server.Requests()) != requests {
			t.Errorf("the first %d commits took further requests: %q", seen, server.Requests()[requests:])
		}
	}
	if seen != 2*firstDepth {
		t.Errorf("the log has %d commits, want %d", seen, 2*firstDepth)
	}
}
