package pluginit_test

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"filippo.io/age"

	"github.com/keelson-fn/keelson/internal/testbed"
	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/model/krmfile"
	"github.com/keelson-fn/keelson/pkg/internal/plugin"
	"github.com/keelson-fn/keelson/pkg/internal/plugin/pluginit"
	"github.com/keelson-fn/keelson/pkg/internal/source"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// tree is a source tree in memory, with the plugin p enabled.
type tree struct {
	fstest.MapFS
	identity *age.X25519Identity
	// full is a file that cannot be written.
	full string
}

func newTree(t *testing.T, cluster string) *tree {
	identity, err := age.GenerateX25519Identity()
	if err != nil {
		t.Fatal(err)
	}
	tr := &tree{MapFS: fstest.MapFS{}, identity: identity}
	tr.set("delivery.yaml", "{name: a, application: a, environments: [{name: prod, locations: {account: eu}, resources: [{kind: k8s/plugin@v1, spec: {name: p}}]}]}")
	tr.define(cluster)
	return tr
}

func (tr *tree) set(file, text string) { tr.MapFS[file] = &fstest.MapFile{Data: []byte(text)} }

func (tr *tree) define(cluster string) {
	tr.set("plugins/p/plugin.yaml", "{metadata: {name: p, version: 1}, spec: {cluster: {"+cluster+"}}}")
}

func (tr *tree) FS() fs.FS { return tr.MapFS }

func (tr *tree) Write(file string, data []byte) error {
	if file == tr.full {
		return errors.New("the disk is full")
	}
	tr.set(file, string(data))
	return nil
}

func (tr *tree) Remove(file string) error {
	delete(tr.MapFS, file)
	return nil
}

func (tr *tree) read() *source.Tree {
	return source.Read(tr.MapFS, krmfile.Selection{Path: "."})
}

func (tr *tree) init(t *testing.T, renew bool) error {
	read := tr.read()
	if findings := read.Report(read.Units()); findings.Has(api.Error) || len(read.Selected()) != 1 {
		t.Fatal(findings)
	}
	plan, err := pluginit.Init{FS: tr.MapFS, Units: read.Units(), Selection: read.Selection, Shared: read.Shared, Recipients: []string{tr.identity.Recipient().String()}, Renew: renew, Now: time.Now()}.Plan(t.Context())
	if err != nil || plan.Has(api.Error) {
		return errors.Join(err, fmt.Errorf("%v", plan.Findings))
	}
	return plan.Apply(tr)
}

func (tr *tree) render() error {
	u := tr.read().Units()[0]
	for _, i := range plugin.Enabled(u, krm.Place{Config: "a", Environment: "prod", Account: "eu"}) {
		i.Manifests()
	}
	if u.Has(api.Error) {
		return fmt.Errorf("%v", u.Findings)
	}
	return nil
}

// expect wants an error with that text, or none for "".
func expect(t *testing.T, err error, text string) {
	t.Helper()
	if (err == nil) != (text == "") || err != nil && !strings.Contains(err.Error(), text) {
		t.Fatalf("got %v, want %q", err, text)
	}
}

const configMap = "apiVersion: v1\r\nkind: ConfigMap\r\nmetadata: {name: a}\r\n"

func fetching(source string) string {
	return "kubernetes: {manifests: [{source: {path: a.yaml, " + source + "}}]}"
}

func TestFetchedSourcesStayWhatTheyWere(t *testing.T) {
	var requests atomic.Int32
	var suffix atomic.Value
	suffix.Store("")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		fmt.Fprint(w, configMap, suffix.Load())
	}))
	defer server.Close()
	url := fmt.Sprintf("url: %q", server.URL)
	tr := newTree(t, fetching(url)+", machine: {roles: {worker: {files: [{path: /b, type: binary, source: {path: b, "+url+"}}]}}}")
	expect(t, tr.render(), "run keelson plugin init")
	expect(t, tr.init(t, false), "")
	expect(t, tr.init(t, true), "")
	expect(t, tr.render(), "")
	if record := string(tr.MapFS["plugins/p/sources.lock"].Data); requests.Load() != 1 || !strings.Contains(record, plugin.Checksum(configMap)) {
		t.Fatalf("%d requests, and the record\n%s", requests.Load(), record)
	}

	tr.set("plugins/p/a.yaml", strings.ReplaceAll(configMap, "\r", "")) // as git may check it out
	expect(t, tr.render(), "")
	tr.set("plugins/p/a.yaml", configMap+"data: {}\n")
	expect(t, tr.render(), "has changed since it was fetched")
	expect(t, tr.init(t, false), "has changed since it was fetched")

	suffix.Store("# new\n")
	delete(tr.MapFS, "plugins/p/a.yaml")
	expect(t, tr.init(t, false), "has changed since it was first fetched")
	tr.define(fetching(url + ", sha256: " + plugin.Checksum(configMap+"# new\n")))
	expect(t, tr.init(t, false), "")
	expect(t, tr.render(), "")
	tr.define(fetching(url + ", sha256: " + plugin.Checksum("other")))
	expect(t, tr.render(), "has the SHA-256")
	expect(t, tr.init(t, false), "not that of source.sha256")

	tr.define(fetching(fmt.Sprintf("url: %q", server.URL+"/v2")))
	expect(t, tr.render(), "was fetched from")
	expect(t, tr.init(t, false), "")
	expect(t, tr.render(), "")
}

func TestBadDownloadsWriteNothing(t *testing.T) {
	bodies := map[string]string{"/empty": "", "/binary": "\x7fELF\x00", "/huge": strings.Repeat("#", 16<<20+1)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, ok := bodies[r.URL.Path]; ok {
			fmt.Fprint(w, body)
		} else {
			http.NotFound(w, r)
		}
	}))
	defer server.Close()
	for url, want := range map[string]string{
		server.URL + "/empty": "is empty", server.URL + "/binary": "is not text", server.URL + "/huge": "16 MiB", server.URL + "/gone": "404",
		strings.Replace(server.URL, "//", "//me:pass@", 1): "without a login",
	} {
		tr := newTree(t, fetching(fmt.Sprintf("url: %q", url)))
		if expect(t, tr.init(t, false), want); len(tr.MapFS) != 2 {
			t.Errorf("%s left %v", url, tr.MapFS)
		}
	}
	tr := newTree(t, fmt.Sprintf("kubernetes: {manifests: [{source: {path: ../../a.yaml, url: %q}}]}", server.URL))
	expect(t, tr.init(t, false), "in the plugin's folder")
}

const keypairs = `values: {ca: '{{ readFile "credentials/ca.pem" }}'}, pki: {keypairs: [
  {name: leaf, dnsNames: [localhost, "localhost:443"], duration: 1h, usages: [server, client], signer: middle},
  {name: middle, duration: 2h, usages: [ca], signer: ca}]},
  machine: {roles: {etcd: {files: [{path: /key, source: {key: leaf}}]}}}`

func TestSealedKeyFitsACertificateThatVerifies(t *testing.T) {
	tr := newTree(t, keypairs)
	expect(t, tr.init(t, false), "")
	expect(t, tr.init(t, true), "")
	options := x509.VerifyOptions{DNSName: "localhost", Roots: x509.NewCertPool(), Intermediates: x509.NewCertPool()}
	options.Roots.AppendCertsFromPEM(tr.MapFS["credentials/ca.pem"].Data)
	options.Intermediates.AppendCertsFromPEM(tr.MapFS["credentials/middle.pem"].Data)
	certificate := tr.MapFS["credentials/leaf.pem"].Data
	block, _ := pem.Decode(certificate)
	leaf, err := x509.ParseCertificate(block.Bytes)
	expect(t, err, "")
	_, err = leaf.Verify(options)
	expect(t, err, "")

	sealed, _ := fs.Glob(tr.MapFS, "credentials/*.sealed.yaml")
	if len(sealed) != 1 {
		t.Fatalf("sealed: %q", sealed)
	}
	file := filepath.Join(t.TempDir(), "sealed.yaml")
	expect(t, os.WriteFile(file, tr.MapFS[sealed[0]].Data, 0o600), "")
	sops := exec.CommandContext(t.Context(), testbed.Tool(t, "sops"), "decrypt", "--extract", `["data"]["tls.key"]`, file)
	sops.Env = append(os.Environ(), "SOPS_AGE_KEY="+tr.identity.String())
	encoded, err := sops.Output()
	expect(t, err, "")
	key, err := base64.StdEncoding.DecodeString(string(encoded))
	expect(t, err, "")
	_, err = tls.X509KeyPair(certificate, key)
	expect(t, err, "")
}

func TestFailedWriteIsUndone(t *testing.T) {
	tr := newTree(t, keypairs)
	expect(t, tr.init(t, false), "")
	before := maps.Clone(tr.MapFS)
	tr.full = "credentials/middle.pem"
	expect(t, tr.init(t, true), "no file has changed")
	if !maps.EqualFunc(before, tr.MapFS, func(a, b *fstest.MapFile) bool { return string(a.Data) == string(b.Data) }) {
		t.Error("the tree has changed")
	}
}
