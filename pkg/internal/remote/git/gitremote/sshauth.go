package gitremote

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
)

var defaultKeyFiles = []string{".ssh/id_ed25519", ".ssh/id_ecdsa", ".ssh/id_rsa"}

// sshAuth is go-git's ssh.AuthMethod for one connection.
type sshAuth struct {
	host sshHost
	keys []ssh.Signer
	// notes records which keys were offered and which sources were skipped, for the error if the server accepts none.
	notes []string
	agent net.Conn
}

// newSSHAuth gathers the keys to offer. Keys that the user has named come first, since a server allows few tries.
func (c *Client) newSSHAuth(ctx context.Context, host sshHost) (*sshAuth, error) {
	auth := &sshAuth{host: host}
	addFile := func(path string) error {
		key, err := c.keyFiles.Do(ctx, path, func() (ssh.Signer, error) { return readKey(path) })
		if err == nil {
			auth.add(path, key)
		} else if !errors.Is(err, fs.ErrNotExist) {
			auth.notes = append(auth.notes, "skipped "+err.Error())
		}
		return err
	}
	if c.keyFile != "" {
		if err := addFile(expandHome(c.keyFile)); err != nil {
			return nil, err
		}
	}
	if path := os.Getenv("KEELSON_SSH_KEY"); path != "" {
		if isKeyText(path) {
			return nil, errors.New("KEELSON_SSH_KEY must name a file, not hold the key")
		}
		if err := addFile(expandHome(path)); err != nil {
			return nil, fmt.Errorf("KEELSON_SSH_KEY: %w", err)
		}
	}
	// A failure of the remaining sources is not fatal, since the server may accept a key from another.
	for _, path := range host.identityFiles {
		_ = addFile(path)
	}
	if err := auth.addAgent(c.policy.Connect, c.policy.Reply); err != nil {
		auth.notes = append(auth.notes, "skipped ssh-agent: "+err.Error())
	}
	for _, path := range defaultKeyFiles {
		_ = addFile(inHome(path))
	}
	return auth, nil
}

func (a *sshAuth) add(source string, keys ...ssh.Signer) {
	for _, key := range keys {
		same := func(other ssh.Signer) bool {
			return bytes.Equal(other.PublicKey().Marshal(), key.PublicKey().Marshal())
		}
		if !slices.ContainsFunc(a.keys, same) {
			a.keys = append(a.keys, key)
			a.notes = append(a.notes, "offered a key from "+source)
		}
	}
}

// addAgent gives the agent longer to sign than to list, since signing may wait for a person's touch.
func (a *sshAuth) addAgent(listTimeout, signTimeout time.Duration) (err error) {
	socket := os.Getenv("SSH_AUTH_SOCK")
	if socket == "" {
		return nil
	}
	if a.agent, err = net.DialTimeout("unix", socket, listTimeout); err != nil {
		return err
	}
	if err := a.agent.SetDeadline(time.Now().Add(listTimeout)); err != nil {
		return err
	}
	keys, err := agent.NewClient(a.agent).Signers()
	if err != nil {
		return err
	}
	a.add("ssh-agent", keys...)
	return a.agent.SetDeadline(time.Now().Add(signTimeout))
}

// CheckKeyFile says why a file cannot serve as an SSH key.
func CheckKeyFile(path string) error {
	if isKeyText(path) {
		return errors.New("this must name a file, not hold the key")
	}
	_, err := readKey(expandHome(path))
	return err
}

// isKeyText reports whether a key was given in place of its file's name. An error about that file would print the key.
func isKeyText(path string) bool {
	return strings.Contains(path, "PRIVATE KEY") || strings.Contains(path, "\n")
}

func readKey(path string) (ssh.Signer, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	key, err := ssh.ParsePrivateKey(text)
	if _, locked := errors.AsType[*ssh.PassphraseMissingError](err); locked {
		if key, err = ssh.ParsePrivateKeyWithPassphrase(text, []byte(os.Getenv("KEELSON_SSH_PASSPHRASE"))); err != nil {
			return nil, fmt.Errorf("%s has a passphrase: give the right one in KEELSON_SSH_PASSPHRASE", path)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s is not a private key: %w", path, err)
	}
	return key, nil
}

func (a *sshAuth) refusedError() error {
	return fmt.Errorf("%s accepted no SSH key for user %s (%s); load one that it knows into ssh-agent, or name its file in KEELSON_SSH_KEY",
		a.host.address, a.host.user, cmp.Or(strings.Join(a.notes, ", "), "none was found"))
}

func (a *sshAuth) close() {
	if a.agent != nil {
		_ = a.agent.Close()
	}
}

func (a *sshAuth) Name() string   { return "ssh-keys" }
func (a *sshAuth) String() string { return a.Name() }

func (a *sshAuth) ClientConfig() (*ssh.ClientConfig, error) {
	// All keys go in one method, because x/crypto tries each kind of method only once.
	config := &ssh.ClientConfig{User: a.host.user, Auth: []ssh.AuthMethod{ssh.PublicKeys(a.keys...)}}
	if err := checkHostKey(config, a.host.address); err != nil {
		return nil, err
	}
	return config, nil
}
