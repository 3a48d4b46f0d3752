package git

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/keelson-fn/keelson/internal/testbed"
)

type contents = map[string]string

var author = Author{Name: "Keelson", Email: "keelson@keelson.test"}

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

// start gives a server with an empty repository, which must be sound when the test ends.
func start(t *testing.T) (*testbed.Git, *testbed.Repo) {
	t.Helper()
	home := t.TempDir()
	server := must(testbed.StartGit(t.TempDir()))
	t.Cleanup(server.Close)
	for variable, content := range map[string][]byte{"KEELSON_SSH_KEY": server.ClientKey, "SSH_KNOWN_HOSTS": []byte(server.KnownHosts)} {
		t.Setenv(variable, filepath.Join(home, variable))
		must(0, os.WriteFile(filepath.Join(home, variable), content, 0o600))
	}
	t.Setenv("HOME", home)
	t.Setenv("SSH_AUTH_SOCK", "")
	remote := must(server.CreateRepo("acme/shop"))
	t.Cleanup(func() {
		if _, err := remote.Git("fsck", "--strict"); err != nil {
			t.Error(err)
		}
	})
	return server, remote
}

func overEachTransport(t *testing.T, test func(t *testing.T, remote *testbed.Repo, url string)) {
	for _, name := range []string{"http", "ssh", "disk"} {
		t.Run(name, func(t *testing.T) {
			_, remote := start(t)
			test(t, remote, map[string]string{"http": remote.HTTPURL, "ssh": remote.SSHURL, "disk": remote.Dir}[name])
		})
	}
}

func fastImport(remote *testbed.Repo, stream string) {
	cmd := exec.Command("git", "fast-import", "--quiet", "--force")
	cmd.Dir, cmd.Stdin = remote.Dir, strings.NewReader(stream)
	if out, err := cmd.CombinedOutput(); err != nil {
		panic(string(out))
	}
}

// commitOn is a commit for fastImport. Without a "from" line it follows the branch's last one in the stream.
func commitOn(branch string, time int, lines ...string) string {
	return fmt.Sprintf("commit refs/heads/%s\ncommitter T <t@keelson.test> %d +0000\ndata 1\n.\n%s\n", branch, time, strings.Join(lines, ""))
}

func file(mode, path, content string) string {
	return fmt.Sprintf("M %s inline %s\ndata %d\n%s\n", mode, path, len(content), content)
}

// grow adds n commits to a branch, each of which changes the file named after it.
func grow(remote *testbed.Repo, branch string, n int) {
	var stream strings.Builder
	if head, err := remote.Git("rev-parse", "--verify", "refs/heads/"+branch); err == nil {
		fmt.Fprintf(&stream, "reset refs/heads/%s\nfrom %s\n", branch, head)
	}
	for i := range n {
		stream.WriteString(commitOn(branch, 1000+i, file("100644", branch, fmt.Sprint(i+1))))
	}
	fastImport(remote, stream.String())
}

func wantFiles(t *testing.T, fsys fs.FS, want contents) {
	t.Helper()
	got := contents{}
	must(0, fs.WalkDir(fsys, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			got[path] = string(must(fs.ReadFile(fsys, path)))
		}
		return err
	}))
	if !maps.Equal(got, want) {
		t.Errorf("got the files %v, want %v", got, want)
	}
}

func drafted(repo *Repo, head *Commit, content contents) *Draft {
	draft := repo.Draft(head)
	for path, text := range content {
		draft.Write(path, []byte(text))
	}
	return draft
}
