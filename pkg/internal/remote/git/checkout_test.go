package git

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/keelson-fn/keelson/internal/testbed"
)

func TestLocalReadsWhatCIMakes(t *testing.T) {
	_, remote := start(t)
	grow(remote, "main", 4)
	must(remote.Git("config", "uploadpack.allowFilter", "true"))
	commits := strings.Fields(must(remote.Git("rev-list", "main")))
	plain := clone(t, remote)
	linked := &testbed.Repo{Dir: plain.Dir + "-linked"}
	must(plain.Git("worktree", "add", "--detach", linked.Dir))
	extended := clone(t, remote, "--depth=2")
	must(extended.Git("config", "core.repositoryFormatVersion", "1"))
	must(extended.Git("config", "extensions.preciousObjects", "true"))
	type kind struct {
		work  *testbed.Repo
		known int
	}
	kinds := map[string]kind{
		"plain": {plain, 4}, "linked": {linked, 4}, "extended": {extended, 3},
		"shallow":  {clone(t, remote, "--depth=1"), 2},
		"partial":  {clone(t, remote, "--depth=1", "--filter=blob:none"), 2},
		"borrowed": {clone(t, remote, "--reference", remote.Dir), 4},
	}
	later := must(remote.Commit("elsewhere", contents{"a": "a"}))
	for name, k := range kinds {
		folder := filepath.Join(k.work.Dir, "a/b")
		must(0, os.MkdirAll(folder, 0o755))
		c := must(FindCheckout(folder))
		if c.Root != k.work.Dir || c.Head != commits[0] || c.Time.Unix() != 1003 || c.Origin != "file://"+remote.Dir {
			t.Errorf("%s: got %+v", name, c)
		}
		for i, commit := range commits {
			if c.Reaches(c.Head, commit) != (i < k.known) || c.Reaches(commit, c.Head) != (i == 0) {
				t.Errorf("%s: wrong about HEAD~%d", name, i)
			}
		}
		objects := must(k.work.Git("count-objects", "-v"))
		if c.Reaches(later, c.Head) || c.Reaches("--all", c.Head) || c.Reaches("", "") || must(k.work.Git("count-objects", "-v")) != objects {
			t.Errorf("%s: it reaches, or fetched, what it does not have", name)
		}
	}
}

func TestLocalWithoutCommitsAndItsOrigin(t *testing.T) {
	work := &testbed.Repo{Dir: must(filepath.EvalSymlinks(t.TempDir()))}
	if c := must(FindCheckout(work.Dir)); c != nil {
		t.Fatalf("got %+v outside git", c)
	}
	must(work.Git("init"))
	want := func(origin string) {
		t.Helper()
		c := must(FindCheckout(work.Dir))
		byProgram := originOf(must(c.readWithProgram()), c.Root)
		if c.Head != "" || c.Origin != origin || byProgram != origin {
			t.Errorf("got %+v and %q, want the origin %q", c, byProgram, origin)
		}
	}
	want("")
	must(work.Git("remote", "add", "only", "../out.git"))
	want(filepath.Join(filepath.Dir(work.Dir), "out.git"))
	must(work.Git("remote", "add", "second", "x"))
	want("")
	for url, origin := range (contents{
		"https://ci:s3@cret@host.test/a@b": "https://host.test/a@b",
		"https://s3cret@host.test/a":       "https://host.test/a",
		"ssh://git:s3cret@host.test:22/a":  "ssh://git@host.test:22/a",
		"https://host.test/a?token=s3cret": "https://host.test/a",
		"git@host.test:a/b":                "git@host.test:a/b",
	}) {
		must(work.Git("config", "remote.origin.url", url))
		want(origin)
	}
}
