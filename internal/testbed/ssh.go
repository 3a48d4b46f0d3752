package testbed

import (
	"crypto/ed25519"
	"encoding/pem"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/gliderlabs/ssh"
	cryptossh "golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"
)

// NewSSHKey returns a new private key in OpenSSH's format.
func NewSSHKey() ([]byte, error) {
	_, key, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, err
	}
	block, err := cryptossh.MarshalPrivateKey(key, "")
	if err != nil {
		return nil, err
	}
	return pem.EncodeToMemory(block), nil
}

func newSigner() (key []byte, signer cryptossh.Signer, err error) {
	if key, err = NewSSHKey(); err != nil {
		return nil, nil, err
	}
	signer, err = cryptossh.ParsePrivateKey(key)
	return key, signer, err
}

func (g *Git) startSSH() error {
	_, hostSigner, err := newSigner()
	if err != nil {
		return err
	}
	clientKey, clientSigner, err := newSigner()
	if err != nil {
		return err
	}
	listener, err := listen()
	if err != nil {
		return err
	}
	g.SSHHost = listener.Addr().String()
	g.ClientKey = clientKey
	g.KnownHosts = knownhosts.Line([]string{g.SSHHost}, hostSigner.PublicKey()) + "\n"
	g.sshServer = &ssh.Server{
		HostSigners:      []ssh.Signer{hostSigner},
		PublicKeyHandler: func(_ ssh.Context, key ssh.PublicKey) bool { return ssh.KeysEqual(key, clientSigner.PublicKey()) },
		Handler: func(session ssh.Session) {
			if err := g.runSSHCommand(session); err != nil {
				_, _ = fmt.Fprintln(session.Stderr(), err)
				_ = session.Exit(1)
			}
		},
	}
	go func() { _ = g.sshServer.Serve(listener) }() // Serve ends with an error on Close.
	return nil
}

func (g *Git) runSSHCommand(session ssh.Session) error {
	words := session.Command()
	if len(words) != 2 || (words[0] != "git-upload-pack" && words[0] != "git-receive-pack") {
		return fmt.Errorf("only git is served here, not %q", session.RawCommand())
	}
	dir := filepath.Join(g.Root, filepath.Clean("/"+words[1]))
	cmd := exec.CommandContext(session.Context(), "git", strings.TrimPrefix(words[0], "git-"), dir)
	cmd.Env = gitEnv()
	cmd.Stdout, cmd.Stderr = session, session.Stderr()
	// With cmd.Stdin, Run would wait for a client that is itself waiting for our exit.
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	go func() {
		_, _ = io.Copy(stdin, session)
		_ = stdin.Close()
	}()
	return cmd.Run()
}
