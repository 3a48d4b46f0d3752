package gitremote

import (
	"cmp"
	"errors"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/transport"
	"github.com/kevinburke/ssh_config"
)

const defaultSSHPort = 22

// sshHost is a URL's host with the settings of ~/.ssh/config applied.
type sshHost struct {
	address, user string
	identityFiles []string
	// configErr is why the config was passed over. That is not fatal, since ssh accepts syntax that the library does not.
	configErr error
}

func lookUpSSHHost(endpoint *transport.Endpoint) sshHost {
	alias := strings.Trim(endpoint.Host, "[]")
	config, err := readSSHConfig()
	// The library's getters fail only on a node that its parser never makes.
	get := func(key string) string {
		value, _ := config.Get(alias, key)
		return value
	}
	name := cmp.Or(strings.ReplaceAll(get("HostName"), "%h", alias), alias)
	port := cmp.Or(get("Port"), strconv.Itoa(defaultSSHPort))
	if endpoint.Port != 0 {
		port = strconv.Itoa(endpoint.Port)
	}
	host := sshHost{
		address:   net.JoinHostPort(strings.ToLower(name), port),
		user:      cmp.Or(endpoint.User, get("User"), os.Getenv("USER"), "git"),
		configErr: err,
	}
	files, _ := config.GetAll(alias, "IdentityFile")
	tokens := strings.NewReplacer("%d", inHome("."), "%h", name, "%r", host.user, "%%", "%")
	for _, file := range files {
		host.identityFiles = append(host.identityFiles, expandHome(tokens.Replace(file)))
	}
	return host
}

// readSSHConfig never returns nil: if the file is missing or unusable, the config is empty.
func readSSHConfig() (*ssh_config.Config, error) {
	text, err := os.ReadFile(inHome(".ssh/config"))
	if errors.Is(err, fs.ErrNotExist) {
		return &ssh_config.Config{}, nil
	}
	if err != nil {
		return &ssh_config.Config{}, err
	}
	config, err := ssh_config.DecodeBytes(text)
	if err != nil {
		return &ssh_config.Config{}, err
	}
	return config, nil
}

// inHome returns a path below $HOME. Without a home it returns "", which names no file.
func inHome(path string) string {
	home, err := os.UserHomeDir()
	if err != nil {
		return ""
	}
	return filepath.Join(home, path)
}

func expandHome(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return inHome(rest)
	}
	return path
}
