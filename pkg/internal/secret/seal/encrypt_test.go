package seal_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"filippo.io/age"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/internal/testbed"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/secret/seal"
)

// secret is in every value that no error or sealed file may show.
const secret = "s3cret"

var now = time.Date(2026, 1, 2, 3, 4, 5, 6, time.FixedZone("", 3600))

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantRefusal(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(strings.ToLower(err.Error()), secret) {
		t.Errorf("got %v; want an error with %q and without the secret", err, want)
	}
}

func writeFiles(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	return dir
}

func newIdentity(t *testing.T) *age.X25519Identity {
	t.Helper()
	identity, err := age.GenerateX25519Identity()
	check(t, err)
	return identity
}

// awkwardValues has keys that YAML would retype, and keys on whose order sorters disagree.
func awkwardValues() map[string][]byte {
	values := map[string][]byte{"empty": {}, "binary": {0, 0xff, '\n', 0x80}, "long": bytes.Repeat([]byte(secret+"\n"), 500)}
	for _, key := range strings.Fields(`on y null true 123 20 012 9e3 1.5 2024-01-15 - k2 k10 k02 k1_ k1.b k1-b k11
		a_b aB ab a.b a-b a1 A Z _x .dockerconfigjson DB_URL DB2 DBA tls.crt data sops x_unencrypted`) {
		values[key] = []byte(secret + " of " + key)
	}
	values[strings.Repeat("k", 253)] = []byte(secret)
	return values
}

func sealSecret(t *testing.T, values map[string][]byte, recipients ...string) *yaml.Node {
	t.Helper()
	data, sops, err := seal.Encrypt(values, recipients, now)
	check(t, err)
	return node.Map("apiVersion", "v1", "kind", "Secret", "metadata", node.Map("name", "db"), "data", data, "sops", sops)
}

func encode(t *testing.T, object *yaml.Node) string {
	t.Helper()
	text, err := node.Encode(object)
	check(t, err)
	return string(text)
}

// decrypt runs the real sops, whose integrity check is on by default.
func decrypt(t *testing.T, document string, identity fmt.Stringer) (map[string][]byte, error) {
	t.Helper()
	dir := writeFiles(t, map[string]string{"secret.yaml": document})
	command := exec.CommandContext(t.Context(), testbed.Tool(t, "sops"), "decrypt", "--output-type", "json", "secret.yaml")
	var stderr strings.Builder
	command.Dir, command.Stderr = dir, &stderr
	command.Env = []string{"HOME=" + dir, "SOPS_AGE_KEY=" + identity.String()}
	out, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("%w: %s", err, &stderr)
	}
	var object struct{ Data map[string][]byte }
	check(t, json.Unmarshal(out, &object))
	return object.Data, nil
}

func wantDecrypted(t *testing.T, document string, identity fmt.Stringer, want map[string][]byte) {
	t.Helper()
	got, err := decrypt(t, document, identity)
	check(t, err)
	if !maps.EqualFunc(got, want, bytes.Equal) {
		t.Errorf("sops gave %q, want %q", got, want)
	}
}

func TestEveryRecipientDecrypts(t *testing.T) {
	first := newIdentity(t)
	second, err := age.GenerateHybridIdentity()
	check(t, err)
	object := sealSecret(t, awkwardValues(), first.Recipient().String(), second.Recipient().String(), first.Recipient().String()+"\n")
	if count := len(node.Items(node.Get(object, "sops", "age"))); count != 2 {
		t.Errorf("got %d recipients, want 2", count)
	}
	document := encode(t, object)
	if strings.Contains(document, secret) || strings.Contains(document, "czNjcmV0") {
		t.Error("a value is in the clear, or only in base64")
	}
	wantDecrypted(t, document, first, awkwardValues())
	wantDecrypted(t, document, second, awkwardValues())
	if _, err := decrypt(t, document, newIdentity(t)); err == nil {
		t.Error("a stranger's key decrypts")
	}
}

func TestMetadataMayChange(t *testing.T) {
	identity := newIdentity(t)
	object := sealSecret(t, awkwardValues(), identity.Recipient().String())
	node.Set(object, node.Map("name", "other", "labels", node.Map("app", "shop")), "metadata")
	wantDecrypted(t, "# Generated.\n"+encode(t, node.Canonical(object)), identity, awkwardValues())
}

func TestSurvivesKustomize(t *testing.T) {
	identity := newIdentity(t)
	dir := writeFiles(t, map[string]string{
		"secret.yaml":        encode(t, sealSecret(t, awkwardValues(), identity.Recipient().String())),
		"kustomization.yaml": "{resources: [secret.yaml], namespace: shop, labels: [{pairs: {app: shop}}]}",
	})
	built, err := exec.CommandContext(t.Context(), testbed.Tool(t, "kustomize"), "build", dir).Output()
	check(t, err)
	wantDecrypted(t, string(built), identity, awkwardValues())
}

func TestTamperingFails(t *testing.T) {
	identity := newIdentity(t)
	for name, test := range map[string]struct {
		tamper func(object *yaml.Node)
		want   string
	}{
		"removed": {func(o *yaml.Node) { node.Delete(o, "data", "a") }, "MAC mismatch"},
		"emptied": {func(o *yaml.Node) { node.Set(o, node.String(""), "data", "a") }, "MAC mismatch"},
		"swapped": {func(o *yaml.Node) { node.Set(o, node.Get(o, "data", "b"), "data", "a") }, "Could not decrypt"},
		"redated": {func(o *yaml.Node) { node.Set(o, node.String("2020-01-01T00:00:00Z"), "sops", "lastmodified") }, "MAC"},
	} {
		t.Run(name, func(t *testing.T) {
			object := sealSecret(t, bytesOf(values{"a": "1", "b": "2"}), identity.Recipient().String())
			test.tamper(object)
			_, err := decrypt(t, encode(t, object), identity)
			wantRefusal(t, err, test.want)
		})
	}
}

func TestEncryptRefusesValues(t *testing.T) {
	recipients := []string{newIdentity(t).Recipient().String()}
	for _, key := range []string{"", ".", "..a", "a b", "a/b", "é", "a\n", strings.Repeat("k", 254)} {
		_, _, err := seal.Encrypt(bytesOf(values{key: secret}), recipients, now)
		wantRefusal(t, err, "cannot be a key")
	}
	_, _, err := seal.Encrypt(nil, recipients, now)
	wantRefusal(t, err, "nothing to seal")
	_, _, err = seal.Encrypt(map[string][]byte{"a": make([]byte, 1<<20), "b": {1}}, recipients, now)
	wantRefusal(t, err, "split them")
}

func TestEncryptRefusesRecipients(t *testing.T) {
	identity := newIdentity(t)
	public, private := identity.Recipient().String(), identity.String()
	for recipient, want := range map[string]string{
		private:                  "recipient 2 of 2: this is a private key",
		strings.ToLower(private): "private key",
		public + "\n" + private:  "private key",
		public[:len(public)-1]:   "cut short",
		secret:                   "not an age public key",
		"":                       "not an age public key",
	} {
		_, _, err := seal.Encrypt(bytesOf(values{"a": secret}), []string{public, recipient}, now)
		wantRefusal(t, err, want)
		if err != nil && strings.Contains(strings.ToUpper(err.Error()), private[20:40]) {
			t.Error("the error shows the private key")
		}
	}
	_, _, err := seal.Encrypt(bytesOf(values{"a": secret}), nil, now)
	wantRefusal(t, err, "no recipient")
}
