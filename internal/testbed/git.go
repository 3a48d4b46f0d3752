package testbed

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/cgi"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/gliderlabs/ssh"
)

// Git serves the bare repositories under Root over HTTP and SSH, through the real git.
// Pushes are allowed. Wrap, Requests and Count concern HTTP only; Wrap(BasicAuth(…)) asks for a password.
type Git struct {
	*httpServer
	// Root is the folder of the repositories.
	Root string
	// Host and SSHHost are the servers' 127.0.0.1:port.
	Host, SSHHost string
	// ClientKey is the one private key that the SSH server accepts, in OpenSSH's format.
	ClientKey []byte
	// KnownHosts is the SSH server's line for a known_hosts file.
	KnownHosts string

	sshServer *ssh.Server
}

// StartGit serves the repositories that are, or will be, under root. Close stops it.
func StartGit(root string) (*Git, error) {
	root, err := filepath.Abs(root)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(root, 0o755); err != nil {
		return nil, err
	}
	program, err := exec.LookPath("git")
	if err != nil {
		return nil, err
	}
	server, err := startHTTP(unchunked(&cgi.Handler{
		Path: program,
		Args: []string{"-c", "http.receivepack=true", "http-backend"},
		Dir:  root,
		Env:  append(gitEnv(), "GIT_PROJECT_ROOT="+root, "GIT_HTTP_EXPORT_ALL=1"),

		Logger: quietLog(),
		Stderr: io.Discard,
	}))
	if err != nil {
		return nil, err
	}
	g := &Git{httpServer: server, Root: root, Host: server.addr}
	if err := g.startSSH(); err != nil {
		server.Close()
		return nil, fmt.Errorf("start the SSH server: %w", err)
	}
	return g, nil
}

// Close stops both servers.
func (g *Git) Close() {
	g.httpServer.Close()
	_ = g.sshServer.Close()
}

// unchunked reads a chunked request whole, because CGI needs to know its length. Git sends a large push in chunks.
func unchunked(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if len(r.TransferEncoding) > 0 {
			body, err := io.ReadAll(r.Body)
			if err != nil {
				http.Error(w, err.Error(), http.StatusBadRequest)
				return
			}
			r.Body = io.NopCloser(bytes.NewReader(body))
			r.ContentLength = int64(len(body))
			r.TransferEncoding = nil
		}
		next.ServeHTTP(w, r)
	})
}

// gitEnv is the whole environment of every git that we run: no user or system
// config, and a fixed identity and date, so that commit ids are the same everywhere.
func gitEnv() []string {
	env := []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull}
	for _, role := range []string{"GIT_AUTHOR", "GIT_COMMITTER"} {
		env = append(env, role+"_NAME=Keelson testbed", role+"_EMAIL=testbed@keelson.test", role+"_DATE=2026-01-01T00:00:00Z")
	}
	return env
}
