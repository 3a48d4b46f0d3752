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

// file is a file on a machine. It has a URL, a secret, or else text.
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
	c, mode := &given.Content, "0644"
	keypair, isKey := plugin.KeypairOfKey(i.File(c))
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
	if f.secret.name != "" {
		mode = "0600"
	}
	f.path = r.hostPath(c.Origin.At("path"), given.Path)
	f.mode = r.mode(c.Origin.At("permissions"), cmp.Or(given.Permissions, mode))
	return f, ok
}

// declares reports whether a plugin has the keypair, or signs with it.
func (r *renderer) declares(keypair string) bool {
	return slices.ContainsFunc(r.instances, func(i *plugin.Instance) bool {
		return slices.ContainsFunc(i.Spec.Cluster.PKI.Keypairs, func(k *plugin.Keypair) bool { return k.Name == keypair || k.Signer == keypair })
	})
}

func (r *renderer) privateKey(c *plugin.Content, keypair string) (file, bool) {
	if !r.declares(keypair) {
		r.Errorf(c.Origin.At("source"), "no enabled plugin has the keypair %s; declare it under pki.keypairs", keypair)
		return file{}, false
	}
	return file{secret: secretKey{"keypair-" + keypair, "tls.key"}}, true
}

// credential refers to a Secret for what kube-aws decrypted on the machine. A keypair's certificate is public.
func (r *renderer) credential(i *plugin.Instance, c *plugin.Content) (file, bool) {
	source := i.File(c)
	if name := strings.TrimSuffix(path.Base(source), ".pem"); source == plugin.CertificateFile(name) && r.declares(name) {
		text, _, ok := i.Raw(c)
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

func (r *renderer) download(c *plugin.Content) (file, bool) {
	f, at := file{url: c.Source.URL, sha256: strings.ToLower(c.Source.SHA256)}, c.Origin.At("source")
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

// text renders content for the output.
func (r *renderer) text(i *plugin.Instance, c *plugin.Content) (string, bool) {
	text, at, ok := i.Content(c)
	if ok && !utf8.ValidString(text) {
		r.Errorf(at, "this is not UTF-8 text; publish it, and give type: binary with source.url")
		return "", false
	}
	r.refuseKey(at, text)
	return text, ok
}

// usualModes are taken in decimal too, as JSON has them. Any other decimal, such as 644, has more likely lost its zero.
var usualModes = []uint64{0o400, 0o440, 0o444, 0o500, 0o550, 0o555, 0o600, 0o640, 0o644, 0o660, 0o664, 0o700, 0o750, 0o755, 0o775, 0o777}

func (r *renderer) mode(at api.Origin, text string) string {
	mode, err := strconv.ParseUint(text, 0, 12)
	if err != nil || text[0] != '0' && !slices.Contains(usualModes, mode) {
		r.Errorf(at, "write permissions in octal with a leading zero, like 0644, not as %s", text)
	}
	return fmt.Sprintf("%04o", mode)
}
