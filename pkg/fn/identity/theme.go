package identity

import (
	"cmp"
	"encoding/base64"
	"strings"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

const (
	webFolder    = "/srv/dex/web"
	themeName    = "kots"
	maxConfigMap = 1 << 20
)

// Dex's pages load the style sheet, logo and favicon from the theme, and have no
// fallback. These stand in for the files that a theme leaves out.
const (
	blankPNG   = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAAC0lEQVR4nGNgAAIAAAUAAXpeqz8AAAAASUVORK5CYII="
	plainStyle = `.theme-body { background: #f2f2f2; color: #222; font-family: sans-serif; }
.theme-navbar { background: #fff; height: 48px; }
.theme-navbar__logo { height: 28px; margin: 10px 16px; }
.theme-panel { background: #fff; padding: 32px; }
.theme-btn-provider { background: #fff; color: #222; min-width: 240px; }
.theme-btn--primary, .theme-btn--success { background: #222; color: #fff; min-width: 200px; padding: 8px; }
.theme-form-row { margin: 16px auto; }
.theme-form-label, .theme-form-input { display: block; margin: 4px auto; text-align: left; width: 240px; }
`
)

// theme returns the ConfigMap of the theme's files, or nil if no file is given.
func (d *dex) theme() *yaml.Node {
	t := d.identity.WebConfig.Theme
	size := 0
	read := func(field, text string) []byte {
		data, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(text), ""))
		if err != nil {
			d.Errorf(t.Origin.At(field), "this is not base64; put the output of `base64 < FILE` here")
			return nil
		}
		size += len(data)
		return data
	}
	style := read("styleCssBase64", t.Style)
	logo := read("logoBase64", t.Logo)
	favicon := read("faviconBase64", t.Favicon)
	switch {
	case size == 0:
		return nil
	case !utf8.Valid(style):
		d.Errorf(t.Origin.At("styleCssBase64"), "this style sheet is not UTF-8; convert it")
		return nil
	case size+len(plainStyle)+2*len(blankPNG) > maxConfigMap:
		d.Errorf(t.Origin, "the theme has %d bytes, and does not fit in a ConfigMap's 1 MiB; shrink the images, or use logoUrl", size)
	}
	image := func(data []byte) string { return cmp.Or(base64.StdEncoding.EncodeToString(data), blankPNG) }
	return d.object("v1", "ConfigMap", d.name()+"-theme",
		"data", node.Map("styles.css", cmp.Or(string(style), plainStyle)),
		"binaryData", node.Map("logo.png", image(logo), "favicon.png", image(favicon)))
}
