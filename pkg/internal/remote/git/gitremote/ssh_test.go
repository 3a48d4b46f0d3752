package gitremote

import (
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"github.com/keelson-fn/keelson/internal/testbed"
)

// serve hands each connection to handle until the test ends, and returns the address.
func serve(t *testing.T, network, address string, handle func(net.Conn)) string {
	listener := must(net.Listen(network, address))
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				handle(conn)
				_ = conn.Close()
			}()
		}
	}()
	return listener.Addr().String()
}

func startAgent(t *testing.T, key []byte) {
	keyring := agent.NewKeyring()
	must(0, keyring.Add(agent.AddedKey{PrivateKey: must(ssh.ParseRawPrivateKey(key))}))
	t.Chdir(t.TempDir()) // A socket's path must be short.
	t.Setenv("SSH_AUTH_SOCK", serve(t, "unix", "agent", func(conn net.Conn) { _ = agent.ServeAgent(keyring, conn) }))
}

func TestAgentAndKeyFilesAreOfferedTogether(t *testing.T) {
	server, repo := start(t)
	wantError(t, list(t, repo.SSHURL), "none was found", "KEELSON_SSH_KEY")

	startAgent(t, must(testbed.NewSSHKey()))
	writeHome(".ssh/id_ed25519", "damaged")
	wantError(t, list(t, repo.SSHURL), "offered a key from ssh-agent", "id_ed25519 is not a private key")

	writeHome(".ssh/id_rsa", server.ClientKey)
	wantError(t, list(t, repo.SSHURL))

	t.Setenv("SSH_AUTH_SOCK", inHome("gone"))
	wantError(t, list(t, repo.SSHURL))

	startAgent(t, server.ClientKey)
	writeHome(".ssh/id_rsa", must(testbed.NewSSHKey()))
	wantError(t, list(t, repo.SSHURL))
}

func TestNamedKey(t *testing.T) {
	server, repo := start(t)
	t.Setenv("KEELSON_SSH_KEY", "-----BEGIN PRIVATE KEY----- s3cret")
	wantError(t, list(t, repo.SSHURL), "must name a file")

	t.Setenv("KEELSON_SSH_KEY", "~/deploy")
	wantError(t, list(t, repo.SSHURL), "KEELSON_SSH_KEY", "no such file")

	locked := must(ssh.MarshalPrivateKeyWithPassphrase(must(ssh.ParseRawPrivateKey(server.ClientKey)), "", []byte("s3cret")))
	writeHome("deploy", pem.EncodeToMemory(locked))
	wantError(t, list(t, repo.SSHURL), "KEELSON_SSH_PASSPHRASE")

	t.Setenv("KEELSON_SSH_PASSPHRASE", "s3cret")
	wantError(t, list(t, repo.SSHURL))
}

func TestSSHConfig(t *testing.T) {
	server, repo := start(t)
	writeHome("work key", server.ClientKey)
	_, port, _ := strings.Cut(server.SSHHost, ":")
	writeHome(".ssh/config", fmt.Sprintf("Host localhost\n HostName 127.0.0.1\n Port %s\n IdentityFile \"~/work key\"\n", port))
	wantError(t, list(t, "git@localhost:acme/shop.git"))

	writeHome(".ssh/config", "Match exec true\n")
	wantError(t, list(t, repo.SSHURL), "accepted no SSH key", "config was not used")
}

func TestHostKeyIsChecked(t *testing.T) {
	server, repo := start(t)
	writeHome(".ssh/id_ed25519", server.ClientKey)
	must(0, os.Remove(inHome(".ssh/known_hosts")))
	wantError(t, list(t, repo.SSHURL), "is not in known_hosts", "ssh-keyscan")

	other := must(ssh.ParsePrivateKey(must(testbed.NewSSHKey()))).PublicKey()
	writeHome(".ssh/known_hosts", strings.Fields(server.KnownHosts)[0]+" "+string(ssh.MarshalAuthorizedKey(other)))
	wantError(t, list(t, repo.SSHURL), "differs from the one in known_hosts")

	t.Setenv("SSH_KNOWN_HOSTS", writeHome("hosts", server.KnownHosts))
	wantError(t, list(t, repo.SSHURL))
}

func TestSilentSSHServer(t *testing.T) {
	start(t)
	policy := quickPolicy()
	policy.Connect, policy.Reply = 50*time.Millisecond, 100*time.Millisecond
	for _, greeting := range []string{"", "SSH-2.0-silent\r\n"} {
		hungUp := make(chan struct{}, 2)
		address := serve(t, "tcp", "127.0.0.1:0", func(conn net.Conn) {
			_, _ = io.WriteString(conn, greeting)
			_, _ = io.Copy(io.Discard, conn)
			hungUp <- struct{}{}
		})
		_, err := newClient(policy, nil).Refs(t.Context(), "ssh://git@"+address+"/shop")
		wantError(t, err, "did not answer in time", "tried 2 times")
		<-hungUp
	}
}

func TestDroppedSSHConnectionIsRetried(t *testing.T) {
	start(t)
	address := serve(t, "tcp", "127.0.0.1:0", func(net.Conn) {})
	wantError(t, list(t, "ssh://git@"+address+"/shop"), "tried 5 times")
}
