package plugin

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// CertificateFile returns where a keypair's certificate is in the source tree.
func CertificateFile(keypair string) string { return "credentials/" + keypair + ".pem" }

// KeyFile returns the name by which templates ask for a keypair's private key.
func KeyFile(keypair string) string { return "credentials/" + keypair + "-key.pem" }

// File returns the file of the source tree that content comes from, or "" if it is inline.
func (i *Instance) File(c *Content) string {
	switch {
	case c.Source.Cert != "":
		return CertificateFile(c.Source.Cert)
	case c.Source.Key != "":
		return KeyFile(c.Source.Key)
	case c.Source.Path == "":
		return ""
	case path.IsAbs(c.Source.Path):
		return c.Source.Path // for ReadFile to refuse
	}
	return path.Join(i.folder(), c.Source.Path)
}

func (i *Instance) folder() string { return path.Dir(api.PluginFile(i.Plugin.Name)) }

// ReadFile returns a file, by its path from the source tree's root. Only
// Override can give a private key.
func (i *Instance) ReadFile(file string) (string, error) {
	if file = path.Clean(file); !fs.ValidPath(file) || strings.Contains(file, `\`) || strings.Contains("/"+strings.ToLower(file)+"/", "/.git/") {
		return "", fmt.Errorf("%s is outside the source tree; a plugin reads only files in it", file)
	}
	if i.Override != nil {
		if text, ok := i.Override(file); ok {
			return text, nil
		}
	}
	if _, isKey := KeypairOfKey(file); isKey {
		return "", fmt.Errorf("%s is a private key, which can be sealed only in the data of a Secret manifest, or as the whole of a machine's file; move it there", file)
	}
	text, err := i.stored(file)
	if strings.Contains(text, "PRIVATE KEY-----") {
		return "", fmt.Errorf("%s holds a private key, which must not be in git; declare a keypair and run keelson plugin init, or use keelson seal", file)
	}
	return text, err
}

func (i *Instance) stored(file string) (string, error) {
	within, own := strings.CutPrefix(file, i.folder()+"/")
	if text, ok := i.Plugin.Files[within]; own && ok {
		// Packing leaves all but YAML in the folder, where it may have been edited since.
		if read := i.Unit.Shared.ReadFile; read != nil && within != "plugin.yaml" && !i.Plugin.BuiltIn && !i.Unit.Config.PromoteConfig {
			if data, err := read(file); err == nil && string(node.UTF8(data)) != text {
				return "", i.stale(file)
			}
		}
		return text, nil
	}
	if read := i.Unit.Shared.ReadFile; read != nil && !own {
		data, err := read(file)
		packed, isPacked := i.Plugin.TreeFiles[file]
		switch text := string(node.UTF8(data)); {
		case err == nil && isPacked && packed != text && !i.Unit.Config.PromoteConfig:
			return "", i.stale(file)
		case !errors.Is(err, fs.ErrNotExist):
			return text, err
		}
	}
	if text, ok := i.Plugin.TreeFiles[file]; ok {
		return text, nil
	}
	return "", &fs.PathError{Op: "reading", Path: file, Err: fs.ErrNotExist}
}

func (i *Instance) stale(file string) error {
	return fmt.Errorf("%s differs from its copy in %s; run keelson import", file, api.PluginFile(i.Plugin.Name))
}

// Raw returns content as it is written, and where.
func (i *Instance) Raw(c *Content) (text string, at api.Origin, ok bool) {
	text, at = c.Inline, c.Origin.At("content")
	if c.Template != "" {
		text, at = c.Template, c.Origin.At("template")
	}
	file := i.File(c)
	if file == "" {
		if c.Source.URL != "" {
			i.Findings.Errorf(c.Origin.At("source", "url"), "a URL fills the file at source.path; add that, and run keelson plugin init")
		}
		return text, at, c.Source.URL == ""
	}
	stored, err := i.ReadFile(file)
	switch missing := errors.Is(err, fs.ErrNotExist); {
	case err == nil && stored != "":
		return stored, api.Origin{File: file}, i.checkSource(c, file, stored)
	case err == nil:
		i.Findings.Errorf(c.Origin.At("source", "path"), "%s is empty; fill it, or remove this entry", file)
	case missing && (c.Source.URL != "" || strings.HasPrefix(file, "credentials/")):
		i.Findings.Errorf(c.Origin.At("source"), "%s is missing; run keelson plugin init", file)
	case missing && text != "":
		return text, at, true
	default:
		i.Findings.Errorf(c.Origin.At("source", "path"), "%v", err)
	}
	return "", at, false
}

// Content returns content rendered, and where it is written.
func (i *Instance) Content(c *Content) (text string, at api.Origin, ok bool) {
	if c.Type != "" && c.Type != "text" {
		i.Findings.Errorf(c.Origin.At("type"), "only a machine's file can have a type, which is %s or %s; remove it", Binary, Credential)
		return "", c.Origin, false
	}
	if text, at, ok = i.Raw(c); ok {
		text, ok = i.Text(at, text)
	}
	return text, at, ok
}
