package seal_test

import (
	"path/filepath"
	"testing"

	"github.com/keelson-fn/keelson/pkg/internal/secret/seal"
)

func gitAccount(fields string) string {
	return "artifacts:\n  gitrepo:\n    accounts:\n    - {name: other, token: '${UNSET}'}\n    - {name: acme, " + fields + "}\n"
}

func dockerAccount(fields string) string {
	return "dockerRegistry:\n  accounts:\n  - {name: acme, " + fields + "}\n"
}

func fromClouddriver(t *testing.T, settings string) (string, map[string][]byte, error) {
	t.Helper()
	dir := writeFiles(t, values{
		"clouddriver.yml": settings, "key": "k\n", "hosts": "h\n", "p": "p\n", "empty": "",
		"config.json": pullSecret("registry.example")[".dockerconfigjson"],
	})
	env := values{"GIT_TOKEN": "p", "RAW": "${GIT_TOKEN}"}
	return seal.FromClouddriver(filepath.Join(dir, "clouddriver.yml"), "acme", func(name string) string { return env[name] })
}

func TestFromClouddriver(t *testing.T) {
	token := func(text string) values { return values{"username": "token-user", "password": text} }
	for _, test := range []struct {
		settings, kind string
		want           values
	}{
		{gitAccount(`token: t, username: u, password: p`), "git", token("t")},
		{gitAccount(`token-file: p`), "git", token("p")},
		{gitAccount(`token: "${GIT_TOKEN:x}-${git.token}-${UNSET:a:b}-${UNSET:${GIT_TOKEN}}-${RAW}-${"`), "git", token("p-p-a:b-p-${GIT_TOKEN}-${")},
		{gitAccount(`token: "${UNSET:}", username: u, password: 0123`), "git", values{"username": "u", "password": "0123"}},
		{gitAccount(`username: u`), "git", values{"username": "u", "password": ""}},
		{gitAccount(`username: git, sshPrivateKeyFilePath: key, sshKnownHostsFilePath: hosts`), "git", values{"identity": "k\n", "known_hosts": "h\n"}},
		{
			gitAccount(`sshPrivateKey: inline, sshPrivateKeyPassphrase: p, sshKnownHostsFilePath: hosts`), "git",
			values{"identity": "inline", "password": "p", "known_hosts": "h\n"},
		},
		{"port: 1\n---\nbase: &base {token: t}\nartifacts.git-repo:\n  accounts: [{<<: *base, name: acme}]", "git", token("t")},
		{dockerAccount(`address: "https://registry.example", username: u, password: p`), "docker", pullSecret("registry.example")},
		{dockerAccount(`address: registry.example, username: u, passwordFile: p`), "docker", pullSecret("registry.example")},
		{dockerAccount(`address: registry.example, dockerconfigFile: config.json`), "docker", pullSecret("registry.example")},
	} {
		kind, data, err := fromClouddriver(t, test.settings)
		if err != nil || kind != test.kind {
			t.Errorf("got %q, %v for\n%s", kind, err, test.settings)
		}
		wantValues(t, data, test.want)
	}
}

func TestFromClouddriverRefuses(t *testing.T) {
	const s = secret
	for settings, want := range map[string]string{
		"port: 1": "no accounts under",
		"dockerRegistry: {accounts: [{name: a}, {name: b}]}":          "use one of a (docker), b (docker)",
		gitAccount(`token: `+s) + dockerAccount(`password: `+s):       "lines 5 (git) and 8 (docker)",
		gitAccount(`token: ""`):                                       "clouddriver.yml:5: account acme: it holds no credential",
		gitAccount(`password: ` + s):                                  "go together",
		gitAccount(`token: [` + s + `]`):                              "token is not text",
		gitAccount(`tokenFile: ` + s):                                 "cannot read the file that tokenFile names",
		gitAccount(`sshPrivateKeyFilePath: empty`):                    "is empty",
		gitAccount(`sshPrivateKeyFilePath: key`):                      "sshKnownHostsFilePath",
		gitAccount(`sshPrivateKey: k, sshPrivateKeyPassphraseCmd: x`): "never run",
		gitAccount(`token: "encrypted:s3!` + s + `"`):                 "only Spinnaker",
		gitAccount(`tokenFile: "encryptedFile:s3!` + s + `"`):         "only Spinnaker",
		gitAccount(`token: "${UNSET}"`):                               "UNSET is not set",
		gitAccount(`token: "a${` + s + `}"`):                          "is not set",
		gitAccount(`token: *` + s):                                    "not valid YAML",
		gitAccount(`token: !` + s + ` x`):                             "clouddriver.yml:5: not valid YAML",
		dockerAccount(`address: registry.example`):                    "holds no credential",
		dockerAccount(`username: u, password: ` + s):                  "no address",
		dockerAccount(`username: u, passwordCommand: ` + s):           "never run",
	} {
		_, _, err := fromClouddriver(t, settings)
		wantRefusal(t, err, want)
	}
}
