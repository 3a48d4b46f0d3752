package seal_test

import (
	"bytes"
	"crypto/ed25519"
	"encoding/pem"
	"maps"
	"testing"

	"golang.org/x/crypto/ssh"

	"github.com/keelson-fn/keelson/pkg/internal/secret/seal"
)

type values = map[string]string

func bytesOf(texts values) map[string][]byte {
	data := map[string][]byte{}
	for key, text := range texts {
		data[key] = []byte(text)
	}
	return data
}

func wantValues(t *testing.T, got map[string][]byte, want values) {
	t.Helper()
	if !maps.EqualFunc(got, bytesOf(want), bytes.Equal) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func pullSecret(registry string) values {
	return values{".dockerconfigjson": `{"auths":{"` + registry + `":{"username":"u","password":"p","auth":"dTpw"}}}`}
}

func TestShape(t *testing.T) {
	for _, test := range []struct {
		kind        string
		given, want values
	}{
		{"generic", values{"token": "t\n", "x": ""}, values{"token": "t\n", "x": ""}},
		{"git", values{"token": "t\r\n"}, values{"username": "token-user", "password": "t"}},
		{"git", values{"token": "t", "username": "u\n", "ca.crt": "c\n"}, values{"username": "u", "password": "t", "ca.crt": "c\n"}},
		{"git", values{"username": "u", "password": " p \n"}, values{"username": "u", "password": " p "}},
		{"git", values{"bearerToken": "t\n"}, values{"bearerToken": "t"}},
		{"git", values{"sshPrivateKey": "k\n", "knownHosts": "h\n", "passphrase": "p\n"}, values{"identity": "k\n", "known_hosts": "h\n", "password": "p"}},
		{"docker", values{"registry": "registry.example:5000", "username": "u", "password": "p\n"}, pullSecret("registry.example:5000")},
		{"docker", values{"server": "https://registry.example/v2/", "username": "u", "token": "p"}, pullSecret("registry.example")},
		{"docker", values{"server": "registry.example/team", "username": "u", "token": "p"}, pullSecret("registry.example/team")},
		{"docker", values{"registry": "docker.io", "username": "u", "password": "p"}, pullSecret("https://index.docker.io/v1/")},
	} {
		got, err := seal.Shape(test.kind, bytesOf(test.given))
		check(t, err)
		wantValues(t, got, test.want)
		again, err := seal.Shape(test.kind, got)
		check(t, err)
		wantValues(t, again, test.want)
	}
}

func TestShapeRefuses(t *testing.T) {
	const s = secret
	for _, test := range []struct {
		kind  string
		given values
		want  string
	}{
		{"helm", values{"token": s}, "git, docker or generic"},
		{"git", values{}, "needs a token"},
		{"git", values{"tokn": s}, `no key "tokn"`},
		{"git", values{"token": "\n"}, "token is empty"},
		{"git", values{"token": s, "password": s}, "give only one"},
		{"git", values{"password": s}, "go together"},
		{"git", values{"username": s}, "go together"},
		{"git", values{"tls.key": s}, "go together"},
		{"git", values{"identity": s}, "ssh-keyscan"},
		{"git", values{"identity": s, "known_hosts": s, "token": s}, "cannot share"},
		{"git", values{"username": s, "passphrase": s}, "add sshPrivateKey"},
		{"git", values{"bearerToken": s, "token": s}, "only one way"},
		{"git", values{"githubAppPrivateKey": s}, "needs githubAppID"},
		{"docker", values{"username": s, "password": s}, "registry is missing"},
		{"docker", values{"registry": "u:" + s + "@registry.example", "username": s, "password": s}, "not a host"},
		{"docker", values{"registry": "registry.example", "username": s, "password": s + "\xff"}, "not UTF-8"},
		{"docker", values{".dockerconfigjson": s}, "not JSON"},
		{"docker", values{".dockerconfigjson": `{"credsStore":"desktop"}`}, "no auths"},
		{"docker", values{".dockerconfigjson": `{"auths":{"registry.example":{}}}`}, "no password for registry.example"},
		{"docker", values{".dockerconfigjson": s, "username": s}, "not both"},
	} {
		_, err := seal.Shape(test.kind, bytesOf(test.given))
		wantRefusal(t, err, test.want)
	}
}

func TestShapeChecksSSHKeys(t *testing.T) {
	public, private, err := ed25519.GenerateKey(nil)
	check(t, err)
	locked, err := ssh.MarshalPrivateKeyWithPassphrase(private, "", []byte(secret))
	check(t, err)
	sshPublic, err := ssh.NewPublicKey(public)
	check(t, err)
	shape := func(key []byte, passphrase string) error {
		_, err := seal.Shape("git", bytesOf(values{"identity": string(key), "known_hosts": "h", "password": passphrase}))
		return err
	}
	check(t, shape(pem.EncodeToMemory(locked), secret))
	wantRefusal(t, shape(pem.EncodeToMemory(locked), ""), "is locked")
	wantRefusal(t, shape(pem.EncodeToMemory(locked), secret+"?"), "does not unlock")
	wantRefusal(t, shape(ssh.MarshalAuthorizedKey(sshPublic), ""), "is a public key")
}
