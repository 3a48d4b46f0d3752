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

// KeypairOfKey is the inverse of KeyFile. ok is false for any other file.
func KeypairOfKey(file string) (keypair string, ok bool) {
	keypair = strings.TrimSuffix(strings.TrimPrefix(file, "credentials/"), "-key.pem")
	return keypair, KeyFile(keypair) == file && !strings.Contains(keypair, "/")
}

// KeypairOfCertificate is the inverse of CertificateFile. ok is false for any other file.
func KeypairOfCertificate(file string) (keypair string, ok bool) {
	keypair = strings.TrimSuffix(path.Base(file), ".pem")
	_, isKey := KeypairOfKey(file)
	return keypair, !isKey && CertificateFile(keypair) == file
}

// HoldsPrivateKey reports whether text has the first or last line of a private key in PEM.
func HoldsPrivateKey(text string) bool { return strings.Contains(text, "PRIVATE KEY-----") }

// Folder returns where the plugin of a name is in the source tree.
func Folder(name string) string { return path.Dir(api.PluginFile(name)) }

// IsInGitFolder reports whether an element of a path is .git, in upper or lower case.
func IsInGitFolder(file string) bool {
	return strings.Contains("/"+strings.ToLower(file)+"/", "/.git/")
}

// SourceFile returns the file of the source tree that content comes from, or "" if the content is inline.
func (i *Instance) SourceFile(c *Content) string {
	switch {
	case c.Source.Cert != "":
		return CertificateFile(c.Source.Cert)
	case c.Source.Key != "":
		return KeyFile(c.Source.Key)
	case c.Source.Path == "":
		return ""
	case path.IsAbs(c.Source.Path):
		return c.Source.Path // ReadFile will refuse an absolute path
	}
	return path.Join(Folder(i.Plugin.Name), c.Source.Path)
}

// PathInFolder returns the path of a source tree's file relative to the plugin's folder.
// For a file outside the folder, it returns the path unchanged and false.
func (i *Instance) PathInFolder(file string) (relative string, inFolder bool) {
	return strings.CutPrefix(file, Folder(i.Plugin.Name)+"/")
}

// ReadFile returns a file's text, given its path from the source tree's root. It
// refuses to return a private key, unless Override supplies the key.
func (i *Instance) ReadFile(file string) (string, error) {
	file = path.Clean(file)
	if !fs.ValidPath(file) || strings.Contains(file, `\`) || IsInGitFolder(file) {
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
	text, err := i.readStored(file)
	if HoldsPrivateKey(text) {
		return "", fmt.Errorf("%s holds a private key, which must not be in git; declare a keypair and run keelson plugin init, or use keelson seal", file)
	}
	return text, err
}

// readStored returns a file from the Plugin object or from disk. A copy in the object
// that differs from the file on disk is an error, except under promoteConfig, where
// the copy may be part of an older snapshot.
func (i *Instance) readStored(file string) (string, error) {
	readDisk := i.Unit.Shared.ReadFile // nil if the host has no files, as under kpt
	relative, inFolder := i.PathInFolder(file)
	if text, ok := i.Plugin.Files[relative]; inFolder && ok {
		// Packing leaves the files that are not YAML on disk, where they may have been edited since.
		if readDisk != nil && relative != DefinitionFile && !i.Plugin.BuiltIn && !i.Unit.Config.PromoteConfig {
			if data, err := readDisk(file); err == nil && string(node.UTF8(data)) != text {
				return "", i.staleCopyError(file)
			}
		}
		return text, nil
	}
	if readDisk != nil && !inFolder {
		data, err := readDisk(file)
		text := string(node.UTF8(data))
		packed, isPacked := i.Plugin.TreeFiles[file]
		switch {
		case err == nil && isPacked && packed != text && !i.Unit.Config.PromoteConfig:
			return "", i.staleCopyError(file)
		case !errors.Is(err, fs.ErrNotExist):
			return text, err
		}
	}
	if text, ok := i.Plugin.TreeFiles[file]; ok {
		return text, nil
	}
	return "", &fs.PathError{Op: "reading", Path: file, Err: fs.ErrNotExist}
}

func (i *Instance) staleCopyError(file string) error {
	return fmt.Errorf("%s differs from its copy in %s; run keelson import", file, api.PluginFile(i.Plugin.Name))
}

// RawContent returns the unrendered text of content, and the origin of that text.
// A source file wins over inline text, which is the fallback if the file is missing.
func (i *Instance) RawContent(c *Content) (text string, at api.Origin, ok bool) {
	text, at = c.Inline, c.Origin.At("content")
	if c.Template != "" {
		text, at = c.Template, c.Origin.At("template")
	}
	file := i.SourceFile(c)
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

// RenderContent is RawContent with the text rendered as a template.
func (i *Instance) RenderContent(c *Content) (text string, at api.Origin, ok bool) {
	if c.Type != "" && c.Type != "text" {
		i.Findings.Errorf(c.Origin.At("type"), "only a machine's file can have a type, which is %s or %s; remove it", Binary, Credential)
		return "", c.Origin, false
	}
	if text, at, ok = i.RawContent(c); ok {
		text, ok = i.RenderText(at, text)
	}
	return text, at, ok
}
