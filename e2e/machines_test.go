package e2e

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"filippo.io/age"
	"sigs.k8s.io/yaml"

	"github.com/keelson-fn/keelson/internal/testbed"
)

// pluginTree returns a source tree that enables one plugin, with the files of its folder.
func pluginTree(t *testing.T, name string, folder files) string {
	t.Helper()
	dir := t.TempDir()
	key, err := age.GenerateX25519Identity()
	must(t, err)
	writeFile(t, dir, "platform.yaml", fmt.Sprintf(`apiVersion: keelson.dev/v1
kind: Platform
metadata: {name: acme}
spec: {kubernetesVersion: "1.21", accounts: {eu: {recipients: [%s]}}}
`, key.Recipient()))
	writeFile(t, dir, "delivery.yaml", fmt.Sprintf(`name: addons
application: addons
resources:
- kind: k8s/plugin@v1
  spec:
    name: %s
    nodePools: {gpu: {}}
    config: {ClusterName: north, APIEndpointURLPort: "https://north.example.com:443", IAMRoleARNs: []}
environments:
- {name: prod, locations: {account: eu}}
`, name))
	for file, text := range folder {
		file = path.Join("plugins", name, file)
		must(t, os.MkdirAll(filepath.Join(dir, path.Dir(file)), 0o755))
		writeFile(t, dir, file, text)
	}
	return dir
}

func cloudInitSchema(t *testing.T, config string) process {
	t.Helper()
	dir := t.TempDir()
	writeFile(t, dir, "user-data", config)
	return command("cloud-init", "schema", "--config-file", filepath.Join(dir, "user-data"))
}

// acceptedCloudConfig returns that of the controllers, once cloud-init has accepted the given number of them.
func acceptedCloudConfig(t *testing.T, dir string, want int) string {
	t.Helper()
	output, count := renderOut(t, dir), 0
	for file, text := range output {
		if path.Base(file) == "cloud-config.yaml" {
			count++
			if said := cloudInitSchema(t, text).run(t); !strings.Contains(said, "Valid") {
				t.Errorf("%s: %s", file, said)
			}
		}
	}
	if count != want {
		t.Fatalf("got %d cloud-configs, want %d", count, want)
	}
	return output["machines/eu/addons/prod/controller/cloud-config.yaml"]
}

func TestCloudInitAcceptsMachines(t *testing.T) {
	t.Run("awkward text", func(t *testing.T) {
		config := acceptedCloudConfig(t, pluginTree(t, "agent", files{"plugin.yaml": `metadata: {name: agent, version: 1}
spec:
  cluster:
    machine:
      roles:
        controller: &role
          files:
          - {path: /etc/empty}
          - {path: /etc/bool, permissions: 0600, content: "on"}
          - {path: /etc/number, content: "1:30"}
          - {path: /etc/text, content: "  é\n\tb \n\n"}
          - {path: /etc/token, type: credential, source: {path: token}}
          - {path: /opt/tool, type: binary, source: {url: "https://example.com/tool"}}
          systemd: {units: [{name: agent.service, content: "[Service]\nExecStart=/opt/tool\n"}]}
        worker: *role
        etcd: *role
`}), 4)
		cloudInitSchema(t, strings.Replace(config, "permissions:", "mode:", 1)).refuses(t, "'mode' was unexpected")
	})
	t.Run("corpus", func(t *testing.T) {
		corpus := testbed.Corpus(t)
		const name = "aws-iam-authenticator" // the only one with files
		dir := pluginTree(t, name, readFiles(t, filepath.Join(corpus, "kube-aws", name)))
		command("keelson", "plugin", "init", dir).run(t)
		if config := acceptedCloudConfig(t, dir, 3); !strings.Contains(config, "BEGIN CERTIFICATE") || strings.Contains(config, "PRIVATE KEY") {
			t.Errorf("want the certificate and no key:\n%s", config)
		}
	})
}

func TestMachinesCheckTheirDownloads(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.URL.RawQuery) }))
	defer server.Close()
	const program = "a&b"
	download := func(served string) (target string, script process) {
		target = filepath.Join(t.TempDir(), "it's $new", "tool")
		output := renderOut(t, pluginTree(t, "agent", files{"plugin.yaml": fmt.Sprintf(`metadata: {name: agent, version: 1}
spec: {cluster: {machine: {roles: {etcd: {files: [{path: %q, permissions: 0750, type: binary, source: {url: %q, sha256: "%x"}}]}}}}}
`, target, server.URL+"/?"+served, sha256.Sum256([]byte(program)))}))
		var config struct{ Runcmd []string }
		must(t, yaml.Unmarshal([]byte(output["machines/eu/addons/prod/etcd/cloud-config.yaml"]), &config))
		// As in cloud-init, the steps are lines of one script, which others may follow.
		return target, command("sh", "-c", strings.Join(append(config.Runcmd, "true"), "\n"))
	}

	target, script := download(program)
	script.run(t)
	info, err := os.Stat(target)
	must(t, err)
	if got := readFile(t, "", target); got != program || info.Mode() != 0o750 {
		t.Errorf("got %q with the mode %v", got, info.Mode())
	}

	target, script = download("other")
	script.refuses(t, "did NOT match")
	if _, err := os.Stat(target); err == nil {
		t.Error("a file with the wrong checksum was put in place")
	}
}
