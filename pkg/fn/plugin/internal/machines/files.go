package machines

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/plugin"
)

// file is a file on a machine. Its content comes from url, from secret, or else from text.
type file struct {
	path, mode  string
	text        string
	url, sha256 string
	secret      secretKey
}

// secretKey is an entry of a Secret in secretNamespace.
type secretKey struct{ name, key string }

const secretNamespace = "kube-system"

func (r *renderer) file(i *plugin.Instance, given *plugin.File) (f file, ok bool) {
	c := &given.Content
	keypair, isKey := plugin.KeypairOfKey(i.SourceFile(c))
	switch {
	case !slices.Contains([]string{"", "text", plugin.Binary, plugin.Credential}, c.Type):
		r.Errorf(c.Origin.At("type"), "unknown type %q; use %s or %s, or none for text", c.Type, plugin.Binary, plugin.Credential)
	case isKey:
		f, ok = r.privateKey(c, keypair)
	case c.Type == plugin.Binary:
		f, ok = r.download(c)
	case c.Type == plugin.Credential:
		f, ok = r.credential(i, c)
	default:
		f.text, ok = r.text(i, c)
	}
	defaultMode := "0644"
	if f.secret.name != "" {
		defaultMode = "0600"
	}
	f.path = r.hostPath(c.Origin.At("path"), given.Path)
	f.mode = r.mode(c.Origin.At("permissions"), cmp.Or(given.Permissions, defaultMode))
	return f, ok
}

// declares reports whether any of the plugins declares the keypair, or names it as a signer.
func (r *renderer) declares(keypair string) bool {
	return slices.ContainsFunc(r.instances, func(i *plugin.Instance) bool {
		return slices.ContainsFunc(i.Spec.Cluster.PKI.Keypairs, func(declared *plugin.Keypair) bool {
			return declared.Name == keypair || declared.Signer == keypair
		})
	})
}

func (r *renderer) privateKey(c *plugin.Content, keypair string) (file, bool) {
	if !r.declares(keypair) {
		r.Errorf(c.Origin.At("source"), "no enabled plugin has the keypair %s; declare it under pki.keypairs", keypair)
		return file{}, false
	}
	return file{secret: secretKey{"keypair-" + keypair, "tls.key"}}, true
}

// credential handles a file of type credential, which kube-aws decrypted on the machine. Here the
// file refers to a Secret instead, except that a keypair's certificate is public, and is given as text.
func (r *renderer) credential(i *plugin.Instance, c *plugin.Content) (file, bool) {
	source := i.SourceFile(c)
	if keypair, isCertificate := plugin.KeypairOfCertificate(source); isCertificate && r.declares(keypair) {
		text, _, ok := i.RawContent(c)
		return file{text: text}, ok
	}
	if source == "" || c.Inline+c.Template+c.Source.URL != "" {
		r.Errorf(c.Origin.At("type"), "a credential stays out of the output; give only source.path, whose last part names the key of a Secret")
		return file{}, false
	}
	secret := secretKey{names.Clean(i.Plugin.Name) + "-credentials", path.Base(source)}
	r.Notef(c.Origin.At("source"), "%s is not read: machines take it from the key %s of the Secret %s/%s, which you must supply, as with keelson seal",
		source, secret.key, secretNamespace, secret.name)
	return file{secret: secret}, true
}

var sha256Sum = regexp.MustCompile(`^[0-9a-f]{64}$`)

// download handles a file of type binary, which each machine downloads for itself.
func (r *renderer) download(c *plugin.Content) (file, bool) {
	f := file{url: c.Source.URL, sha256: strings.ToLower(c.Source.SHA256)}
	at := c.Origin.At("source")
	address, err := url.Parse(f.url)
	switch {
	case f.url == "" || c.Inline+c.Template != "":
		r.Errorf(at, "a binary is not put into the output; publish it, and give source.url and source.sha256 and no content")
	case err != nil || address.Host == "" || address.Scheme != "https" && address.Scheme != "http" || strings.Contains(f.url, "{{"):
		r.Errorf(at.At("url"), "this must be an http or https URL; it is not a template")
	case address.User != nil:
		r.Errorf(at.At("url"), "the login in this URL would be in the output; remove it")
	case f.sha256 == "":
		r.Warnf(at.At("url"), "machines will use whatever %s serves; add its checksum as source.sha256", f.url)
		return f, true
	case !sha256Sum.MatchString(f.sha256):
		r.Errorf(at.At("sha256"), "this must be 64 hexadecimal digits, as sha256sum prints them")
	default:
		return f, true
	}
	return f, false
}

// text renders content, and refuses what must not be in the output: bytes that are not UTF-8, or a private key.
func (r *renderer) text(i *plugin.Instance, c *plugin.Content) (string, bool) {
	text, at, ok := i.RenderContent(c)
	if ok && !utf8.ValidString(text) {
		r.Errorf(at, "this is not UTF-8 text; publish it, and give type: binary with source.url")
		return "", false
	}
	r.refuseKey(at, text)
	return text, ok
}

// usualModes are accepted in decimal too (420 for 0644), because JSON has no octal. Any other
// decimal number, such as 644, is more likely an octal mode that has lost its leading zero.
var usualModes = []uint64{0o400, 0o440, 0o444, 0o500, 0o550, 0o555, 0o600, 0o640, 0o644, 0o660, 0o664, 0o700, 0o750, 0o755, 0o775, 0o777}

func (r *renderer) mode(at api.Origin, text string) string {
	mode, err := strconv.ParseUint(text, 0, 12)
	if err != nil || text[0] != '0' && !slices.Contains(usualModes, mode) {
		r.Errorf(at, "write permissions in octal with a leading zero, like 0644, not as %s", text)
	}
	return fmt.Sprintf("%04o", mode)
}
