package gitremote

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skeema/knownhosts"
	"golang.org/x/crypto/ssh"
)

// checkHostKey makes config accept only a key that known_hosts lists for address.
func checkHostKey(config *ssh.ClientConfig, address string) error {
	files := filepath.SplitList(os.Getenv("SSH_KNOWN_HOSTS"))
	if len(files) == 0 {
		files = []string{inHome(".ssh/known_hosts"), "/etc/ssh/ssh_known_hosts"}
	}
	searched := strings.TrimSpace(strings.Join(files, " "))
	known, err := knownhosts.NewDB(slices.DeleteFunc(files, func(file string) bool {
		_, err := os.Stat(file)
		return err != nil
	})...)
	if err != nil {
		return fmt.Errorf("read known_hosts: %w", err)
	}
	// A server has keys of several types: ask for a type that known_hosts lists for it.
	config.HostKeyAlgorithms = known.HostKeyAlgorithms(address)
	config.HostKeyCallback = func(_ string, peer net.Addr, key ssh.PublicKey) error {
		err := known.HostKeyCallback()(address, peer, key)
		name, port, _ := net.SplitHostPort(address)
		switch {
		case knownhosts.IsHostUnknown(err):
			return fmt.Errorf("host key %s of %s is not in known_hosts (%s); if the host's owner publishes that fingerprint, add the output of `ssh-keyscan -p %s %s`",
				ssh.FingerprintSHA256(key), address, searched, port, name)
		case knownhosts.IsHostKeyChanged(err):
			return fmt.Errorf("host key %s of %s differs from the one in known_hosts (%s); someone may be posing as the host, so replace the entry only if its owner confirms the change",
				ssh.FingerprintSHA256(key), address, searched)
		}
		return err
	}
	return nil
}
